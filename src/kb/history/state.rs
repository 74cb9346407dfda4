//! A knowledge base at one point of its history.

use std::sync::Arc;

use crate::kb::names::{NameIndex, NameResolver};
use crate::model::{Abbreviate, Abbreviations, Change, Value};
use crate::reduce::Knowledge;

/// The knowledge and its names after one commit. Cloning it is cheap.
#[derive(Clone, Default)]
pub struct State {
    pub knowledge: Knowledge,
    pub name_index: NameIndex,
    /// The commit that led here.
    pub number: u64,
    /// The last commit since the store was opened that changed more than facts.
    pub taught_at: u64,
}

impl State {
    pub fn names(&self) -> NameResolver<'_> {
        NameResolver::new(&self.name_index, self.knowledge.ontology())
    }

    pub fn apply(&mut self, change: &Change) {
        self.knowledge.apply(change);
        self.name_index.apply(change);
    }
}

/// Abbreviates IRIs by two states, the later first. An IRI that only the earlier state has is written as it was then.
impl Abbreviate for [Arc<State>; 2] {
    fn abbreviate(&self, iri: Value) -> Option<(Option<&str>, &str)> {
        let has_it = |state: &&Arc<State>| state.name_index.has(iri, state.knowledge.ontology());
        self.iter().find(has_it).unwrap_or(&self[0]).names().abbreviation(iri)
    }
}

pub fn abbreviations_between(before: Arc<State>, after: Arc<State>) -> Abbreviations {
    Abbreviations(Some(Arc::new([after, before])))
}

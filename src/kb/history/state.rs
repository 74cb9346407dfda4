//! A knowledge base at one point of its history.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::kb::names::{NameIndex, NameResolver};
use crate::model::{Abbreviate, Abbreviations, Change, Datum, Kind, Ontology, Predicate, Scenario, Value};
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

    fn label(&self, iri: Value) -> Option<&str> {
        self.iter().find_map(|state| {
            label_features(&state.name_index, state.knowledge.ontology()).find_map(|feature| {
                let stated = state.knowledge.database.stated(Scenario::SHARED, feature, &[Some(iri), None]);
                best_label(stated.into_iter().map(|(fact, _)| fact.values[1]))
            })
        })
    }
}

/// `rdfs:label`, and then what other vocabularies have for it, such as `skos:prefLabel` and `foaf:name`.
pub fn label_features<'a>(names: &'a NameIndex, ontology: &'a Ontology) -> impl Iterator<Item = Predicate> + 'a {
    let others = ["prefLabel", "name", "title"]
        .into_iter()
        .flat_map(|local| BTreeSet::from_iter(names.iris_named(local, ontology).map(Predicate::feature)));
    [Predicate::label()].into_iter().chain(others).filter(|&feature| ontology.knows(feature))
}

/// The label to show: one without a language, or else an English one, or else the first.
pub fn best_label(labels: impl Iterator<Item = Value>) -> Option<&'static str> {
    let rank = |label: &Value| match label.datum() {
        Datum::Tagged(_, "en") => 1,
        Datum::Tagged(_, language) => 2 + u8::from(!language.starts_with("en-")),
        _ => 0,
    };
    labels.filter(|label| label.kind() == Kind::Text).min_by_key(|label| (rank(label), *label))?.as_str()
}

pub fn abbreviations_between(before: Arc<State>, after: Arc<State>) -> Abbreviations {
    Abbreviations(Some(Arc::new([after, before])))
}

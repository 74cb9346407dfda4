//! A knowledge base at one point of its history.

use crate::kb::names::{NameIndex, NameResolver};
use crate::model::Change;
use crate::reduce::Knowledge;

/// Copying one is cheap.
#[derive(Clone, Default)]
pub struct State {
    pub knowledge: Knowledge,
    pub name_index: NameIndex,
    /// The commit that led here.
    pub number: u64,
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

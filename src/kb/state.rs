//! A knowledge base at one point of its history.

use super::vocabulary::Vocabulary;
use crate::model::Change;
use crate::reduce::Knowledge;

/// A copy is a cheap snapshot.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub knowledge: Knowledge,
    pub vocabulary: Vocabulary,
    /// The commit that led here.
    pub number: u64,
}

impl State {
    pub fn apply(&mut self, change: &Change) {
        self.knowledge.apply(change);
        self.vocabulary.apply(change);
    }
}

//! The changes of format 1 as they are read, before they are converted.

use crate::model::{Change, Direction, Literal, Value};

/// A change of format 1.
pub enum OldChange {
    /// A change that already fits the model's types. Its origin, audit number or rule's tests may still need
    /// converting.
    Plain(Change),
    Outcome(Direction, OldOutcome),
}

/// A learned outcome of format 1. Of the lists that voted, only the leading one is kept.
pub struct OldOutcome {
    pub feature: Value,
    /// The most specific concepts that all the examples had.
    pub scope: Vec<Value>,
    pub ignoring: Vec<Value>,
    pub left_out: Vec<Value>,
    pub stored_in: Vec<Value>,
    /// The leading list: the one that `rules` showed.
    pub leading: Vec<LeadingRule>,
    /// The rules that stayed from earlier lists, each with the number of relations that `learn` found for it.
    pub kept: Vec<(Value, u32)>,
    pub values: Vec<Value>,
    /// The conditions that hold for a value which no example had.
    pub unseen_tests: Vec<Vec<Literal>>,
}

pub struct LeadingRule {
    pub name: Value,
    /// How many of the rule's relations came from `learn`: its own tests, followed by the negations of the earlier
    /// rules.
    pub found: u32,
    /// The literals of the rule's own tests, concatenated.
    pub tests: Vec<Literal>,
}

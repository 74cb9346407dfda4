//! The changes of format 1 as they are read, before they are converted.

use crate::model::{Change, Direction, Literal, Value};

/// A change of format 1.
pub enum OldChange {
    /// It has the model's types already. Its origin, its number or the tests of its rule may still have to change.
    Plain(Change),
    Outcome(Direction, OldOutcome),
}

/// What format 1 kept of a learned outcome, without the rival lists.
pub struct OldOutcome {
    pub feature: Value,
    /// The most specific concepts that all the examples had.
    pub scope: Vec<Value>,
    pub ignoring: Vec<Value>,
    pub left_out: Vec<Value>,
    pub stored_in: Vec<Value>,
    /// The list that `rules` showed.
    pub leading: Vec<LeadingRule>,
    /// The rules that stayed from earlier lists, each with the number of relations that `learn` found for it.
    pub kept: Vec<(Value, u32)>,
    pub values: Vec<Value>,
    /// The conditions that hold for a value which no example had.
    pub unseen_tests: Vec<Vec<Literal>>,
}

pub struct LeadingRule {
    pub name: Value,
    /// How many of its relations `learn` found: its own tests, and then the negations of all that decided before it.
    pub found: u32,
    /// Its own tests, one after the other.
    pub tests: Vec<Literal>,
}

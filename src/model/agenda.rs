//! Agendas that are kept under a name, and worked through item by item.

use super::{Literal, Scenario, Value, Var};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AgendaItems {
    /// `a, b, c`
    Listed(Vec<Value>),
    /// `?x where BODY`
    Matching(Var, Vec<Literal>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedAgenda {
    pub name: Value,
    /// Whose facts choose and order the items.
    pub scenario: Scenario,
    pub items: AgendaItems,
    /// The items that were taken, and then the tail as it was last planned.
    pub order: Vec<Value>,
}

/// How far a named agenda has got. It is kept apart, so that taking an item stores little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgendaProgress {
    pub name: Value,
    pub taken: u32,
    /// A number: the tail's penalty under the opinions that it was planned with.
    pub penalty: Value,
}

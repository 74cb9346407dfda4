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
    /// The scenario whose facts select and order the items.
    pub scenario: Scenario,
    pub items: AgendaItems,
    /// The items that were taken, and then the tail as it was last planned.
    pub order: Vec<Value>,
}

/// How many items of a named agenda have been taken. It is a record of its own, so that taking an item does not store
/// the whole order again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgendaProgress {
    pub name: Value,
    pub taken: u32,
    /// The penalty of the tail (the items not yet taken) at the time it was planned. Always a number.
    pub penalty: Value,
}

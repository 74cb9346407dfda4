//! The tests that a learned rule is made of.

use std::sync::Arc;

use crate::model::{Comparator, Value};

/// A test on an object: follows `path` from it, and holds if some value that it reaches passes `end`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub path: Arc<[Hop]>,
    pub end: End,
    /// Negation is three-valued: if a missing value leaves the probe unknown, its negation is unknown too.
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hop {
    /// From a subject to its values.
    Forward(Value),
    /// From a value to its subjects.
    Back(Value),
    /// A filter: keeps the objects that are instances of this concept.
    Is(Value),
    /// A filter: keeps the objects that have this feature with this value.
    Has(Value, Value),
}

impl Hop {
    /// The feature or concept that it reads.
    pub fn name(self) -> Value {
        let (Hop::Forward(name) | Hop::Back(name) | Hop::Is(name) | Hop::Has(name, _)) = self;
        name
    }

    /// Whether the hop is a filter, which drops objects rather than moving on to others.
    pub fn narrows(self) -> bool {
        matches!(self, Hop::Is(_) | Hop::Has(..))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Anything,
    OneOf(Vec<Value>),
    NoneOf(Vec<Value>),
    Compares(Comparator, Value),
    /// Compares the value with the object's value of another feature, as in `income < rent`.
    Versus(Comparator, Value),
    /// The object itself.
    Start,
    NotStart,
    /// The path reaches at least this many distinct values.
    AtLeast(usize),
}

impl Probe {
    /// The probe that holds where this one fails.
    pub fn opposite(&self) -> Probe {
        match self.end {
            End::Versus(comparator, other) => Probe { end: End::Versus(comparator.opposite(), other), ..self.clone() },
            _ => Probe { negated: !self.negated, ..self.clone() },
        }
    }
}

//! The values that one cell of a decision table admits.

use std::ops::Bound;

use crate::model::{Comparator, Value};

/// The point just before a value, or with `true` just after it.
type Edge = (Value, bool);

/// Stretches of the order in which values sort. Equal sets have equal fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueSet {
    /// Whether it has the values before the first edge.
    has_least: bool,
    /// Where a stretch starts or ends, in rising order.
    edges: Vec<Edge>,
    pub has_null: bool,
}

impl ValueSet {
    pub const EMPTY: ValueSet = ValueSet { has_least: false, edges: Vec::new(), has_null: false };
    pub const NULL: ValueSet = ValueSet { has_least: false, edges: Vec::new(), has_null: true };
    pub const NOT_NULL: ValueSet = ValueSet { has_least: true, edges: Vec::new(), has_null: false };
    pub const ALL: ValueSet = ValueSet { has_least: true, edges: Vec::new(), has_null: true };

    /// The values that are `comparator limit`.
    pub fn comparing(comparator: Comparator, limit: Value) -> ValueSet {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let [below, at, above] = [Less, Equal, Greater].map(|order| comparator.admits(order));
        let edges = [(below != at).then_some((limit, false)), (at != above).then_some((limit, true))];
        ValueSet { has_least: below, edges: edges.into_iter().flatten().collect(), has_null: false }
    }

    pub fn of(values: impl IntoIterator<Item = Value>) -> ValueSet {
        let mut edges = Vec::from_iter(values.into_iter().flat_map(|value| [(value, false), (value, true)]));
        edges.sort();
        edges.dedup();
        ValueSet { edges, ..ValueSet::EMPTY }
    }

    pub fn and(&self, other: &ValueSet) -> ValueSet {
        self.combined(other, |own, its| own && its)
    }

    pub fn or(&self, other: &ValueSet) -> ValueSet {
        self.combined(other, |own, its| own || its)
    }

    pub fn without(&self, other: &ValueSet) -> ValueSet {
        self.combined(other, |own, its| own && !its)
    }

    pub fn is_empty(&self) -> bool {
        *self == ValueSet::EMPTY
    }

    pub fn covers(&self, other: &ValueSet) -> bool {
        other.without(self).is_empty()
    }

    pub fn contains(&self, value: Value) -> bool {
        self.has_least != (self.edges.partition_point(|&edge| edge <= (value, false)) % 2 == 1)
    }

    /// The lower and the upper end of each stretch.
    pub fn stretches(&self) -> Vec<[Bound<Value>; 2]> {
        let mut ends: Vec<Bound<Value>> = Vec::from_iter(self.has_least.then_some(Bound::Unbounded));
        for &(value, is_after) in &self.edges {
            let is_upper = ends.len() % 2 == 1;
            ends.push(if is_after == is_upper { Bound::Included(value) } else { Bound::Excluded(value) });
        }
        ends.chunks(2).map(|pair| [pair[0], pair.get(1).copied().unwrap_or(Bound::Unbounded)]).collect()
    }

    /// Its values, if they can be listed. Null is not among them.
    pub fn points(&self) -> Option<Vec<Value>> {
        let point = |ends: [Bound<Value>; 2]| match ends {
            [Bound::Included(low), Bound::Included(high)] if low == high => Some(low),
            _ => None,
        };
        self.stretches().into_iter().map(point).collect()
    }

    fn combined(&self, other: &ValueSet, keeps: fn(bool, bool) -> bool) -> ValueSet {
        let (mut own, mut its) = (self.edges.iter().copied().peekable(), other.edges.iter().copied().peekable());
        let (mut in_own, mut in_its, mut edges) = (self.has_least, other.has_least, Vec::new());
        while let Some(&edge) = [own.peek(), its.peek()].into_iter().flatten().min() {
            let before = keeps(in_own, in_its);
            in_own ^= own.next_if_eq(&edge).is_some();
            in_its ^= its.next_if_eq(&edge).is_some();
            edges.extend((keeps(in_own, in_its) != before).then_some(edge));
        }
        let (has_least, has_null) = (keeps(self.has_least, other.has_least), keeps(self.has_null, other.has_null));
        ValueSet { has_least, edges, has_null }
    }
}

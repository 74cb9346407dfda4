//! Tracks the stated values of each feature that was ever learned as an outcome. The upgrade needs no other facts.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{Direction, FactBatch, Scenario, Value};

pub(super) struct PastDecisions {
    features: BTreeSet<Value>,
    /// By scenario, feature and object. A value is there once for each source that states it.
    values: FxHashMap<(Scenario, Value, Value), Vec<Value>>,
}

impl PastDecisions {
    pub(super) fn of(features: BTreeSet<Value>) -> PastDecisions {
        PastDecisions { features, values: FxHashMap::default() }
    }

    /// Applies the batch if its facts are past decisions, and returns whether they are.
    pub(super) fn apply(&mut self, direction: Direction, batch: &FactBatch) -> bool {
        if batch.predicate.arity != 2 || !self.features.contains(&batch.predicate.name) {
            return false;
        }
        for &[object, value] in batch.values.as_chunks().0 {
            let values = self.values.entry((batch.scenario, batch.predicate.name, object)).or_default();
            match (direction, values.iter().position(|&other| other == value)) {
                (Direction::Add, _) => values.push(value),
                (Direction::Remove, Some(at)) => drop(values.swap_remove(at)),
                (Direction::Remove, None) => {}
            }
        }
        true
    }

    pub(super) fn value(&self, scenario: Scenario, feature: Value, object: Value) -> Option<Value> {
        scenario.layers().find_map(|layer| self.values.get(&(layer, feature, object))?.iter().min().copied())
    }
}

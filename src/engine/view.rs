//! The stored rows that make up a predicate in one scenario.

use super::Database;
use super::definition::Mapping;
use super::order::Statistics;
use super::stored::Segment;
use crate::model::{Kind, Predicate, Scenario, Value};

pub struct View {
    pub parts: Vec<(Segment, Mapping)>,
}

impl View {
    pub fn new(database: &Database, scenario: Scenario, sources: &[(Predicate, Mapping)]) -> View {
        let mut parts = Vec::new();
        for &(source, mapping) in sources {
            for stored in scenario.layers().filter_map(|layer| database.stored(layer, source)) {
                parts.extend(stored.segments.iter().map(|segment| (segment.clone(), mapping)));
            }
        }
        View { parts }
    }

    pub fn statistics(&self, arity: usize) -> Statistics {
        let distinct = |column: usize| -> f64 {
            self.parts.iter().map(|(segment, mapping)| segment.table.distinct(mapping.source_column(column))).sum()
        };
        let rows = self.parts.iter().map(|(segment, _)| segment.live as f64).sum();
        Statistics::Counted { rows, distinct: if arity == 1 { vec![rows] } else { (0..arity).map(distinct).collect() } }
    }

    /// Whether a view of one column has the value.
    pub fn has(&self, value: Value) -> bool {
        self.parts.iter().any(|(segment, mapping)| {
            let column = mapping.source_column(0);
            let mut candidates = segment.table.candidates(1 << column, [value].into_iter());
            candidates.any(|row| segment.is_live(row) && segment.table.rows.row(row)[column] == value)
                && (*mapping == Mapping::Same || value.kind() == Kind::Name)
        })
    }
}

//! The stored rows that make up a predicate in one scenario.

use super::database::Database;
use super::relation::Segment;
use crate::engine::schema::definition::Mapping;
use crate::model::{Kind, Predicate, Scenario, Value};

pub struct StoredView {
    pub parts: Vec<(Segment, Mapping)>,
}

impl StoredView {
    pub fn new(database: &Database, scenario: Scenario, sources: &[(Predicate, Mapping)]) -> StoredView {
        let mut parts = Vec::new();
        for &(source, mapping) in sources {
            for stored in scenario.layers().filter_map(|layer| database.stored(layer, source)) {
                parts.extend(stored.segments.iter().map(|segment| (segment.clone(), mapping)));
            }
        }
        StoredView { parts }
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

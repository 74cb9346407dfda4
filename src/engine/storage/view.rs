//! The stored rows that make up a predicate in one scenario.

use super::database::Database;
use super::relation::Segment;
use super::rows::Rows;
use super::same_objects::SameObjects;
use crate::engine::schema::definition::Mapping;
use crate::model::{Kind, Predicate, Scenario, Value};

pub struct StoredView {
    pub parts: Vec<(Segment, Mapping)>,
}

impl StoredView {
    pub fn new(
        database: &Database,
        scenario: Scenario,
        same: &SameObjects,
        sources: &[(Predicate, Mapping)],
    ) -> StoredView {
        let mut parts = Vec::new();
        for &(source, mapping) in sources {
            for stored in scenario.layers().filter_map(|layer| database.stored(layer, source)) {
                parts.extend(stored.segments.iter().map(|segment| (segment.clone(), mapping)));
            }
            if !same.is_empty() {
                let copies = same.copies(source, database.version(scenario, source), database.rows(scenario, source));
                parts.extend(copies.map(|segment| (segment, mapping)));
            }
        }
        let concepts = Vec::from_iter(sources.iter().filter(|source| source.0.arity == 1).map(|source| source.0.name));
        if let Some(typing) = database.schema().typing.filter(|_| !concepts.is_empty()) {
            let types = StoredView::new(database, scenario, same, &database.schema().definition(typing).sources);
            parts.extend(types.subjects_of(&concepts).map(|segment| (segment, Mapping::Same)));
        }
        StoredView { parts }
    }

    /// In a view of two columns, the subjects that have one of the values.
    fn subjects_of(&self, values: &[Value]) -> Option<Segment> {
        let mut subjects = Rows::new(1);
        for ((segment, mapping), &value) in self.parts.iter().flat_map(|part| values.iter().map(move |it| (part, it))) {
            let mut pattern = [None; 2];
            pattern[mapping.source_column(1)] = Some(value);
            let rows = segment.matching(&pattern).map(|row| segment.table.rows.row(row));
            rows.for_each(|row| subjects.push([row[mapping.source_column(0)]]));
        }
        Segment::implied(&subjects)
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

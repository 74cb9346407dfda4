//! The stored rows that make up a predicate in one scenario.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::database::Database;
use super::relation::Segment;
use super::rows::Rows;
use super::same_objects::SameObjects;
use crate::engine::schema::definition::Mapping;
use crate::model::{Kind, Predicate, Scenario, Value, Values};

pub struct StoredView {
    pub parts: Vec<(Segment, Mapping)>,
    /// Whether it is known that no row occurs twice.
    pub is_distinct: bool,
}

impl StoredView {
    pub fn new(
        database: &Database,
        scenario: Scenario,
        same: &SameObjects,
        sources: &[(Predicate, Mapping)],
    ) -> StoredView {
        let (mut parts, mut distinct_parts) = (Vec::new(), 0);
        for &(source, mapping) in sources {
            for stored in scenario.layers().filter_map(|layer| database.stored(layer, source)) {
                parts.extend(stored.segments.iter().map(|segment| (segment.clone(), mapping)));
                if stored.is_distinct() && !matches!(mapping, Mapping::Column(_)) {
                    distinct_parts = stored.segments.len();
                }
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
        StoredView { is_distinct: parts.len() == distinct_parts, parts }
    }

    /// How many rows it has, repeats included.
    pub fn size(&self) -> usize {
        self.parts.iter().map(|(segment, _)| segment.live).sum()
    }

    /// The rows that fit the pattern, with repeats unless the view is distinct.
    pub fn matching(&self, pattern: &[Option<Value>]) -> Rows {
        let (width, is_all) = (pattern.len(), pattern.iter().all(Option::is_none));
        let mut rows = Rows::with_capacity(width, if is_all { self.size() } else { 1 });
        for (segment, mapping) in &self.parts {
            let mut own: SmallVec<[_; 4]> = smallvec![None; segment.table.rows.width()];
            (0..width).for_each(|column| own[mapping.source_column(column)] = pattern[column]);
            let mut add = |row: &[Value]| viewed(*mapping, row, width).into_iter().for_each(|row| rows.push(row));
            match is_all {
                true => segment.live_rows().for_each(add),
                false => segment.matching(&own).for_each(|number| add(segment.table.rows.row(number))),
            }
        }
        rows
    }

    /// At least the rows that only this view has, and those that only the other has. Segments that both share are not read.
    /// `None` if that takes reading more than `most` rows.
    pub fn difference(&self, other: &StoredView, width: usize, most: usize) -> Option<[Rows; 2]> {
        let (own, others) = (self.rows_beyond(other, width, most)?, other.rows_beyond(self, width, most)?);
        Some([own.difference(&others), others.difference(&own)].map(|beyond| {
            let mut rows = Rows::new(width);
            beyond.for_each(|row| rows.push(row.iter().copied()));
            rows
        }))
    }

    fn rows_beyond(&self, other: &StoredView, width: usize, mut most: usize) -> Option<FxHashSet<Values>> {
        let mut rows = FxHashSet::default();
        for (segment, mapping) in &self.parts {
            let copy = other.parts.iter().find(|part| part.1 == *mapping && Arc::ptr_eq(&part.0.table, &segment.table));
            let beyond = match copy {
                Some((copy, _)) => Vec::from_iter(segment.rows_retracted_in(copy).take(most + 1)),
                None => Vec::from_iter(segment.live_rows().take(most + 1)),
            };
            most = most.checked_sub(beyond.len())?;
            rows.extend(beyond.iter().filter_map(|row| Some(viewed(*mapping, row, width)?.collect())));
        }
        Some(rows)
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
        Segment::implied(subjects)
    }

    /// Whether a row starts with the value.
    pub fn has(&self, value: Value) -> bool {
        self.parts.iter().any(|(segment, mapping)| {
            let column = mapping.source_column(0);
            let mut candidates = segment.table.candidates(1 << column, [value].into_iter());
            candidates.any(|number| {
                let first = || viewed(*mapping, segment.table.rows.row(number), 1)?.next();
                segment.is_live(number) && first() == Some(value)
            })
        })
    }
}

/// The first `width` values of a stored row in the view. Only a name gets a concept from a domain or a range.
#[inline]
fn viewed(mapping: Mapping, row: &[Value], width: usize) -> Option<impl Iterator<Item = Value>> {
    let is_left_out = matches!(mapping, Mapping::Column(column) if row[column].kind() != Kind::Name);
    (!is_left_out).then(|| (0..width).map(move |column| row[mapping.source_column(column)]))
}

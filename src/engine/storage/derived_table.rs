//! All the rows of a derived predicate. Like stated facts they lie in segments, so that a few can change cheaply.

use smallvec::SmallVec;

use super::relation::{Segment, take_mergeable};
use super::rows::Rows;
use super::view::StoredView;
use crate::engine::schema::definition::Mapping;
use crate::model::Value;

/// No row occurs twice.
#[derive(Clone, Default)]
pub struct DerivedTable {
    pub segments: Vec<Segment>,
}

impl DerivedTable {
    pub fn of(rows: Rows) -> DerivedTable {
        DerivedTable { segments: Vec::from_iter(Segment::implied(rows)) }
    }

    pub fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.live).sum()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Value]> {
        self.segments.iter().flat_map(Segment::live_rows)
    }

    pub fn view(&self) -> StoredView {
        let parts = self.segments.iter().map(|segment| (segment.clone(), Mapping::Same));
        StoredView { parts: parts.collect(), is_distinct: true }
    }

    pub fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.table.bytes()).sum()
    }

    /// The table must have none of the rows.
    pub fn add(&mut self, mut rows: Rows) {
        let (merged, _) = take_mergeable(&mut self.segments, rows.len());
        merged.iter().flat_map(Segment::live_rows).for_each(|row| rows.push(row.iter().copied()));
        self.segments.extend(Segment::implied(rows));
    }

    pub fn remove(&mut self, rows: &Rows) {
        for row in rows.iter() {
            let pattern: SmallVec<[Option<Value>; 4]> = row.iter().copied().map(Some).collect();
            // A row that came lately is the most likely to go.
            let places = self.segments.iter().enumerate().rev();
            let place = places.filter_map(|(at, segment)| Some((at, segment.matching(&pattern).next()?))).next();
            place.into_iter().for_each(|(at, number)| self.segments[at].kill(number));
        }
        let compacted = std::mem::take(&mut self.segments).into_iter().filter_map(|segment| {
            if 2 * segment.live >= segment.table.rows.len() {
                return Some(segment);
            }
            let mut live = Rows::with_capacity(rows.width(), segment.live);
            segment.live_rows().for_each(|row| live.push(row.iter().copied()));
            Segment::implied(live)
        });
        self.segments = compacted.collect();
    }
}

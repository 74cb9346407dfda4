//! The stated facts of one predicate in one layer.
//!
//! They lie in a few immutable segments, each much smaller than the one before. A write adds a
//! segment or marks rows as dead, so snapshots share the rest, indexes included.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use super::index::IndexedRows;
use super::rows::Rows;
use crate::engine::rules::mask::mask_of;
use crate::model::{FactBatch, Kind, Kinds, Origin, Source, Value};

/// A new segment is merged with the one before, unless that one is more than this many times larger.
const GROWTH: usize = 8;

#[derive(Clone, Default)]
pub struct StoredRelation {
    pub segments: Vec<Segment>,
    /// Changes with every write, even one that leaves the relation empty.
    pub version: u64,
}

#[derive(Clone)]
pub struct Segment {
    pub table: Arc<IndexedRows>,
    origins: Arc<Origins>,
    /// The different sources in `origins`.
    sources: Arc<[Source]>,
    /// The kinds in each column, dead rows included.
    kinds: Arc<[OnceLock<Kinds>]>,
    /// Whether each column has an instant, dead rows included.
    timed: Arc<[OnceLock<bool>]>,
    /// Marks the retracted rows. Empty until the first is retracted.
    dead: Arc<FixedBitSet>,
    pub live: usize,
}

/// Each row's source and line, which is all that the origin of a fact has.
#[derive(Default)]
struct Origins {
    lines: Vec<u32>,
    /// Empty if the segment has only one source.
    sources: Vec<Source>,
}

impl StoredRelation {
    pub fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.live).sum()
    }

    pub fn has_source(&self, source: Source) -> bool {
        self.segments.iter().any(|segment| segment.sources.contains(&source))
    }

    /// The sources of the rows, with repeats. A source whose rows are all retracted may still be listed.
    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.segments.iter().flat_map(|segment| segment.sources.iter().copied())
    }

    /// Whether no row occurs twice. One source never states a fact twice.
    pub fn is_distinct(&self) -> bool {
        self.sources().all(|source| Some(source) == self.sources().next())
    }

    pub fn kinds(&self, column: usize) -> Kinds {
        self.segments.iter().map(|segment| segment.kinds(column)).fold(Kinds::NONE, Kinds::union)
    }

    /// In the order in which they were stated.
    pub fn rows(&self) -> impl Iterator<Item = (&[Value], Origin)> {
        self.segments.iter().flat_map(Segment::rows)
    }

    /// The rows that have one of the values in any column.
    pub fn rows_with<'a>(&'a self, values: &[Value]) -> impl Iterator<Item = (&'a [Value], Origin)> {
        self.segments.iter().flat_map(|segment| {
            let numbers = segment.table.numbers_with(values).into_iter().filter(|&number| segment.is_live(number));
            numbers.map(|number| segment.row(number))
        })
    }

    pub fn matching<'a>(&'a self, pattern: &'a [Option<Value>]) -> impl Iterator<Item = (&'a [Value], Origin)> {
        self.segments.iter().flat_map(move |segment| segment.matching(pattern).map(|row| segment.row(row)))
    }

    pub fn add(&mut self, batch: &FactBatch) {
        let (merged, size) = take_mergeable(&mut self.segments, batch.len(), |segment| segment.live);
        let added = batch.rows().map(|(row, line)| (row, Origin::at(batch.source, line)));
        let rows = merged.iter().flat_map(Segment::rows).chain(added);
        self.segments.push(Segment::new(batch.predicate.arity.into(), size, rows));
    }

    pub fn remove(&mut self, batch: &FactBatch) {
        let (mut pattern, mut found) = (Vec::new(), Vec::new());
        for segment in self.segments.iter_mut().filter(|segment| segment.sources.contains(&batch.source)) {
            for (row, _) in batch.rows() {
                pattern.clear();
                pattern.extend(row.iter().copied().map(Some));
                found.extend(segment.matching(&pattern).filter(|&row| segment.row(row).1.source == batch.source));
                found.drain(..).for_each(|row| segment.kill(row));
            }
            if 2 * segment.live < segment.table.rows.len() {
                *segment = Segment::new(batch.predicate.arity.into(), segment.live, segment.rows());
            }
        }
        self.segments.retain(|segment| segment.live > 0);
    }
}

/// Takes out the last segments that a new one of this `size` is to be merged with. Also returns their size together.
pub(super) fn take_mergeable<S>(segments: &mut Vec<S>, mut size: usize, size_of: fn(&S) -> usize) -> (Vec<S>, usize) {
    let mut kept = segments.len();
    while kept > 0 && size_of(&segments[kept - 1]) <= GROWTH * size {
        kept -= 1;
        size += size_of(&segments[kept]);
    }
    (segments.split_off(kept), size)
}

impl Segment {
    /// Rows that follow from stated ones, and so have no origin. `None` if there are none.
    pub(super) fn implied(rows: Rows) -> Option<Segment> {
        (!rows.is_empty()).then(|| Segment::of(rows, Origins::default(), Vec::new()))
    }

    pub fn live_rows(&self) -> impl Iterator<Item = &[Value]> {
        self.table.rows.iter().enumerate().filter(|&(number, _)| self.is_live(number)).map(|(_, row)| row)
    }

    /// The rows that are live here, and retracted in another copy of the same segment.
    pub(super) fn rows_retracted_in<'a>(&'a self, copy: &'a Segment) -> impl Iterator<Item = &'a [Value]> {
        let retracted = (!Arc::ptr_eq(&self.dead, &copy.dead)).then(|| copy.dead.difference(&self.dead));
        retracted.into_iter().flatten().map(|number| self.table.rows.row(number))
    }

    #[inline]
    pub fn is_live(&self, row: usize) -> bool {
        !self.dead.contains(row)
    }

    pub fn has_dead_rows(&self) -> bool {
        !self.dead.is_empty()
    }

    fn new<'a>(width: usize, size: usize, stated: impl Iterator<Item = (&'a [Value], Origin)>) -> Segment {
        let mut rows = Rows::with_capacity(width, size);
        let mut origins = Origins { lines: Vec::with_capacity(size), sources: Vec::new() };
        let mut sources = Vec::new();
        stated.for_each(|(row, origin)| {
            rows.push(row.iter().copied());
            if sources.last() != Some(&origin.source) {
                sources.push(origin.source);
            }
            if sources.len() > 1 {
                origins.sources.resize(origins.lines.len(), sources[0]);
                origins.sources.push(origin.source);
            }
            origins.lines.push(origin.line);
        });
        sources.sort();
        sources.dedup();
        let segment = Segment::of(rows, origins, sources);
        // Every query asks for the kinds, and the rows are in the processor's cache now.
        (0..width).for_each(|column| _ = segment.table.span(column));
        segment
    }

    fn of(rows: Rows, origins: Origins, sources: Vec<Source>) -> Segment {
        let width = rows.width();
        Segment {
            live: rows.len(),
            table: Arc::new(IndexedRows::new(rows)),
            origins: Arc::new(origins),
            sources: sources.into(),
            kinds: (0..width).map(|_| OnceLock::new()).collect(),
            timed: (0..width).map(|_| OnceLock::new()).collect(),
            dead: Arc::default(),
        }
    }

    fn rows(&self) -> impl Iterator<Item = (&[Value], Origin)> {
        (0..self.origins.lines.len()).filter(|&row| self.is_live(row)).map(|row| self.row(row))
    }

    fn kinds(&self, column: usize) -> Kinds {
        let all = self.kinds_with_dead(column);
        match all.only() {
            None if self.has_dead_rows() => self.live_rows().map(|row| row[column].kind()).collect(),
            _ => all,
        }
    }

    fn kinds_with_dead(&self, column: usize) -> Kinds {
        let each = || self.table.rows.column(column).map(Value::kind).collect();
        *self.kinds[column].get_or_init(|| Value::kind_between(self.table.span(column)).map_or_else(each, Kinds::of))
    }

    pub fn has_instants(&self, column: usize) -> bool {
        let is_any = || self.table.rows.column(column).any(|value| value.as_instant().is_some());
        self.kinds_with_dead(column).contains(Kind::Date) && *self.timed[column].get_or_init(is_any)
    }

    fn row(&self, row: usize) -> (&[Value], Origin) {
        let (source, line) = (*self.origins.sources.get(row).unwrap_or(&self.sources[0]), self.origins.lines[row]);
        (self.table.rows.row(row), Origin::at(source, line))
    }

    pub(super) fn matching(&self, pattern: &[Option<Value>]) -> impl Iterator<Item = usize> {
        let mask = mask_of(pattern.iter().map(Option::is_some));
        self.table.candidates(mask, pattern.iter().flatten().copied()).filter(move |&row| {
            let mut pairs = pattern.iter().zip(self.table.rows.row(row));
            self.is_live(row) && pairs.all(|(wanted, value)| wanted.is_none_or(|wanted| wanted == *value))
        })
    }

    fn kill(&mut self, row: usize) {
        let dead = Arc::make_mut(&mut self.dead);
        dead.grow(self.table.rows.len());
        dead.insert(row);
        self.live -= 1;
    }
}

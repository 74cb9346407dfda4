//! The rows that fit one atom, wherever they lie.

use std::ops::Range;
use std::rc::Rc;

use super::calls::CallResult;
use super::frame::PlanFrame;
use super::local_relation::{LocalRelation, LocalRows};
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::plan::operations::{AtomMatcher, Register, Scan, ScanSource, SegmentScan};
use crate::engine::storage::derived_table::{DerivedTable, WordSegment};
use crate::engine::storage::index::CandidateRows;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::Word;
use crate::model::{Kind, Result, Value, Values};

/// A register, and the least and greatest [`Value::position`] that are wanted for it.
pub type Window = (Register, [f64; 2]);

/// The matches that an operation has not given yet.
pub enum Matches<'a> {
    None,
    Once,
    /// The remaining rows of the first segment, and the segments from that one on.
    Stored(CandidateRows<'a>, &'a [SegmentScan], Option<Window>),
    Whole(&'a AtomMatcher, TableRows<'a>),
    Answers(&'a AtomMatcher, Range<usize>, Rc<Rows>),
    Local(&'a AtomMatcher, LocalRows<'a>),
    Solutions(&'a [Register], Range<usize>, Box<Rows>),
}

/// The rows of a derived table that have not been read yet.
pub struct TableRows<'a> {
    /// The remaining words of the first segment, and the bits in them that can match the key.
    candidates: (CandidateRows<'a>, u64),
    segments: &'a [WordSegment],
    /// The unread rows of the word that is being read.
    left: Word<'a>,
}

impl<'a> Matches<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, frame: &PlanFrame<'a>, scan: &'a Scan, window: Option<Window>) -> Result<()> {
        let pattern = &scan.pattern;
        *self = Matches::None;
        match &scan.source {
            ScanSource::Local(relation, index) => {
                if let Some(rows) = LocalRelation::find(frame.locals[*relation].borrow(), *index, frame.key(pattern)) {
                    *self = Matches::Local(pattern, rows);
                }
            }
            _ if frame.key(pattern).any(|value| value == Value::UNKNOWN) => {
                if frame.lenient {
                    pattern.binds.iter().for_each(|&(_, register)| frame.set(register, Value::UNKNOWN));
                    *self = Matches::Once;
                }
            }
            ScanSource::Stored(parts) => {
                if let Some(part) = parts.first() {
                    // Nothing is left to drop. An assignment would drop it anyway, and copy the value in afterwards, which stalls.
                    std::mem::forget(std::mem::replace(
                        self,
                        Matches::Stored(candidates(frame, part, window), parts, window),
                    ));
                }
            }
            ScanSource::Known(table) => *self = Matches::of_table(frame, table, pattern),
            ScanSource::Derived(derived, free) => *self = Matches::of_call(frame, derived, pattern, free)?,
        }
        Ok(())
    }

    /// About how many rows are left, if they are stored ones.
    pub fn stored_length(&self) -> Option<usize> {
        if let Matches::Stored(rows, ..) = self { Some(rows.most()) } else { None }
    }

    /// Moves to the next match, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self, frame: &PlanFrame<'a>) -> bool {
        match self {
            Matches::Stored(rows, parts, window) => loop {
                let part = &parts[0];
                for number in rows.by_ref() {
                    let row = part.segment.table.rows.row(number);
                    if (part.plain || counts(part, number, row)) && frame.matches(&part.pattern, row) {
                        return true;
                    }
                }
                let Some(next) = parts.get(1) else { return false };
                open_later(rows, frame, next, window);
                *parts = &parts[1..];
            },
            _ => self.advance_derived(frame),
        }
    }

    fn advance_derived(&mut self, frame: &PlanFrame<'a>) -> bool {
        match self {
            Matches::None | Matches::Stored(..) => false,
            Matches::Once => {
                *self = Matches::None;
                true
            }
            Matches::Whole(pattern, rows) => loop {
                let Some(row) = rows.next_row(frame, pattern) else { return false };
                if frame.matches_word(pattern, row) {
                    return true;
                }
            },
            Matches::Answers(pattern, numbers, rows) => numbers.any(|number| frame.matches(pattern, rows.row(number))),
            Matches::Local(pattern, rows) => loop {
                let Some(row) = rows.next_row() else { return false };
                if frame.matches_word(pattern, row) {
                    return true;
                }
            },
            Matches::Solutions(registers, numbers, rows) => numbers.next().is_some_and(|number| {
                registers.iter().zip(rows.row(number)).for_each(|(&register, &value)| frame.set(register, value));
                true
            }),
        }
    }

    fn of_call(
        frame: &PlanFrame<'a>,
        derived: &'a DerivedPredicate,
        pattern: &'a AtomMatcher,
        free: &'a AtomMatcher,
    ) -> Result<Self> {
        let table = match derived.whole.get() {
            Some(table) => table,
            None => match frame.evaluator.call(derived, pattern.mask, &frame.key(pattern).collect::<Values>())? {
                CallResult::Whole(table) => table,
                CallResult::Free(rows) => return Ok(Matches::Answers(free, 0..rows.len(), rows)),
            },
        };
        Ok(Matches::of_table(frame, table, pattern))
    }

    #[inline(never)]
    fn of_table(frame: &PlanFrame<'a>, table: &'a DerivedTable, pattern: &'a AtomMatcher) -> Self {
        table.segments.first().map_or(Matches::None, |first| {
            let candidates = first.table.candidates(pattern.mask, frame.key(pattern));
            Matches::Whole(
                pattern,
                TableRows { candidates, segments: &table.segments, left: Word { key: &[], packed: 0, bits: 0 } },
            )
        })
    }
}

impl<'a> TableRows<'a> {
    #[inline]
    pub fn next_word(&mut self, frame: &PlanFrame, pattern: &AtomMatcher) -> Option<Word<'a>> {
        loop {
            if let Some(number) = self.candidates.0.next() {
                let word = self.segments[0].word(number);
                return Some(Word { bits: word.bits & self.candidates.1, ..word });
            }
            self.candidates = self.segments.get(1)?.table.candidates(pattern.mask, frame.key(pattern));
            self.segments = &self.segments[1..];
        }
    }

    /// The first row of the word is the next.
    #[inline]
    fn next_row(&mut self, frame: &PlanFrame, pattern: &AtomMatcher) -> Option<Word<'a>> {
        while self.left.bits == 0 {
            self.left = self.next_word(frame, pattern)?;
        }
        let row = self.left;
        self.left.bits &= row.bits - 1;
        Some(row)
    }
}

/// Whether a row of the segment is one of the view's.
pub fn counts(part: &SegmentScan, number: usize, row: &[Value]) -> bool {
    part.segment.is_live(number) && part.name_column.is_none_or(|column| row[column].kind() == Kind::Name)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn candidates<'a>(frame: &PlanFrame, part: &'a SegmentScan, window: Option<Window>) -> CandidateRows<'a> {
    match part.pattern.mask {
        0 => unkeyed_candidates(part, window),
        mask => part.segment.table.candidates(mask, frame.key(&part.pattern)),
    }
}

#[inline(never)]
fn open_later<'a>(rows: &mut CandidateRows<'a>, frame: &PlanFrame, part: &'a SegmentScan, window: &Option<Window>) {
    *rows = candidates(frame, part, *window);
}

#[inline(never)]
fn unkeyed_candidates(part: &SegmentScan, window: Option<Window>) -> CandidateRows<'_> {
    let (table, pattern) = (&part.segment.table, &part.pattern);
    match (window.and_then(|(register, range)| Some((pattern.column_of(register)?, range))), &pattern.binds[..]) {
        (Some((column, range)), _) => table.between(column, range),
        (_, &[(column, _)])
            if table.rows.width() > 1 && pattern.repeats.is_empty() && !part.segment.has_dead_rows() =>
        {
            table.one_for_each(column)
        }
        _ => table.candidates(0, std::iter::empty()),
    }
}

//! The loops of a plan. Each iteration leaves its values in the registers.

use std::cell::Ref;
use std::ops::Range;
use std::rc::Rc;

use super::calls::CallResult;
use super::fixpoint::FixpointRun;
use super::frame::PlanFrame;
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::plan::operations::{AtomMatcher, JoinPlan, LOOPS, Op, Register, Scan, ScanSource, SegmentScan};
use crate::engine::storage::index::CandidateRows;
use crate::engine::storage::rows::Rows;
use crate::model::{Kind, Result, Value, Values};

/// The state of one loop. A cursor is reopened in place, because moving one costs more than an iteration.
pub struct Cursor<'a> {
    run: &'a FixpointRun<'a>,
    /// The operations between this loop and the next.
    tests: Range<usize>,
    matches: Matches<'a>,
}

/// The iterations of one loop that pass the tests which follow it.
pub struct Iterations<'c, 'a> {
    /// `None` where the plan has fewer loops than crepe nests. Such a spare level runs exactly once.
    cursor: Option<&'c mut Cursor<'a>>,
    plan: Option<&'a JoinPlan>,
}

/// The matches that an operation has not given yet.
pub enum Matches<'a> {
    None,
    Once,
    /// The segment being read, its remaining rows, and the later segments.
    Stored(&'a SegmentScan, CandidateRows<'a>, &'a [SegmentScan]),
    Whole(&'a AtomMatcher, &'a Rows, CandidateRows<'a>),
    Answers(&'a AtomMatcher, Range<usize>, Rc<Rows>),
    /// Rows of a local relation: their values in one slice, and the width of a row.
    Local(&'a AtomMatcher, Range<usize>, Ref<'a, [Value]>, usize),
    Solutions(&'a [Register], Range<usize>, Box<Rows>),
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn for_plan(run: &'a FixpointRun<'a>) -> [Cursor<'a>; LOOPS] {
        let idle = || Cursor { run, tests: 0..0, matches: Matches::None };
        [idle(), idle(), idle(), idle()]
    }

    /// Starts one loop of the plan. `inside` is the number of loops nested in it.
    #[inline]
    pub fn open<'c>(&'c mut self, plan: &'a JoinPlan, inside: usize) -> Iterations<'c, 'a> {
        if self.run.first_loop + inside >= plan.loops.len() {
            return Iterations { cursor: None, plan: Some(plan) };
        }
        self.start(plan, plan.loops.len() - 1 - inside);
        Iterations { cursor: Some(self), plan: Some(plan) }
    }

    fn start(&mut self, plan: &'a JoinPlan, depth: usize) {
        let (at, frame) = (plan.loops[depth], &self.run.frame);
        self.tests = at + 1..plan.loops.get(depth + 1).copied().unwrap_or(plan.ops.len());
        let opened = match &plan.ops[at] {
            Op::Scan(scan) => self.matches.open(frame, scan),
            Op::Rest(rest) => frame.rows(rest).map(|rows| {
                self.matches = Matches::Solutions(&rest.outputs, 0..rows.len(), Box::new(rows));
            }),
            Op::Or(plans, registers) => frame.rows_of_all(plans, registers.len()).map(|rows| {
                self.matches = Matches::Solutions(registers, 0..rows.len(), Box::new(rows));
            }),
            _ => unreachable!("no other operation is a loop"),
        };
        if let Err(error) = opened {
            self.matches = Matches::None;
            self.run.or_halt(frame.recover(plan, at, error));
        }
    }

    fn turn(&mut self, plan: &JoinPlan) -> Option<()> {
        let (run, frame) = (self.run, &self.run.frame);
        while !run.halted.get() && self.matches.advance(frame) {
            run.or_halt(frame.evaluator.meter.spend(1))?;
            if self.tests.is_empty() || run.or_halt(frame.passes(plan, self.tests.clone()))? {
                return Some(());
            }
        }
        None
    }
}

impl Iterations<'_, '_> {
    /// Iterates until `wanted` returns false or the loop ends. Most of a query's time is spent here.
    #[inline]
    pub fn while_wanted(&mut self, mut wanted: impl FnMut() -> bool) {
        match &mut self.cursor {
            Some(Cursor { run, tests, matches: Matches::Local(pattern, numbers, values, width) })
                if Range::is_empty(tests) && !run.halted.get() =>
            {
                let (frame, first) = (run.frame, numbers.start);
                let mut rows = values[first * *width..].chunks_exact(*width);
                rows.find(|row| frame.matches(pattern, row) && !wanted());
                numbers.start = numbers.end - rows.len();
                run.or_halt(frame.evaluator.meter.spend((numbers.start - first) as u64));
            }
            _ => while self.next().is_some() && wanted() {},
        }
    }
}

impl Iterator for Iterations<'_, '_> {
    type Item = ();

    #[inline]
    fn next(&mut self) -> Option<()> {
        match &mut self.cursor {
            Some(cursor) => cursor.turn(self.plan?),
            None => self.plan.take().map(drop),
        }
    }
}

impl<'a> Matches<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, frame: &PlanFrame<'a>, scan: &'a Scan) -> Result<()> {
        let pattern = &scan.pattern;
        *self = Matches::None;
        match &scan.source {
            ScanSource::Local(relation, index) => {
                let local = frame.locals[*relation].borrow();
                let indexed = pattern.mask.count_ones() as usize;
                let width = local.width;
                if let Ok(group) = Ref::filter_map(local, |local| local.group(*index, frame.key(pattern).take(indexed)))
                {
                    *self = Matches::Local(pattern, 0..group.rows, Ref::map(group, |group| &group.values[..]), width);
                }
            }
            _ if frame.key(pattern).any(|value| value == Value::UNKNOWN) => {
                if frame.lenient {
                    pattern.binds.iter().for_each(|&(_, register)| frame.set(register, Value::UNKNOWN));
                    *self = Matches::Once;
                }
            }
            ScanSource::Stored(parts) => {
                if let Some((part, later)) = parts.split_first() {
                    *self = Matches::Stored(part, candidates(frame, part), later);
                }
            }
            ScanSource::Derived(derived, free) => *self = Matches::of_call(frame, derived, pattern, free)?,
        }
        Ok(())
    }

    fn of_call(
        frame: &PlanFrame<'a>,
        derived: &'a DerivedPredicate,
        pattern: &'a AtomMatcher,
        free: &'a AtomMatcher,
    ) -> Result<Self> {
        Ok(match frame.evaluator.call(derived, pattern.mask, &frame.key(pattern).collect::<Values>())? {
            CallResult::Whole(table) => {
                Matches::Whole(pattern, &table.rows, table.candidates(pattern.mask, frame.key(pattern)))
            }
            CallResult::Free(rows) => Matches::Answers(free, 0..rows.len(), rows),
        })
    }

    /// Moves to the next match, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self, frame: &PlanFrame<'a>) -> bool {
        match self {
            Matches::None => false,
            Matches::Once => {
                *self = Matches::None;
                true
            }
            Matches::Stored(part, rows, later) => loop {
                for number in rows.by_ref() {
                    let row = part.segment.table.rows.row(number);
                    if (part.plain || counts(part, number, row)) && frame.matches(&part.pattern, row) {
                        return true;
                    }
                }
                let Some((next, rest)) = later.split_first() else { return false };
                (*part, *rows, *later) = (next, candidates(frame, next), rest);
            },
            Matches::Whole(pattern, rows, numbers) => numbers.any(|number| frame.matches(pattern, rows.row(number))),
            Matches::Answers(pattern, numbers, rows) => numbers.any(|number| frame.matches(pattern, rows.row(number))),
            Matches::Local(pattern, numbers, values, width) => {
                numbers.any(|number| frame.matches(pattern, &values[number * *width..][..*width]))
            }
            Matches::Solutions(registers, numbers, rows) => numbers.next().is_some_and(|number| {
                registers.iter().zip(rows.row(number)).for_each(|(&register, &value)| frame.set(register, value));
                true
            }),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn candidates<'a>(frame: &PlanFrame, part: &'a SegmentScan) -> CandidateRows<'a> {
    part.segment.table.candidates(part.pattern.mask, frame.key(&part.pattern))
}

fn counts(part: &SegmentScan, number: usize, row: &[Value]) -> bool {
    part.segment.is_live(number) && part.name_column.is_none_or(|column| row[column].kind() == Kind::Name)
}

//! The loops of a plan. Each iteration leaves its values in the registers.

use std::ops::Range;

use super::fixpoint::FixpointRun;
use super::lookahead::{LEAST_ROWS, ROWS_AHEAD, look_ahead};
use super::matches::{Matches, Window};
use crate::engine::plan::operations::{JoinPlan, LOOPS, Limit, Op, Register, Scan, Shortcut};
use crate::model::Result;

/// A list of an intersection that is no longer than this is read without looking at the other.
const SHORT_LIST: usize = 4;

/// A range is widened by this share, because the positions of long decimals are rounded.
const ROUNDING: f64 = 1e-9;

/// The state of one loop. A cursor is reopened in place, because moving one costs more than an iteration.
pub struct Cursor<'a> {
    run: &'a FixpointRun<'a>,
    /// The operations between this loop and the next.
    tests: Range<usize>,
    /// The loop's own atom, if it now reads that of its first test.
    swapped: Option<&'a Scan>,
    /// In a long loop with others inside it: how many rows are left until it looks ahead again. Otherwise 0.
    until_lookahead: usize,
    matches: Matches<'a>,
}

/// The iterations of one loop that pass the tests which follow it.
pub struct Iterations<'c, 'a> {
    /// `None` where the plan has fewer loops than crepe nests. Such a spare level runs exactly once.
    cursor: Option<&'c mut Cursor<'a>>,
    plan: Option<&'a JoinPlan>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn for_plan(run: &'a FixpointRun<'a>) -> [Cursor<'a>; LOOPS] {
        let idle = || Cursor { run, tests: 0..0, swapped: None, until_lookahead: 0, matches: Matches::None };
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
        self.swapped = None;
        let opened = match &plan.ops[at] {
            Op::Scan(scan) => match scan.shortcut.as_deref() {
                None => self.matches.open(frame, scan, None),
                Some(shortcut) => self.open_by(shortcut, scan, &plan.ops[at..]),
            },
            Op::Rest(rest) => frame.rows(rest).map(|rows| {
                self.matches = Matches::Solutions(&rest.outputs, 0..rows.len(), Box::new(rows));
            }),
            Op::Or(plans, registers) => frame.rows_of_all(plans, registers.len()).map(|rows| {
                self.matches = Matches::Solutions(registers, 0..rows.len(), Box::new(rows));
            }),
            _ => unreachable!("no other operation is a loop"),
        };
        let is_long = depth + 1 < plan.loops.len() && self.matches.stored_length() >= Some(LEAST_ROWS);
        self.until_lookahead = is_long.into();
        if let Err(error) = opened {
            self.matches = Matches::None;
            self.run.or_halt(frame.recover(plan, at, error));
        }
    }

    /// `ops` starts with the scan.
    #[inline(never)]
    fn open_by(&mut self, shortcut: &'a Shortcut, own: &'a Scan, ops: &[Op]) -> Result<()> {
        let frame = &self.run.frame;
        match shortcut {
            Shortcut::Range(register, limits) => {
                self.matches.open(frame, own, Some(self.window(*register, limits, ops)))
            }
            Shortcut::Intersection { scan, test } => {
                self.matches.open(frame, own, None)?;
                if let Some(length) = self.matches.stored_length().filter(|&length| length > SHORT_LIST) {
                    let mut other = Matches::None;
                    other.open(frame, scan, None)?;
                    if other.stored_length().is_some_and(|other| other < length) {
                        (self.matches, self.swapped) = (other, Some(&**test));
                        self.tests.start += 1;
                    }
                }
                Ok(())
            }
        }
    }

    /// A limit that cannot be calculated is left to its comparison.
    fn window(&self, register: Register, limits: &[Limit], ops: &[Op]) -> Window {
        let [mut least, mut most] = [f64::MIN, f64::MAX];
        for limit in limits {
            if let Op::Compare(left, _, right) = &ops[limit.offset]
                && let Ok(Some(value)) = self.run.frame.calculate(if limit.is_left { left } else { right })
                && let Some(position) = value.position()
            {
                match limit.is_upper {
                    true => most = most.min(position + position.abs() * ROUNDING),
                    false => least = least.max(position - position.abs() * ROUNDING),
                }
            }
        }
        (register, [least, most])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn turn(&mut self, plan: &JoinPlan) -> Option<()> {
        let (run, frame) = (self.run, &self.run.frame);
        while !run.halted.get() && self.matches.advance(frame) {
            run.or_halt(frame.evaluator.meter.spend(1))?;
            match self.until_lookahead {
                0 => {}
                1 => {
                    look_ahead(&self.matches, &plan.ops[self.tests.start..]);
                    self.until_lookahead = ROWS_AHEAD;
                }
                _ => self.until_lookahead -= 1,
            }
            if self.swapped.map_or(Some(true), |test| run.or_halt(frame.finds(test)))?
                && (self.tests.is_empty() || run.or_halt(frame.passes(plan, self.tests.clone()))?)
            {
                return Some(());
            }
        }
        None
    }
}

impl Iterations<'_, '_> {
    /// For a loop over words that no test follows: the bits of the next word that fits.
    #[inline]
    pub fn next_word(&mut self) -> Option<u64> {
        let Cursor { run, matches, .. } = self.cursor.as_mut()?;
        loop {
            let (pattern, word) = match matches {
                Matches::Local(pattern, rows) => (*pattern, rows.next_word()),
                Matches::Whole(pattern, rows) => (*pattern, rows.next_word(&run.frame, pattern)),
                _ => return None,
            };
            let word = word.filter(|_| !run.halted.get())?;
            run.or_halt(run.frame.evaluator.meter.spend(1))?;
            if run.frame.matches_word(pattern, word) {
                return Some(word.bits);
            }
        }
    }
}

impl Iterator for Iterations<'_, '_> {
    type Item = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<()> {
        match &mut self.cursor {
            Some(cursor) => cursor.turn(self.plan?),
            None => self.plan.take().map(drop),
        }
    }
}

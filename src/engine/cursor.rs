//! The loops of a plan. Each turn leaves its values in the registers.

use std::cell::Ref;
use std::ops::Range;
use std::rc::Rc;

use super::Rows;
use super::derived::Answer;
use super::fixpoint::Job;
use super::frame::{Frame, Local};
use super::plan::{Op, Part, Pattern, Plan, Register, Scan, Source};
use super::table::{Candidates, END};
use crate::model::{Kind, Result, Value, Values};

/// One loop of a plan, with the tests that follow it.
pub struct Cursor<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    tests: Range<usize>,
    matches: Matches<'a>,
}

/// The ways in which one operation has yet to succeed.
pub enum Matches<'a> {
    None,
    Once,
    /// The part being read, its remaining rows, and the later parts.
    Stored(&'a Part, Candidates<'a>, &'a [Part]),
    Whole(&'a Pattern, &'a Rows, Candidates<'a>),
    Answers(&'a Pattern, Rc<Rows>, Range<usize>),
    /// With the number of an index, and the next row in its chain.
    Local(&'a Pattern, Ref<'a, Local>, usize, u32),
    Solutions(&'a [Register], Box<Rows>, Range<usize>),
}

impl<'a> Cursor<'a> {
    /// Past the plan's last loop, a cursor turns once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(job: &'a Job<'a>, plan: &'a Plan, depth: usize) -> Cursor<'a> {
        let Some(&at) = plan.loops.get(depth) else {
            return Cursor { job, plan, tests: 0..0, matches: Matches::Once };
        };
        let matches = match Matches::of_loop(job.frame, &plan.ops[at]) {
            Ok(matches) => matches,
            Err(error) => {
                job.or_halt(job.frame.recover(plan, at, error));
                Matches::None
            }
        };
        Cursor { job, plan, tests: at + 1..plan.loops.get(depth + 1).copied().unwrap_or(plan.ops.len()), matches }
    }

    #[inline]
    fn turn(&mut self) -> Option<()> {
        let (job, frame) = (self.job, &self.job.frame);
        while !job.halted.get() && self.matches.advance(frame) {
            job.or_halt(frame.evaluator.meter.spend(1))?;
            if self.tests.is_empty() || job.or_halt(frame.passes(self.plan, self.tests.clone()))? {
                return Some(());
            }
        }
        None
    }
}

impl Iterator for Cursor<'_> {
    type Item = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<()> {
        match self.matches {
            Matches::None => None,
            Matches::Once if self.tests.is_empty() => {
                // Neither variant owns anything, and looking for what to drop is costly here.
                std::mem::forget(std::mem::replace(&mut self.matches, Matches::None));
                Some(())
            }
            _ => self.turn(),
        }
    }
}

impl<'a> Matches<'a> {
    #[inline]
    fn of_loop(frame: Frame<'a>, op: &'a Op) -> Result<Matches<'a>> {
        match op {
            Op::Scan(scan) => Matches::of_scan(&frame, scan),
            Op::Rest(rest) => {
                let rows = frame.rows(rest)?;
                let all = 0..rows.len();
                Ok(Matches::Solutions(&rest.outputs, Box::new(rows), all))
            }
            _ => unreachable!("no other operation is a loop"),
        }
    }

    #[inline]
    pub fn of_scan(frame: &Frame<'a>, scan: &'a Scan) -> Result<Matches<'a>> {
        let pattern = &scan.pattern;
        Ok(match &scan.source {
            Source::Local(relation, index) => {
                let local = frame.locals[*relation].borrow();
                let indexed = pattern.mask.count_ones() as usize;
                let first = local.indexes[*index].first(frame.key(pattern).take(indexed));
                Matches::Local(pattern, local, *index, first)
            }
            _ if frame.key(pattern).any(|value| value == Value::UNKNOWN) => {
                pattern.binds.iter().for_each(|&(_, register)| frame.set(register, Value::UNKNOWN));
                if frame.lenient { Matches::Once } else { Matches::None }
            }
            Source::Stored(parts) => match parts.split_first() {
                Some((part, later)) => Matches::Stored(part, candidates(frame, part), later),
                None => Matches::None,
            },
            Source::Derived(derived, free) => {
                match derived.answer(frame.evaluator, pattern.mask, &frame.key(pattern).collect::<Values>())? {
                    Answer::Whole(table) => {
                        Matches::Whole(pattern, &table.rows, table.candidates(pattern.mask, frame.key(pattern)))
                    }
                    Answer::Free(rows) => {
                        let all = 0..rows.len();
                        Matches::Answers(free, rows, all)
                    }
                }
            }
        })
    }

    /// Moves to the next match, if there is one.
    #[inline]
    pub fn advance(&mut self, frame: &Frame<'a>) -> bool {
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
            Matches::Answers(pattern, rows, numbers) => numbers.any(|number| frame.matches(pattern, rows.row(number))),
            Matches::Local(pattern, local, index, next) => {
                while *next != END {
                    let number = *next as usize;
                    *next = local.indexes[*index].links[number];
                    if frame.matches(pattern, local.rows.row(number)) {
                        return true;
                    }
                }
                false
            }
            Matches::Solutions(registers, rows, numbers) => numbers.next().is_some_and(|number| {
                registers.iter().zip(rows.row(number)).for_each(|(&register, &value)| frame.set(register, value));
                true
            }),
        }
    }
}

#[inline]
fn candidates<'a>(frame: &Frame, part: &'a Part) -> Candidates<'a> {
    part.segment.table.candidates(part.pattern.mask, frame.key(&part.pattern))
}

fn counts(part: &Part, number: usize, row: &[Value]) -> bool {
    part.segment.is_live(number) && part.name_column.is_none_or(|column| row[column].kind() == Kind::Name)
}

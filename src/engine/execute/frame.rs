//! The registers of a running plan, and the operations that succeed at most once.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::calls::CallResult;
use super::evaluator::Evaluator;
use super::fixpoint::FixpointRun;
use super::local_relation::LocalRelation;
use super::matches::Matches;
use super::{aggregation, fixpoint};
use crate::engine::plan::estimate::Estimate;
use crate::engine::plan::operations::{AtomMatcher, Comparand, JoinPlan, Op, Operand, Register, Scan};
use crate::engine::plan::program::RelationPlan;
use crate::engine::rules::functions;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::Word;
use crate::model::{Comparator, Error, ErrorKind, Function, Kind, Result, Value, Values};

#[derive(Clone, Copy)]
pub struct PlanFrame<'a> {
    pub evaluator: &'a Evaluator,
    pub registers: &'a [Cell<Value>],
    pub locals: &'a [RefCell<LocalRelation>],
    /// Whether a test on [`Value::UNKNOWN`] passes. If false, it fails.
    pub lenient: bool,
}

impl PlanFrame<'_> {
    #[inline]
    pub fn get(&self, register: Register) -> Value {
        self.registers[register].get()
    }

    #[inline]
    pub fn set(&self, register: Register, value: Value) {
        self.registers[register].set(value);
    }

    #[inline]
    pub fn key(&self, pattern: &AtomMatcher) -> impl Iterator<Item = Value> {
        pattern.key.iter().map(|&(_, register)| self.get(register))
    }

    /// Binds the pattern's variables, if the row fits it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn matches(&self, pattern: &AtomMatcher, row: &[Value]) -> bool {
        self.matches_each(pattern, |column| row[column])
    }

    /// Binds the pattern's variables to the word's first row, if that fits it.
    #[inline]
    pub fn matches_word(&self, pattern: &AtomMatcher, word: Word) -> bool {
        word.bits != 0 && self.matches_each(pattern, |column| word.value(word.bits.trailing_zeros(), column))
    }

    /// Like [`PlanFrame::matches`], for a row that is given as the value of each column.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn matches_each(&self, pattern: &AtomMatcher, value: impl Fn(usize) -> Value) -> bool {
        if pattern.key.iter().any(|&(column, register)| value(column) != self.get(register)) {
            return false;
        }
        pattern.binds.iter().for_each(|&(column, register)| self.set(register, value(column)));
        pattern.repeats.iter().all(|&(column, register)| self.repeats(register, value(column)))
    }

    /// Checks a variable that occurs twice in a row. If one of its values is unknown, the register keeps the other.
    fn repeats(&self, register: Register, value: Value) -> bool {
        let first = self.get(register);
        if first == Value::UNKNOWN {
            self.set(register, value);
        }
        self.agree(first, value)
    }

    /// Runs operations that are not loops, and returns whether all succeed.
    #[inline]
    pub fn passes(&self, plan: &JoinPlan, ops: Range<usize>) -> Result<bool> {
        for at in ops {
            match self.test(&plan.ops[at]) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(error) => return self.recover(plan, at, error).map(|()| false),
            }
        }
        Ok(true)
    }

    /// Handles an error in a calculation. The error is dropped if the rest of the body rules the row out anyway. So a
    /// guard such as `?n != 0` works wherever it is written, and wherever the planner puts it.
    #[cold]
    pub fn recover(&self, plan: &JoinPlan, at: usize, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Invalid {
            return Err(error);
        }
        plan.ops[at].writes().into_iter().for_each(|register| self.set(register, Value::UNKNOWN));
        match fixpoint::exists(PlanFrame { lenient: true, ..*self }, std::slice::from_ref(plan), at + 1)? {
            true => Err(self.locate(plan, at, error)),
            false => Ok(()),
        }
    }

    /// The distinct values of the plan's outputs.
    pub fn rows(&self, plan: &JoinPlan) -> Result<Rows> {
        if let Some((derived, columns)) = plan.as_whole_table()
            && let CallResult::Whole(table) = self.evaluator.call(derived, 0, &[])?
        {
            let mut rows = Rows::with_capacity(columns.len(), table.len());
            for word in table.words() {
                word.places().for_each(|place| rows.push(columns.iter().map(|&column| word.value(place, column))));
            }
            return Ok(rows);
        }
        let relations = [RelationPlan::unread(plan.outputs.len())];
        Ok(fixpoint::derive(&FixpointRun::new(*self, std::slice::from_ref(plan), &relations), 1)?[0].rows())
    }

    /// The outputs of all the plans, with repeats.
    pub fn rows_of_all(&self, plans: &[JoinPlan], width: usize) -> Result<Rows> {
        let mut all = Rows::new(width);
        for plan in plans {
            let rows = self.rows(plan)?;
            rows.iter()
                .filter(|row| self.lenient || !row.contains(&Value::UNKNOWN))
                .for_each(|row| all.push(row.iter().copied()));
        }
        Ok(all)
    }

    /// Whether one of the plans holds. If one does, an error in a calculation of another is dropped, whatever their order.
    fn any_holds(&self, plans: &[JoinPlan]) -> Result<bool> {
        let mut outcome = Ok(false);
        for plan in plans {
            match self.holds(plan) {
                Ok(false) => {}
                Err(error) if error.kind() == ErrorKind::Invalid => outcome = outcome.and(Err(error)),
                settled => return settled,
            }
        }
        outcome
    }

    #[inline]
    pub fn finds(&self, scan: &Scan) -> Result<bool> {
        let mut matches = Matches::None;
        matches.open(self, scan, None)?;
        Ok(matches.advance(self))
    }

    fn test(&self, op: &Op) -> Result<bool> {
        Ok(match op {
            Op::Scan(scan) => self.finds(scan)?,
            Op::Compare(left, comparator, right) => match (self.calculate(left)?, self.calculate(right)?) {
                (None, _) | (_, None) => false,
                (Some(Value::UNKNOWN), _) | (_, Some(Value::UNKNOWN)) => self.lenient,
                (Some(left), Some(right)) => {
                    let same = self.evaluator.same_objects();
                    functions::compare(same.usual_name(left), *comparator, same.usual_name(right))
                }
            },
            Op::Assign(register, operand) => {
                self.calculate(operand)?.is_some_and(|value| self.assign(*register, value))
            }
            Op::IsName(register) => match self.get(*register) {
                Value::UNKNOWN => self.lenient,
                value => value.kind() == Kind::Name,
            },
            Op::InShare(register, share) => match self.get(*register) {
                Value::UNKNOWN => self.lenient,
                value => share.has(value),
            },
            Op::Not(plan) => !PlanFrame { lenient: !self.lenient, ..*self }.holds(plan)?,
            Op::Widen(to, from, step) => {
                let is_known = PlanFrame { lenient: false, ..*self }.holds(step)?;
                self.assign(*to, if is_known { self.get(*from) } else { Value::UNKNOWN })
            }
            Op::Rest(plan) => self.holds(plan)?,
            Op::Or(plans, _) => self.any_holds(plans)?,
            Op::Aggregate(aggregation) => aggregation::passes(aggregation, self)?,
            Op::CompareBounds(sides, comparator) => self.compare_bounds(sides, *comparator)?,
        })
    }

    #[inline(never)]
    fn compare_bounds(&self, [left, right]: &[Comparand; 2], comparator: Comparator) -> Result<bool> {
        let estimate = |(operand, known): &Comparand| -> Result<_> {
            Ok(match (self.calculate(operand)?, known) {
                (Some(Value::UNKNOWN), Some(known)) => Some(known.get()),
                (value, _) => value.map(Estimate::of),
            })
        };
        let sides = estimate(left)?.zip(estimate(right)?);
        Ok(sides.is_some_and(|(left, right)| left.compare(comparator, right).unwrap_or(self.lenient)))
    }

    fn holds(&self, plan: &JoinPlan) -> Result<bool> {
        match plan.loops.is_empty() {
            true => self.evaluator.meter.nested(|| self.passes(plan, 0..plan.ops.len())),
            false => fixpoint::exists(*self, std::slice::from_ref(plan), 0),
        }
    }

    pub fn assign(&self, register: Register, value: Value) -> bool {
        self.set(register, value);
        self.lenient || value != Value::UNKNOWN
    }

    pub fn agree(&self, left: Value, right: Value) -> bool {
        if left == Value::UNKNOWN || right == Value::UNKNOWN { self.lenient } else { left == right }
    }

    #[inline]
    pub fn calculate(&self, operand: &Operand) -> Result<Option<Value>> {
        match operand {
            Operand::Register(register) => Ok(Some(self.get(*register))),
            Operand::Apply(function, operands) => {
                if let [Operand::Register(left), Operand::Register(right)] = operands[..]
                    && let Some(result) = functions::on_small_integers(*function, self.get(left), self.get(right))
                {
                    return Ok(Some(result));
                }
                self.apply(*function, operands)
            }
            Operand::Parameter(call) => match self.calculate(&call.2)? {
                Some(date) if date != Value::UNKNOWN => call.1.call(call.0, date),
                other => Ok(other),
            },
        }
    }

    fn apply(&self, function: Function, operands: &[Operand]) -> Result<Option<Value>> {
        let mut arguments = Values::new();
        for operand in operands {
            let Some(value) = self.calculate(operand)? else { return Ok(None) };
            arguments.push(value);
        }
        if arguments.contains(&Value::UNKNOWN) {
            return Ok(Some(Value::UNKNOWN));
        }
        let result = functions::apply(function, &arguments)?;
        // Making a long text is one step, but counts as work in proportion to its length.
        if let Some(text) = result.filter(|value| value.slot().is_some()).and_then(Value::as_str) {
            self.evaluator.meter.spend(text.len() as u64 / 16)?;
        }
        Ok(result)
    }
}

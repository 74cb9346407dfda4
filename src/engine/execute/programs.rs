//! Runs a compiled program, in a fresh set of registers.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::fixpoint;
use super::fixpoint::FixpointRun;
use super::frame::PlanFrame;
use super::local_relation::LocalRelation;
use crate::engine::plan::program::Program;
use crate::engine::storage::rows::Rows;
use crate::model::{Result, Value};

impl Evaluator {
    /// The rows of the first `wanted` relations.
    pub(in crate::engine) fn run(
        &self,
        program: &Program,
        inputs: &[Value],
        wanted: usize,
    ) -> Result<SmallVec<[Rows; 1]>> {
        self.with_frame(program, inputs, |frame| {
            fixpoint::derive(&FixpointRun::new(frame, &program.seeds, &program.triggers, &program.widths), wanted)
        })
    }

    /// The rows of the first relation.
    pub(in crate::engine) fn run_for_rows(&self, program: &Program, inputs: &[Value]) -> Result<Rows> {
        match &program.seeds[..] {
            [plan] if program.triggers.iter().all(Vec::is_empty) && program.widths.len() == 1 => {
                self.with_frame(program, inputs, |frame| frame.rows(plan))
            }
            _ => Ok(self.run(program, inputs, 1)?.remove(0)),
        }
    }

    /// Whether a program without recursion derives anything.
    pub(in crate::engine) fn run_for_any(&self, program: &Program, inputs: &[Value]) -> Result<bool> {
        self.with_frame(program, inputs, |frame| fixpoint::exists(frame, &program.seeds, 0))
    }

    fn with_frame<T>(&self, program: &Program, inputs: &[Value], job: impl FnOnce(PlanFrame) -> T) -> T {
        let registers: SmallVec<[Cell<Value>; 32]> = program.registers.iter().copied().map(Cell::new).collect();
        registers.iter().zip(inputs).for_each(|(register, &input)| register.set(input));
        let kept = if program.indexes.iter().all(Vec::is_empty) { &[] } else { &program.indexes[..] };
        let locals =
            kept.iter().zip(&program.widths).map(|(masks, &width)| RefCell::new(LocalRelation::new(width, masks)));
        let locals: Vec<RefCell<LocalRelation>> = locals.collect();
        job(PlanFrame { evaluator: self, registers: &registers, locals: &locals, lenient: program.lenient })
    }
}

//! Runs a compiled program, in a fresh set of registers.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::fixpoint;
use super::fixpoint::FixpointRun;
use super::frame::PlanFrame;
use super::local_relation::LocalRelation;
use super::survivors::Survivors;
use crate::engine::plan::program::Program;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::Words;
use crate::model::{Result, Value};

impl Evaluator {
    /// The rows of the first `wanted` relations. The relations after those start with the `given` rows.
    pub(super) fn run(
        &self,
        program: &Program,
        inputs: &[Value],
        given: &[Rows],
        wanted: usize,
        survivors: Option<&Survivors>,
    ) -> Result<SmallVec<[Words; 1]>> {
        self.with_frame(program, inputs, |frame| {
            let mut run = FixpointRun::new(frame, &program.seeds, &program.relations);
            run.survivors = survivors;
            (wanted..).zip(given).for_each(|(relation, rows)| run.give(relation, rows));
            fixpoint::derive(&run, wanted)
        })
    }

    /// The rows of the first relation.
    pub(in crate::engine) fn run_for_rows(&self, program: &Program, inputs: &[Value]) -> Result<Rows> {
        match (&program.seeds[..], &program.relations[..]) {
            ([plan], [only]) if only.triggers.is_empty() => self.with_frame(program, inputs, |frame| frame.rows(plan)),
            _ => Ok(self.run(program, inputs, &[], 1, None)?[0].rows()),
        }
    }

    /// Whether a program without recursion derives anything.
    pub(in crate::engine) fn run_for_any(&self, program: &Program, inputs: &[Value]) -> Result<bool> {
        self.with_frame(program, inputs, |frame| fixpoint::exists(frame, &program.seeds, 0))
    }

    pub(super) fn with_frame<T>(&self, program: &Program, inputs: &[Value], job: impl FnOnce(PlanFrame) -> T) -> T {
        let registers: SmallVec<[Cell<Value>; 32]> = program.registers.iter().copied().map(Cell::new).collect();
        registers.iter().zip(inputs).for_each(|(register, &input)| register.set(input));
        let is_indexed = program.relations.iter().any(|relation| !relation.indexes.is_empty());
        let indexed = program.relations.iter().filter(|_| is_indexed);
        let locals = Vec::from_iter(indexed.map(|relation| RefCell::new(LocalRelation::new(relation))));
        job(PlanFrame { evaluator: self, registers: &registers, locals: &locals, lenient: program.lenient })
    }
}

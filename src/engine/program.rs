//! Programs: the plans of rules that derive a few relations together.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::fixpoint::{self, Job};
use super::frame::Frame;
use super::goal::{Goal, Rule};
use super::local::Local;
use super::order::Statistics;
use super::plan::{Pattern, Plan};
use super::planner::{Planner, Scope};
use super::table::Mask;
use super::{Evaluator, Reading, Rows};
use crate::model::{Origin, Result, Term, Value, Var};

/// Rules over numbered local relations, ready to be planned.
#[derive(Default)]
pub struct Draft {
    /// By relation.
    pub widths: Vec<usize>,
    /// Each with the relation of its head, and the variables that take the program's inputs.
    rules: Vec<(usize, Vec<Var>, Rule)>,
    /// Whether local atoms are joined before the other goals of their rule.
    pub locals_lead: bool,
}

pub struct Program {
    pub widths: Vec<usize>,
    /// The plans of the rules that have no local atom.
    seeds: Vec<Plan>,
    /// By relation: for each atom of it in a rule, the atom's pattern and the plan of the other goals.
    triggers: Vec<Vec<(Pattern, Plan)>>,
    /// By relation: the indexes that plans need. One that needs none is not kept outside crepe.
    indexes: Vec<Vec<Mask>>,
    registers: Vec<Value>,
    lenient: bool,
}

impl Draft {
    pub fn relation(&mut self, width: usize) -> usize {
        self.widths.push(width);
        self.widths.len() - 1
    }

    pub fn add(&mut self, head: usize, inputs: Vec<Var>, rule: Rule) {
        self.rules.push((head, inputs, rule));
    }

    pub fn compile(self, evaluator: &Evaluator, reading: Reading) -> Result<Program> {
        let inputs = self.rules.iter().map(|(_, inputs, _)| inputs.len()).max().unwrap_or_default();
        let mut planner = Planner::new(evaluator, inputs);
        if self.locals_lead {
            planner.local_statistics = Statistics::Leading;
        }
        let mut seeds = Vec::new();
        let mut triggers: Vec<Vec<_>> = self.widths.iter().map(|_| Vec::new()).collect();
        for (relation, inputs, Rule { mut head, body, clause }) in self.rules {
            // crepe derives one relation, so where there are several, a row starts with its number.
            if self.widths.len() > 1 {
                head.insert(0, Term::Value(Value::integer(relation as i64)));
            }
            let origin = clause.as_ref().map_or(Origin::TYPED, |&(_, origin)| origin);
            planner.clause = clause;
            let scope: Scope = inputs.into_iter().zip(0..).collect();
            let mut is_seed = true;
            for (position, goal) in body.iter().enumerate() {
                let Goal::Local(trigger, terms) = goal else { continue };
                let (mut others, mut scope) = (body.clone(), scope.clone());
                others.remove(position);
                let pattern = planner.pattern(terms, &mut scope, |_| true);
                let plan = planner.plan(others, scope, &head, reading).map_err(|error| error.at_origin(origin))?;
                triggers[*trigger].push((pattern, plan));
                is_seed = false;
            }
            if is_seed {
                seeds.push(planner.plan(body, scope, &head, reading).map_err(|error| error.at_origin(origin))?);
            }
        }
        let indexes = (0..self.widths.len()).map(|local| planner.local_indexes.remove(&local).unwrap_or_default());
        Ok(Program {
            indexes: indexes.collect(),
            widths: self.widths,
            seeds,
            triggers,
            registers: planner.registers,
            lenient: reading == Reading::Possible,
        })
    }
}

impl Program {
    /// The rows of the first `wanted` relations.
    pub fn run(&self, evaluator: &Evaluator, inputs: &[Value], wanted: usize) -> Result<SmallVec<[Rows; 1]>> {
        self.with_frame(evaluator, inputs, |frame| {
            fixpoint::derive(&Job::new(frame, &self.seeds, &self.triggers, &self.widths), wanted)
        })
    }

    /// The rows of the first relation.
    pub fn rows(&self, evaluator: &Evaluator, inputs: &[Value]) -> Result<Rows> {
        match &self.seeds[..] {
            [plan] if self.triggers.iter().all(Vec::is_empty) && self.widths.len() == 1 => {
                self.with_frame(evaluator, inputs, |frame| frame.rows(plan))
            }
            _ => Ok(self.run(evaluator, inputs, 1)?.remove(0)),
        }
    }

    /// Whether a program without recursion derives anything.
    pub fn holds(&self, evaluator: &Evaluator, inputs: &[Value]) -> Result<bool> {
        self.with_frame(evaluator, inputs, |frame| fixpoint::exists(frame, &self.seeds, 0))
    }

    fn with_frame<T>(&self, evaluator: &Evaluator, inputs: &[Value], job: impl FnOnce(Frame) -> T) -> T {
        let registers: SmallVec<[Cell<Value>; 32]> = self.registers.iter().copied().map(Cell::new).collect();
        registers.iter().zip(inputs).for_each(|(register, &input)| register.set(input));
        let kept = if self.indexes.iter().all(Vec::is_empty) { &[] } else { &self.indexes[..] };
        let locals = kept.iter().zip(&self.widths).map(|(masks, &width)| RefCell::new(Local::new(width, masks)));
        let locals: Vec<RefCell<Local>> = locals.collect();
        job(Frame { evaluator, registers: &registers, locals: &locals, lenient: self.lenient })
    }
}

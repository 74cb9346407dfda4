//! Says in which clause a calculation failed, and for which row.

use std::collections::BTreeSet;

use super::frame::PlanFrame;
use crate::engine::plan::operations::{JoinPlan, Op, Register};
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::Subgoal;
use crate::model::{Binding, Circumstances, Error, Literal, Value};

/// The most work to spend on finding, for an error message, the objects that the plan kept in no register.
const FUEL: u64 = 1_000_000;

impl PlanFrame<'_> {
    /// Adds the clause and the row to an error in the plan's operation `at`.
    #[cold]
    pub fn locate(&self, plan: &JoinPlan, at: usize, error: Error) -> Error {
        match (&plan.ops[at], error.circumstances()) {
            (Op::Compare(..) | Op::CompareBounds(..) | Op::Assign(..), _) => self.describe(plan, at, error),
            // If the error from the called clause names no object, add the caller's row, which may say whose values
            // failed.
            (Op::Scan(_), [.., called]) if called.object().is_none() => self.describe(plan, at, error),
            _ => error,
        }
    }

    /// Adds the clause and the plan's inputs to an error about all its rows, such as a sum that overflows.
    #[cold]
    pub fn locate_before(&self, plan: &JoinPlan, error: Error) -> Error {
        let values = self.values_before(plan, 0);
        cite(plan, values, error)
    }

    fn describe(&self, plan: &JoinPlan, at: usize, error: Error) -> Error {
        let mut values = self.values_before(plan, at);
        let evaluator = self.evaluator;
        let stated = plan.origin.body.iter().filter_map(Subgoal::literal).filter(|literal| {
            matches!(literal, Literal::Atom(atom) if evaluator.catalog.derived(atom.predicate(), Reading::Closed).is_none()
                && atom.vars().any(|var| values.contains_key(&var)))
        });
        let stated: Vec<Literal> = stated.cloned().collect();
        let mut unkept = Literal::outer_vars(&stated);
        unkept.retain(|var| !var.is_anonymous() && !plan.origin.scope.contains_key(var));
        if !unkept.is_empty()
            && let Ok(Some(rows)) =
                evaluator.meter.attempt(FUEL, || evaluator.ask(&stated, &values, &unkept, Reading::Closed))
        {
            values.extend(unkept.into_iter().zip(rows.iter().min().unwrap_or_default().iter().copied()));
        }
        cite(plan, values, error)
    }

    fn values_before(&self, plan: &JoinPlan, at: usize) -> Binding {
        let mut later = BTreeSet::new();
        note_writes(&plan.ops[at..], &mut later);
        let set = plan.origin.scope.iter().filter(|(_, register)| !later.contains(register));
        set.map(|(&var, &register)| (var, self.get(register))).filter(|&(_, value)| value != Value::UNKNOWN).collect()
    }
}

fn cite(plan: &JoinPlan, mut values: Binding, error: Error) -> Error {
    values.retain(|var, _| !var.is_anonymous());
    let (clause, origin) = plan.origin.clause.clone().unzip();
    origin.into_iter().fold(error.within(Circumstances { clause, values }), Error::at_origin)
}

fn note_writes(ops: &[Op], registers: &mut BTreeSet<Register>) {
    for op in ops {
        match op {
            Op::Rest(rest) => note_writes(&rest.ops, registers),
            _ => registers.extend(op.writes()),
        }
    }
}

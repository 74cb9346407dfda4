//! Compiles a set of rules into a program.

use super::catalog::Catalog;
use super::planner::Planner;
use super::statistics::Statistics;
use crate::engine::plan::operations::VarRegisters;
use crate::engine::plan::program::Program;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::model::{Origin, Result, Term, Value, Var};

/// Rules over numbered local relations, ready to be planned.
#[derive(Default)]
pub struct RuleSet {
    /// The number of columns of each local relation.
    pub widths: Vec<usize>,
    /// Each rule, with the relation of its head and the variables that take the program's inputs.
    rules: Vec<(usize, Vec<Var>, FlatRule)>,
    /// Whether local atoms are joined before the other goals of their rule.
    pub locals_lead: bool,
}

impl RuleSet {
    pub fn relation(&mut self, width: usize) -> usize {
        self.widths.push(width);
        self.widths.len() - 1
    }

    pub fn add(&mut self, head: usize, inputs: Vec<Var>, rule: FlatRule) {
        self.rules.push((head, inputs, rule));
    }

    pub fn compile(self, catalog: &Catalog, reading: Reading) -> Result<Program> {
        let inputs = self.rules.iter().map(|(_, inputs, _)| inputs.len()).max().unwrap_or_default();
        let mut planner = Planner::new(catalog, inputs);
        if self.locals_lead {
            planner.local_statistics = Statistics::Leading;
        }
        let mut seeds = Vec::new();
        let mut triggers: Vec<Vec<_>> = self.widths.iter().map(|_| Vec::new()).collect();
        for (relation, inputs, FlatRule { mut head, body, clause }) in self.rules {
            // crepe derives a single relation. To hold several, each row is prefixed with its relation's number.
            if self.widths.len() > 1 {
                head.insert(0, Term::Value(Value::integer(relation as i64)));
            }
            let origin = clause.as_ref().map_or(Origin::TYPED, |&(_, origin)| origin);
            planner.clause = clause;
            let scope: VarRegisters = inputs.into_iter().zip(0..).collect();
            let mut is_seed = true;
            for (position, goal) in body.iter().enumerate() {
                let Subgoal::Local(trigger, terms) = goal else { continue };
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

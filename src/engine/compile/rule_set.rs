//! Compiles a set of rules into a program.

use std::sync::Arc;

use super::catalog::Catalog;
use super::planner::Planner;
use super::statistics::Statistics;
use crate::engine::plan::operations::{Carrier, JoinPlan, Op, VarRegisters};
use crate::engine::plan::program::{Program, RelationPlan};
use crate::engine::rules::mask::Mask;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::{Origin, Result, Var};

/// Rules over numbered local relations, ready to be planned.
#[derive(Default)]
pub struct RuleSet {
    /// The number of columns of each local relation.
    pub widths: Vec<usize>,
    /// Each rule, with the relation of its head and the variables that take the program's inputs.
    rules: Vec<(usize, Vec<Var>, FlatRule)>,
    /// Whether local atoms are joined before the other goals of their rule.
    pub locals_lead: bool,
    /// The rows that the first relations had before the run. Those relations are packed as these tables are.
    pub known: Vec<Arc<DerivedTable>>,
    /// Whether only rows that are not known trigger rules.
    pub skips_known: bool,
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
        planner.known = &self.known;
        if self.locals_lead {
            planner.local_statistics = Statistics::Leading;
        }
        let mut seeds = Vec::new();
        let mut relations = Vec::from_iter(self.widths.iter().map(|&width| RelationPlan::unread(width)));
        for (relation, packed) in relations.iter_mut().zip(self.packed_columns()) {
            relation.packed = packed;
        }
        for (relation, known) in relations.iter_mut().zip(&self.known) {
            (relation.packed, relation.known) = (known.packed, self.skips_known.then(|| known.clone()));
        }
        for (relation, inputs, rule) in self.rules {
            let origin = rule.clause.as_ref().map_or(Origin::TYPED, |&(_, origin)| origin);
            let is_packed = |passage: &Passage| {
                passage.from == relations[passage.relation].packed && passage.to == relations[relation].packed
            };
            let carrying = passages(&rule, &inputs).find(is_packed).map(|passage| passage.goal);
            let FlatRule { head, body, clause } = rule;
            planner.clause = clause;
            let scope: VarRegisters = inputs.into_iter().zip(0..).collect();
            let mut is_seed = true;
            for (position, goal) in body.iter().enumerate() {
                let Subgoal::Local(trigger, terms) = goal else { continue };
                let (mut others, mut scope) = (body.clone(), scope.clone());
                others.remove(position);
                let pattern = planner.pattern(terms, &mut scope, |_| true);
                let plan = planner.plan(others, scope, &head, reading).map_err(|error| error.at_origin(origin))?;
                let carrier = carrying.and_then(|goal| match plan.ops.last() {
                    _ if goal == position => Some(Carrier::Trigger),
                    Some(Op::Scan(scan)) => {
                        scan.pattern.column_of(plan.outputs[relations[relation].packed]).map(|_| Carrier::InnermostLoop)
                    }
                    _ => None,
                });
                relations[*trigger].triggers.push((pattern, JoinPlan { relation, carrier, ..plan }));
                is_seed = false;
            }
            if is_seed {
                let plan = planner.plan(body, scope, &head, reading).map_err(|error| error.at_origin(origin))?;
                seeds.push(JoinPlan { relation, ..plan });
            }
        }
        planner.local_indexes.into_iter().for_each(|(relation, masks)| relations[relation].indexes = masks);
        Ok(Program { relations, seeds, registers: planner.registers, lenient: reading == Reading::Possible })
    }

    /// For each relation, the column through which the most values pass unchanged.
    fn packed_columns(&self) -> impl Iterator<Item = usize> {
        let mut ends = Vec::new();
        for (head, inputs, rule) in &self.rules {
            ends.extend(passages(rule, inputs).flat_map(|it| [(it.relation, it.from), (*head, it.to)]));
        }
        self.widths.iter().enumerate().map(move |(relation, &width)| {
            let uses = |&column: &usize| ends.iter().filter(|&&end| end == (relation, column)).count();
            (0..width.min(Mask::BITS as usize)).max_by_key(uses).unwrap_or_default()
        })
    }
}

/// A variable that goes from a column of a local or known atom to a column of the head, and that nothing else reads.
struct Passage {
    /// The atom's position in the body, and its relation.
    goal: usize,
    relation: usize,
    from: usize,
    to: usize,
}

fn passages<'a>(rule: &'a FlatRule, inputs: &'a [Var]) -> impl Iterator<Item = Passage> + 'a {
    rule.head.iter().enumerate().filter_map(|(to, term)| {
        let (goal, relation, from) = rule.body.iter().enumerate().find_map(|(goal, subgoal)| {
            let (Subgoal::Local(relation, terms) | Subgoal::Known(relation, terms)) = subgoal else { return None };
            Some((goal, *relation, terms.iter().position(|other| other == term)?))
        })?;
        let is_free = term.var().is_some_and(|var| !inputs.contains(&var) && rule.occurrences(var) == 2);
        is_free.then_some(Passage { goal, relation, from, to })
    })
}

//! The decisions and steps that may differ between two states, so that a comparison can leave out the rest.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::lowering::{Bound, rule_body};
use super::reasoner::Reasoner;
use crate::engine::{Difference, Reach};
use crate::model::{Case, CaseKind, Literal, Outcome, Predicate, Result, Rule, Scenario, Term, Value, Verdict};

/// Two states, seen from one scenario.
pub struct TwoStates<'a> {
    sides: &'a [Reasoner; 2],
    scenario: Scenario,
    pub difference: Difference,
}

impl<'a> TwoStates<'a> {
    pub fn between(sides: &'a [Reasoner; 2], scenario: Scenario) -> TwoStates<'a> {
        TwoStates {
            sides,
            scenario,
            difference: Difference::between(sides.each_ref().map(|side| side.evaluator(scenario))),
        }
    }

    /// The objects whose decision may differ.
    pub fn reach_into_outcome(&self, feature: Value) -> Result<Reach> {
        let [before, after] = self.sides.each_ref().map(|side| {
            let concepts = side.concepts_with_rules(feature);
            let plans = Vec::from_iter(concepts.iter().chain([&Value::OBJECT]).map(|&it| side.plan(feature, it)));
            let values = Vec::from_iter(side.knowledge.teachings.lists(feature).iter().map(|list| &list.values));
            let specific = Vec::from_iter(concepts.iter().map(|&it| side.knowledge.ontology().with_ancestors([it])));
            (concepts, plans, side.listing_subjects(feature), values, specific)
        });
        if before != after {
            return Ok(Reach::Everything);
        }
        let (concepts, plans, listing, ..) = after;
        let (mut reach, subject) = (Reach::NOTHING, Some(Term::Var(Outcome::subject())));
        for predicate in listing.into_iter().chain(concepts.into_iter().map(Predicate::concept)) {
            reach.add(self.difference.of_predicate(predicate)?);
        }
        for test in plans.iter().flat_map(|plan| plan.tests()) {
            reach.add(self.difference.of_body(subject, &test.body)?);
        }
        let outcome = self.sides[1].knowledge.outcome(feature);
        for rule in self.sides[1].knowledge.rules_giving(outcome) {
            reach.add(self.reach_into_rule(rule)?);
        }
        // What a rejection leaves depends on the values that any object has.
        let have_values_changed = self.difference.of_predicate(Predicate::feature(feature))? != Reach::NOTHING;
        reach.add(
            self.reach_into_verdicts(outcome.task, |case| have_values_changed && case.verdict == Verdict::Rejected)?,
        );
        Ok(reach)
    }

    /// The first arguments of the tasks whose own steps may differ, apart from any that decide an outcome.
    pub fn reach_into_steps(&self, task: Predicate) -> Result<Reach> {
        let [before, after] = self.sides.each_ref().map(|side| side.rules_beside_outcome(task));
        if before != after {
            return Ok(Reach::Everything);
        }
        let mut reach = self.reach_into_verdicts(task.name, |_| false)?;
        after.into_iter().try_for_each(|rule| self.reach_into_rule(rule).map(|own| reach.add(own)))?;
        Ok(reach)
    }

    /// Covers both what the rule gives, and whether the cases that it observed are stale.
    fn reach_into_rule(&self, rule: &Rule) -> Result<Reach> {
        let observed = rule.except_when.iter().map(|condition| Literal::Not(condition.relations.clone()));
        let observed = Vec::from_iter(rule.main.relations.iter().cloned().chain(observed));
        let mut reach = Reach::NOTHING;
        for body in [Bound::Lower, Bound::Upper].into_iter().filter_map(|it| rule_body(rule, it)).chain([observed]) {
            reach.add(self.difference.of_body(rule.step.task.terms.first().copied(), &body)?);
        }
        Ok(reach)
    }

    /// The first arguments of the tasks with a verdict that only one side has, whose grounds may have changed, or that
    /// `is_affected`.
    fn reach_into_verdicts(&self, task: Value, is_affected: impl Fn(&Case) -> bool) -> Result<Reach> {
        let mut objects = BTreeSet::new();
        for (side, other) in [(0, 1), (1, 0)].map(|(side, other)| (&self.sides[side], &self.sides[other])) {
            let in_force = |case: &&Arc<Case>| self.scenario.layers().any(|layer| layer == case.scenario);
            let verdicts = side.knowledge.teachings.cases_named(task).filter(|case| case.kind == CaseKind::Judged);
            for case in verdicts.filter(in_force) {
                let mut differs =
                    is_affected(case) || other.knowledge.teachings.case(case.scenario, &case.step) != Some(case);
                for ground in &case.grounds {
                    differs = differs || self.difference.may_change(&ground.pattern)?;
                }
                match case.step.task.values.first().filter(|_| differs) {
                    Some(&object) => objects.extend([object]),
                    None if differs => return Ok(Reach::Everything),
                    None => {}
                }
            }
        }
        Ok(Reach::of(objects))
    }
}

//! The decisions, steps and cases that may differ between two states, so that a comparison can leave out the rest.

use std::cell::OnceCell;
use std::sync::Arc;

use super::lowering::{Bound, rule_body, test_literal};
use super::reasoner::Reasoner;
use crate::engine::{Difference, Reach};
use crate::model::{
    Case, CaseKind, Check, Condition, Ground, Literal, Outcome, Predicate, Result, Rule, Scenario, Term, Value, Verdict,
};

/// Two states, seen from one scenario.
pub struct TwoStates<'a> {
    sides: [&'a Reasoner; 2],
    scenario: Scenario,
    pub difference: Difference,
    with_other_grounds: OnceCell<Vec<&'a Arc<Case>>>,
}

impl<'a> TwoStates<'a> {
    pub fn between(sides: [&'a Reasoner; 2], scenario: Scenario) -> TwoStates<'a> {
        let difference = Difference::between(sides.map(|side| side.evaluator(scenario)));
        TwoStates { sides, scenario, difference, with_other_grounds: OnceCell::new() }
    }

    /// The objects whose decision may differ.
    pub fn reach_into_outcome(&self, feature: Value) -> Result<Reach> {
        let [before, after] = self.sides.map(|side| {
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
        let (mut reach, subject) = (Reach::NOTHING, [Term::Var(Outcome::subject())]);
        for predicate in listing.into_iter().chain(concepts.into_iter().map(Predicate::concept)) {
            reach.add(self.difference.of_predicate(predicate)?);
        }
        for test in plans.iter().flat_map(|plan| plan.tests()) {
            reach.add(self.difference.of_body(&subject, &test.body)?);
        }
        let outcome = self.sides[1].knowledge.outcome(feature);
        for rule in self.sides[1].knowledge.rules_giving(outcome) {
            reach.add(self.reach_into_rule(rule, 0)?);
        }
        // What a rejection leaves depends on the values that any object has.
        let have_values_changed = self.difference.of_predicate(Predicate::feature(feature))? != Reach::NOTHING;
        let verdicts =
            self.sides[1].knowledge.teachings.cases.starting(outcome.task, &[]).take_while(|_| have_values_changed);
        reach.add(self.reach_of(outcome.task, verdicts.filter(|case| case.verdict == Verdict::Rejected)));
        reach.add(self.reach_into_verdicts(outcome.task)?);
        Ok(reach)
    }

    /// The first arguments of the tasks whose own steps may differ, apart from any that decide an outcome.
    pub fn reach_into_steps(&self, task: Predicate) -> Result<Reach> {
        let [before, after] = self.sides.map(|side| side.rules_beside_outcome(task));
        if before != after {
            return Ok(Reach::Everything);
        }
        let mut reach = self.reach_into_verdicts(task.name)?;
        after.into_iter().try_for_each(|rule| self.reach_into_rule(rule, 0).map(|own| reach.add(own)))?;
        Ok(reach)
    }

    /// The scenario's own cases whose grounds or rules may see something else in the later state, with repeats.
    pub fn cases_that_may_turn_stale(&self) -> Result<Vec<&'a Arc<Case>>> {
        let [before, after] = self.sides.map(|side| &side.knowledge);
        let (cases, mut found) = (&after.teachings.cases, self.cases_with_other_grounds()?.to_vec());
        for rule in after.rules_where(|rule| cases.starting(rule.step.task.name, &[]).next().is_some()) {
            let (task, is_new) = (&rule.step.task, before.rule(rule.name) != Some(rule));
            // The first of the task's arguments that narrows the cases down.
            let mut reaches =
                (0..task.terms.len().max(1)).filter(|_| !is_new).map(|nth| Ok((nth, self.reach_into_rule(rule, nth)?)));
            let narrowed =
                reaches.find(|found: &Result<_>| !matches!(found, Ok((_, Reach::Everything)))).transpose()?;
            let (nth, reach) = narrowed.unwrap_or((0, Reach::Everything));
            // A rejection also bears on the rules that it leaves out.
            let is_own = |case: &&Arc<Case>| case.verdict == Verdict::Rejected || case.under(rule.name).is_some();
            match reach.objects().filter(|objects| nth == 0 || objects.is_empty()) {
                Some(objects) => {
                    found.extend(objects.iter().flat_map(|&it| cases.starting(task.name, &[it])).filter(is_own))
                }
                None => found.extend(
                    cases
                        .starting(task.name, &[])
                        .filter(is_own)
                        .filter(|case| case.step.task.values.get(nth).is_none_or(|&object| reach.includes(object))),
                ),
            }
        }
        found.retain(|case| case.scenario == self.scenario);
        Ok(found)
    }

    /// The values of the task's `nth` argument for which the rule may give other steps, or the cases that it observed
    /// may be stale.
    fn reach_into_rule(&self, rule: &Rule, nth: usize) -> Result<Reach> {
        let seen_by = |condition: &Condition| {
            let tests = condition.bounds.iter().flat_map(|bounds| bounds.tests());
            let concepts = tests.filter(|test| matches!(test.check, Check::Is(_))).map(test_literal);
            Vec::from_iter(condition.relations.iter().cloned().chain(concepts))
        };
        let observed = [seen_by(&rule.main), rule.except_when.iter().map(seen_by).map(Literal::Not).collect()].concat();
        let subject = rule.step.task.terms.get(nth).copied();
        let given =
            Vec::from_iter(subject.into_iter().flat_map(|it| [it].into_iter().chain(rule.step.vars().map(Term::Var))));
        let mut reach = Reach::NOTHING;
        for body in [Bound::Lower, Bound::Upper].into_iter().filter_map(|it| rule_body(rule, it)).chain([observed]) {
            reach.add(self.difference.of_body(&given, &body)?);
        }
        Ok(reach)
    }

    /// The first arguments of the tasks with a verdict that only one side has, or whose grounds may have changed.
    fn reach_into_verdicts(&self, task: Value) -> Result<Reach> {
        let [before, after] = self.sides.map(|side| &side.knowledge.teachings.cases);
        Ok(self.reach_of(task, before.difference(after).chain(self.cases_with_other_grounds()?.iter().copied())))
    }

    /// The first arguments of those cases that are verdicts on the task, and in force.
    fn reach_of(&self, task: Value, cases: impl Iterator<Item = &'a Arc<Case>>) -> Reach {
        let in_force = |case: &&Arc<Case>| self.scenario.layers().any(|layer| layer == case.scenario);
        let verdicts =
            cases.filter(|case| case.kind == CaseKind::Judged && case.step.task.name == task).filter(in_force);
        let objects: Option<Vec<Value>> = verdicts.map(|case| case.step.task.values.first().copied()).collect();
        objects.map_or(Reach::Everything, Reach::of)
    }

    /// The later state's cases whose grounds may differ, with repeats.
    fn cases_with_other_grounds(&self) -> Result<&[&'a Arc<Case>]> {
        if let Some(found) = self.with_other_grounds.get() {
            return Ok(found);
        }
        let (cases, mut reach) = (&self.sides[1].knowledge.teachings.cases, Reach::NOTHING);
        cases.grounded().try_for_each(|predicate| self.difference.of_predicate(predicate).map(|own| reach.add(own)))?;
        let candidates = match reach.objects() {
            Some(objects) if objects.is_empty() => Vec::new(),
            Some(objects) => {
                objects.iter().copied().map(Some).chain([None]).flat_map(|it| cases.grounded_on(it)).collect()
            }
            None => cases.iter().collect(),
        };
        let mut found = Vec::new();
        for case in candidates {
            let differs = |differs, ground: &Ground| -> Result<bool> {
                Ok(differs || self.difference.may_change(&ground.pattern)?)
            };
            found.extend(case.grounds.iter().try_fold(false, differs).map(|differs| differs.then_some(case))?);
        }
        Ok(self.with_other_grounds.get_or_init(|| found))
    }
}

//! The decision for an object: a verdict, or else a stated outcome, or else what the plan gives.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evaluation::Evaluation;
use super::{Basis, Decision, Plan, Truth, given};
use crate::engine;
use crate::model::{Atom, Case, Confidence, Literal, Outcome, Predicate, Result, Scenario, Term, Value, Verdict};
use crate::reduce::Reasoner;

/// The combined effect of the verdicts on one object.
#[derive(Clone, Debug, Default)]
pub struct VerdictEffect {
    /// The value that was accepted, or else the only one that was not rejected, with the verdict that settled it.
    pub judged: Option<(Value, Arc<Case>)>,
    /// The values that were rejected, sorted.
    pub rejected: Vec<Value>,
    /// The verdicts whose facts have not changed since they were given.
    pub fresh: Vec<Arc<Case>>,
    /// Whether some verdict was given on facts that have since changed. The rules' decision is then plausible at best.
    pub has_stale: bool,
}

impl Reasoner {
    /// Decides each object, and returns the decisions in the same order. `among` is a concept that all the objects are
    /// known to have.
    pub fn decide(
        &self,
        scenario: Scenario,
        feature: Value,
        objects: &[Value],
        among: Option<Value>,
    ) -> Result<Vec<Decision>> {
        let only = if let [only] = *objects { Some(only) } else { None };
        let same = self.knowledge.database.same_objects(scenario);
        let usual = |(object, value)| (same.usual_name(object), value);
        let stated: FxHashMap<Value, Value> = match only {
            Some(object) => {
                self.stated_value(scenario, feature, object).map(|it| usual((object, it))).into_iter().collect()
            }
            None => self.stated_values(scenario, feature).map(usual).collect(),
        };
        self.by_plan(scenario, feature, objects, among, |plan, objects| {
            let (evaluation, standings) =
                (Evaluation::new(self, scenario, plan, objects, among)?, self.standings(scenario, plan, only)?);
            let (none, doubtful) =
                (VerdictEffect::default(), self.doubtful_memberships(scenario, feature, objects, among)?);
            let decide = |(position, object): (usize, &Value)| {
                let standing = standings.get(object).unwrap_or(&none);
                let mut decision = evaluation.decide(position, &standing.rejected)?;
                for (test, _) in
                    doubtful.iter().filter(|(_, truth)| truth.is_possible(position) && !truth.is_certain(position))
                {
                    (decision.leaning, decision.confidence) =
                        (decision.value.take().or(decision.leaning), Confidence::Unknown);
                    decision.needs.extend(engine::needs(&self.evaluator(scenario), test, &given(*object))?);
                }
                if standing.has_stale {
                    decision.confidence = decision.confidence.min(Confidence::Plausible);
                }
                let stated = stated.get(&same.usual_name(*object)).filter(|value| !standing.rejected.contains(value));
                let (value, basis) = match (&standing.judged, stated) {
                    (Some((value, case)), _) => (Some(*value), Basis::Verdict(case.clone())),
                    (None, Some(&value)) => (Some(value), Basis::Stated),
                    (None, None) => return Ok(decision),
                };
                let by_rules = evaluation.decide(position, &[])?;
                let row = by_rules.row.filter(|_| by_rules.value == value);
                Ok(Decision { value, confidence: Confidence::Judged, basis, row, ..Decision::without_value(*object) })
            };
            objects.iter().enumerate().map(decide).collect()
        })
    }

    /// Tests the objects for each concept that has its own rules and whose membership can be unknown. If a blank cell
    /// leaves an object's concept unknown, it is also unknown which rules apply to it.
    fn doubtful_memberships(
        &self,
        scenario: Scenario,
        feature: Value,
        objects: &[Value],
        among: Option<Value>,
    ) -> Result<Vec<(Vec<Literal>, Truth)>> {
        let known = self
            .concepts_with_rules(feature)
            .into_iter()
            .filter(|&concept| Some(concept) != among && self.knowledge.ontology().knows(Predicate::concept(concept)));
        let mut tests = Vec::from_iter(
            known.map(|concept| vec![Literal::Atom(Atom::new(concept, [Term::Var(Outcome::subject())]))]),
        );
        tests.retain(|test| self.evaluator(scenario).may_be_unknown(test));
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let truths = self.truths(scenario, &Vec::from_iter(tests.iter().map(Vec::as_slice)), objects, among)?;
        Ok(tests.into_iter().zip(truths).collect())
    }

    pub fn decide_one(&self, scenario: Scenario, feature: Value, object: Value) -> Result<Decision> {
        Ok(self.decide(scenario, feature, &[object], None)?.pop().unwrap_or_else(|| Decision::without_value(object)))
    }

    /// Decides each object by clauses and rules alone, ignoring verdicts and stated outcomes.
    pub fn apply_rules(&self, scenario: Scenario, feature: Value, objects: &[Value]) -> Result<Vec<Decision>> {
        let among = Vec::from_iter(self.subject_concepts(feature));
        self.by_plan(scenario, feature, objects, None, |plan, objects| {
            let among = plan.list.filter(|concept| among.contains(concept));
            self.apply_plan(scenario, plan, objects, among)
        })
    }

    /// Groups the objects by plan and calls `run` on each group. Returns the decisions in the order of `objects`.
    fn by_plan(
        &self,
        scenario: Scenario,
        feature: Value,
        objects: &[Value],
        among: Option<Value>,
        run: impl Fn(&Plan, &[Value]) -> Result<Vec<Decision>>,
    ) -> Result<Vec<Decision>> {
        let groups = self.plans_for(scenario, feature, objects, among)?;
        if let [(plan, _)] = &groups[..] {
            return run(plan, objects);
        }
        let mut placed = Vec::with_capacity(objects.len());
        for (plan, positions) in groups {
            let decisions = run(&plan, &Vec::from_iter(positions.iter().map(|&position| objects[position])))?;
            placed.extend(positions.into_iter().zip(decisions));
        }
        placed.sort_unstable_by_key(|&(position, _)| position);
        Ok(placed.into_iter().map(|(_, decision)| decision).collect())
    }

    /// The standing of each object that has a verdict, or just of `only`. An acceptance in this scenario overrides a
    /// shared one.
    pub fn standings(
        &self,
        scenario: Scenario,
        plan: &Plan,
        only: Option<Value>,
    ) -> Result<BTreeMap<Value, VerdictEffect>> {
        let same = self.knowledge.database.same_objects(scenario);
        let object_of = |case: &Arc<Case>| same.usual_name(case.step.task.values[0]);
        let mut verdicts = self.verdicts(scenario, plan.outcome, only);
        verdicts.sort_by_key(object_of);
        let has_rejections = verdicts.iter().any(|case| case.verdict == Verdict::Rejected);
        let is_closed = has_rejections && plan.rows.iter().all(|row| row.constant().is_some());
        let values = if is_closed { self.known_values(scenario, plan) } else { BTreeSet::new() };
        let value_of = |case: &Arc<Case>| case.step.then[0].values[1];

        let mut standings = BTreeMap::new();
        for cases in verdicts.chunk_by(|one, other| object_of(one) == object_of(other)) {
            self.budget.check()?;
            let mut standing = VerdictEffect::default();
            for case in cases {
                if self.is_stale(case, scenario)? {
                    standing.has_stale = true
                } else {
                    standing.fresh.push(case.clone())
                }
            }
            let with = |verdict| standing.fresh.iter().filter(move |case| case.verdict == verdict);
            let rejected = Vec::from_iter(with(Verdict::Rejected).map(value_of));
            let accepted = with(Verdict::Accepted).max_by_key(|case| (case.scenario == scenario, case.stamp.seconds));
            let last_rejection = with(Verdict::Rejected).filter(|case| values.contains(&value_of(case)));
            let last_rejection = last_rejection.max_by_key(|case| case.stamp.seconds);
            let judged = match (accepted, &Vec::from_iter(values.iter().filter(|value| !rejected.contains(value)))[..])
            {
                (Some(case), _) => Some((value_of(case), case.clone())),
                (None, [left]) => last_rejection.map(|case| (**left, case.clone())),
                (None, _) => None,
            };
            let standing = VerdictEffect { judged, rejected, ..standing };
            standings.extend(same.names(&object_of(&cases[0])).iter().map(|&name| (name, standing.clone())));
        }
        Ok(standings)
    }

    /// The outcome's known values: the constants that the plan's rows give, and the values of past decisions.
    pub fn known_values(&self, scenario: Scenario, plan: &Plan) -> BTreeSet<Value> {
        let feature = plan.outcome.feature;
        let mut values = BTreeSet::from_iter(plan.rows.iter().filter_map(|row| row.constant()));
        match self.knowledge.teachings.lists(feature).iter().find(|list| Some(list.concept) == plan.list) {
            Some(list) => values.extend(&list.values),
            None if self.knowledge.teachings.lists(feature).is_empty() => {
                values.extend(self.stated_values(scenario, feature).map(|(_, value)| value));
            }
            None => {}
        }
        values
    }
}

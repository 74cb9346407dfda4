//! Whether the facts that a case was judged on still hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Bound, Reasoner, rule_body};
use crate::engine::Reading;
use crate::model::{
    Binding, Case, CaseKind, Check, Ground, Objects, Observation, Predicate, RecordedBinding, RecordedValue, Result,
    Rule, Scenario, Value, Var, Verdict,
};

/// What a rule can see of one binding: each variable's value, and the concept tests that each variable passes.
type ReadValues = (Vec<(Var, Value)>, Vec<(Var, Value)>);

impl Reasoner {
    /// Whether, as seen from `scenario`, a fact that `case` was judged on has changed.
    pub fn is_stale(&self, case: &Case, scenario: Scenario) -> Result<bool> {
        for Ground { pattern, facts } in &case.grounds {
            let values = Vec::from_iter(pattern.terms.iter().map(|term| term.value(&Binding::new())));
            let now = self.evaluator(scenario).lookup(pattern.predicate(), &values)?;
            let then = FxHashSet::from_iter(facts.iter().map(|fact| &fact.values[..]));
            if now.len() != then.len() || now.iter().any(|row| !then.contains(row)) {
                return Ok(true);
            }
        }
        for (bindings, rule) in self.observations_in_force(case) {
            if self.has_changed(case, bindings, rule, scenario)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The bindings that can make the case stale, each with their rule. A verdict's observations under a learned list's
    /// rules are left out, because they are made again whenever the list changes.
    pub(super) fn observations_in_force<'c>(
        &'c self,
        case: &'c Case,
    ) -> impl Iterator<Item = (&'c [RecordedBinding], &'c Arc<Rule>)> {
        let binds = |observation: &&Observation| {
            case.kind == CaseKind::PastDecision || self.knowledge.teachings.list_with(observation.rule).is_none()
        };
        let recorded = case.observations.iter().filter(binds);
        let recorded = recorded.filter_map(|one| Some((&one.bindings[..], self.knowledge.rule(one.rule)?)));
        // A verdict on a decision has its grounds instead, which also serve under a published version's rules.
        let is_decision = self.outcome_of_task(case.step.task.predicate()).is_some();
        let left_out = if is_decision { Vec::new() } else { self.rules_without_binding(case) };
        recorded.chain(left_out.into_iter().map(|rule| (&[][..], rule)))
    }

    /// A rejection leaves out the rules that had no binding for its step, or it would have to change with every new rule.
    pub fn rules_without_binding(&self, case: &Case) -> Vec<&Arc<Rule>> {
        let is_left_out = |rule: &Rule| case.under(rule.name).is_none() && rule.step.unify(&case.step).is_some();
        if case.verdict == Verdict::Rejected { self.knowledge.rules_where(is_left_out) } else { Vec::new() }
    }

    fn has_changed(&self, case: &Case, then: &[RecordedBinding], rule: &Rule, scenario: Scenario) -> Result<bool> {
        let now = self.observe(scenario, rule, &case.step)?;
        let views =
            |bindings: &[RecordedBinding]| BTreeSet::from_iter(bindings.iter().map(|one| self.views(rule, one)));
        let (old_views, new_views) = (views(then), views(&now));
        let accepted = case.verdict == Verdict::Accepted;
        // An accepted case stays fresh while its own binding holds. A rejected case was judged on all its bindings, so
        // any difference counts.
        if old_views == new_views || accepted && !old_views.is_empty() && old_views.is_subset(&new_views) {
            return Ok(false);
        }
        if then.iter().all(|recorded| recorded.waiting.is_empty()) || self.has_lost_values(rule, then, scenario)? {
            return Ok(true);
        }
        // The only change is that a missing value has arrived. That makes the case stale only if it contradicts the
        // verdict.
        let proposed = match (rule_body(rule, Bound::Upper), rule.step.unify(&case.step)) {
            (Some(body), Some(given)) => self.evaluator(scenario).holds(&body, &given, Reading::Possible)?,
            _ => false,
        };
        Ok(proposed != accepted)
    }

    /// Whether a fact that held when the case was judged has gone, or an object now fares differently in the rule's
    /// concept tests.
    fn has_lost_values(&self, rule: &Rule, then: &[RecordedBinding], scenario: Scenario) -> Result<bool> {
        for recorded in then {
            let awaited = |used: Predicate| recorded.waiting.iter().any(|need| need.feature == used.name);
            for fact in rule.facts_seen(recorded) {
                // Skip a derived fact that may itself have depended on one of the missing values.
                if self
                    .knowledge
                    .database
                    .dependencies(fact.predicate())
                    .any(|used| used != fact.predicate() && awaited(used))
                {
                    continue;
                }
                let pattern = Vec::from_iter(fact.values.iter().copied().map(Some));
                if self.evaluator(scenario).lookup(fact.predicate(), &pattern)?.is_empty() {
                    return Ok(true);
                }
            }
            let seen_now = |(&var, seen): (&Var, &RecordedValue)| Ok((var, self.seen(scenario, seen.value)?));
            let objects = recorded.objects.iter().map(seen_now).collect::<Result<Objects>>()?;
            if self.view(rule, &objects) != self.view(rule, &recorded.objects) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is compared to detect a change: what the main condition sees, whether all its values were known, and what
    /// each except-when condition sees.
    fn views(&self, rule: &Rule, recorded: &RecordedBinding) -> (ReadValues, bool, BTreeSet<(u32, ReadValues)>) {
        let excepts = recorded.excepts.iter().map(|except| (except.condition, self.view(rule, &except.objects)));
        (self.view(rule, &recorded.objects), recorded.waiting.is_empty(), excepts.collect())
    }

    fn view(&self, rule: &Rule, objects: &Objects) -> ReadValues {
        let bounds = rule.conditions().filter_map(|condition| condition.bounds.as_ref());
        let passed = bounds.flat_map(|bounds| bounds.tests()).filter_map(|test| {
            let Check::Is(concept) = test.check else { return None };
            let concepts = objects.get(&test.var)?.concepts.iter().copied();
            self.knowledge.ontology().with_ancestors(concepts).contains(&concept).then_some((test.var, concept))
        });
        (objects.iter().map(|(&var, seen)| (var, seen.value)).collect(), passed.collect())
    }
}

//! Whether the facts that a case was judged on still hold.

use std::collections::BTreeSet;

use super::{Bound, Reasoner, rule_body};
use crate::engine::Reading;
use crate::model::{Case, Check, Objects, Observation, Result, Rule, Scenario, Sighting, Value, Var, Verdict};

/// What a rule reads of some objects: their values, and which of its concept tests they pass.
type View = (Vec<(Var, Value)>, Vec<(Var, Value)>);

impl Reasoner {
    /// Whether, as seen from `scenario`, a fact that a rule reads has changed since `case` was judged.
    pub fn is_stale(&self, case: &Case, scenario: Scenario) -> Result<bool> {
        for fact in &case.grounds {
            let pattern = Vec::from_iter(fact.values.iter().copied().map(Some));
            if self.evaluator(scenario).lookup(fact.predicate(), &pattern)?.is_empty() {
                return Ok(true);
            }
        }
        for observation in &case.observations {
            if let Some(rule) = self.knowledge.rule(observation.rule)
                && self.has_changed(case, observation, rule, scenario)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_changed(&self, case: &Case, observation: &Observation, rule: &Rule, scenario: Scenario) -> Result<bool> {
        let views = |sightings: &[Sighting]| BTreeSet::from_iter(sightings.iter().map(|one| self.views(rule, one)));
        let (then, now) = (views(&observation.sightings), views(&self.observe(scenario, rule, &case.step)?));
        let accepted = case.verdict == Verdict::Accepted;
        // An accepted case needs only its own binding; a rejected one was judged on all of them.
        if then == now || accepted && !then.is_empty() && then.is_subset(&now) {
            return Ok(false);
        }
        if observation.sightings.iter().all(|sighting| sighting.waiting.is_empty()) {
            return Ok(true);
        }
        // A value that was waited for has come. It calls for review only if it contradicts the verdict.
        let proposed = match (rule_body(rule, Bound::Upper), rule.step.unify(&case.step)) {
            (Some(body), Some(given)) => self.evaluator(scenario).holds(&body, &given, Reading::Possible)?,
            _ => false,
        };
        Ok(proposed != accepted)
    }

    /// The main condition's view, whether a value is missing, and the except-when conditions' views.
    fn views(&self, rule: &Rule, sighting: &Sighting) -> (View, bool, BTreeSet<(u32, View)>) {
        let excepts = sighting.excepts.iter().map(|except| (except.condition, self.view(rule, &except.objects)));
        (self.view(rule, &sighting.objects), sighting.waiting.is_empty(), excepts.collect())
    }

    fn view(&self, rule: &Rule, objects: &Objects) -> View {
        let bounds = rule.conditions().filter_map(|condition| condition.bounds.as_ref());
        let passed = bounds.flat_map(|bounds| bounds.tests()).filter_map(|test| {
            let Check::Is(concept) = test.check else { return None };
            let concepts = objects.get(&test.var)?.concepts.iter().copied();
            self.knowledge.ontology().with_ancestors(concepts).contains(&concept).then_some((test.var, concept))
        });
        (objects.iter().map(|(&var, seen)| (var, seen.value)).collect(), passed.collect())
    }
}

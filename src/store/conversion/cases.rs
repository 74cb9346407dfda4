//! Converts the cases of learned rules.

use super::OldState;
use super::lists::Lists;
use crate::model::{Case, CaseKind, Declaration, Fact, Ground, RecordedBinding, Rule};

pub(super) fn convert(old: &Case, state: &OldState, lists: &Lists) -> Case {
    let mut case = old.clone();
    let outcome_of = |rule| lists.outcome_of.get(&rule).copied();
    if case.kind == CaseKind::Judged {
        // Observations under a learned rule no longer make a verdict stale, so copy their facts into its grounds.
        for observation in old.observations.iter().filter(|observation| outcome_of(observation.rule).is_some()) {
            let Some(rule) = state.teachings.rule(observation.rule) else { continue };
            let facts = observation.bindings.iter().flat_map(|recorded| certain_facts(rule, recorded, state));
            for ground in facts.map(Ground::of) {
                if !case.grounds.contains(&ground) {
                    case.grounds.push(ground);
                }
            }
        }
        case.observations.retain(|one| outcome_of(one.rule).is_none() || !one.bindings.is_empty());
    }
    // Two outcomes could share their step names. The case moves to the outcome of the rule that observed it.
    let outcome = case.observations.iter().find_map(|observation| outcome_of(observation.rule));
    if let (Some(outcome), [result]) = (outcome, &mut case.step.then[..]) {
        (case.step.task.name, result.name) = (outcome.task, outcome.solution);
        case.observations.retain(|observation| outcome_of(observation.rule).is_none_or(|own| own == outcome));
    }
    case
}

/// The facts that certainly held for the recorded binding. If a value was missing, derived facts are left out, as they
/// may have been only possible.
fn certain_facts(rule: &Rule, recorded: &RecordedBinding, state: &OldState) -> Vec<Fact> {
    let is_derived = |fact: &Fact| state.ontology.about(fact.name).any(|one| matches!(one, Declaration::Clause(_)));
    let mut facts = rule.facts_seen(recorded);
    facts.retain(|fact| recorded.waiting.is_empty() || !is_derived(fact));
    facts
}

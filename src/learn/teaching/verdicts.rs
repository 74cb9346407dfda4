//! Verdicts: accepting and rejecting steps, and taking that back.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::correction::correct;
use crate::engine::Reading;
use crate::learn::rule_lists::{define_outcome, file_cases, keep_refinements};
use crate::learn::version_space::{
    CaseEvaluator, Draft, Sign, exceptions, growth, keep_explanations, solve_explanation,
};
use crate::model::{
    Binding, Case, CaseKind, Change, Direction, Field, Literal, Observation, Outcome, Record, RecordedBinding, Result,
    Rule, Scenario, Stamp, Step, Value, Verdict, error, nearest,
};
use crate::reduce::RowSource;

/// What a verdict did.
pub struct Judged {
    pub earlier: Option<Arc<Case>>,
    /// Whether the same verdict was already recorded, on the same facts.
    pub unchanged: bool,
    /// The rules that the verdict bears on.
    pub rules: Vec<Value>,
    /// Earlier acceptances of other values for the same object, withdrawn because an object has only one outcome.
    pub withdrawn: Vec<Arc<Case>>,
}

/// Accepts a step. Of its bindings, it records the one that `because` names, or else the one that widens the bounds
/// least.
pub fn accept(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    because: &[Literal],
    stamp: &Stamp,
) -> Result<Judged> {
    let rules = rules_for(draft, step);
    if prepare_verdict(draft, step, stamp)? {
        // If a clause or a learned rule already gives the value, the step must not widen a taught rule.
        let is_given = matches!(giver_of(draft, scenario, step)?, Some(RowSource::Clause(_) | RowSource::Listed(_)));
        if rules.is_empty() || because.is_empty() && (is_given || is_beyond_rules(draft, scenario, step, &rules)?) {
            check_value(draft, scenario, step)?;
            return record(draft, case_of(draft, scenario, step, Verdict::Accepted, stamp, Vec::new())?, Vec::new());
        }
    }
    let earlier =
        draft.knowledge().teachings.cases.get(scenario, step).filter(|case| case.verdict == Verdict::Accepted).cloned();
    let mut choices = Vec::new();
    for rule in &rules {
        choices
            .extend(draft.reasoner().observe(scenario, rule, step)?.into_iter().map(|recorded| (rule.name, recorded)));
    }
    if !because.is_empty() {
        choices = named_by(draft, scenario, because, choices)?;
    }
    if choices.len() > 1 {
        draft.settle()?;
    }
    let rules = rules_for(draft, step);
    let case_evaluator = CaseEvaluator::new(draft.ontology());
    let choices = choices
        .into_iter()
        .filter_map(|(name, recorded)| Some((rules.iter().find(|rule| rule.name == name)?, recorded)));
    let is_new = |rule: &Rule, recorded: &RecordedBinding| {
        let before = earlier.as_ref().and_then(|case| case.under(rule.name)?.bindings.first());
        before.is_none_or(|before| before.binding() != recorded.binding())
    };
    let (rule, recorded) = match choices
        .min_by_key(|(rule, recorded)| (growth(&case_evaluator, rule, recorded), is_new(rule, recorded)))
    {
        Some((rule, recorded)) => (rule, Some(recorded)),
        None => match rules.iter().min_by_key(|rule| rule.is_written()) {
            Some(nearest) => (nearest, None),
            None => return Err(error!(no_rule_for_step)),
        },
    };
    record_acceptance(draft, scenario, step, rule, recorded, stamp)
}

/// Returns whether the step is a decision. If so, it also defines the outcome and prepares its list for a new case.
pub fn prepare_verdict(draft: &mut Draft, step: &Step, stamp: &Stamp) -> Result<bool> {
    let Some((outcome, ..)) = draft.knowledge().decision_in(step) else { return Ok(false) };
    define_outcome(draft, outcome.feature)?;
    keep_refinements(draft, stamp)?;
    Ok(true)
}

/// Whether the step is a decision that none of `rules` has a binding for, while a clause or learned list also decides
/// its outcome. Accepting it then does not make it an exception of `rules`.
fn is_beyond_rules(draft: &Draft, scenario: Scenario, step: &Step, rules: &[Arc<Rule>]) -> Result<bool> {
    let Some((Outcome { feature, .. }, ..)) = draft.knowledge().decision_in(step) else { return Ok(false) };
    for rule in rules {
        if !draft.reasoner().observe(scenario, rule, step)?.is_empty() {
            return Ok(false);
        }
    }
    Ok(!draft.knowledge().teachings.lists(feature).is_empty() || !draft.ontology().clauses_for(feature).is_empty())
}

/// The clause or rule that gives the step, if that is a decision.
fn giver_of(draft: &Draft, scenario: Scenario, step: &Step) -> Result<Option<RowSource>> {
    let Some((outcome, object, value)) = draft.knowledge().decision_in(step) else { return Ok(None) };
    let decision = draft.reasoner().apply_rules(scenario, outcome.feature, &[object])?.pop();
    Ok(decision.filter(|decision| decision.value == Some(value)).and_then(|decision| decision.source()))
}

/// Refuses a value that the outcome is not known to have. A learned list has seen every value in past decisions.
/// Clauses may leave some values to the expert, so with clauses alone only a likely typo is refused.
fn check_value(draft: &Draft, scenario: Scenario, step: &Step) -> Result<()> {
    let Some((outcome, object, value)) = draft.knowledge().decision_in(step) else { return Ok(()) };
    for (plan, _) in draft.reasoner().plans_for(scenario, outcome.feature, &[object], None)? {
        let known = draft.reasoner().known_values(scenario, &plan);
        let is_slip =
            || !value.is_ordered() && !nearest(&value.to_string(), known.iter().map(Value::to_string)).is_empty();
        let is_open = plan.rows.iter().any(|row| row.constant().is_none());
        if !known.contains(&value) && !is_open && (plan.list.is_some() || is_slip()) {
            return Err(error!(
                outcome_never_seen,
                feature = outcome.feature,
                value,
                known = Field::list(known.iter().copied())
            )
            .blaming(value));
        }
    }
    Ok(())
}

/// Takes back a verdict. A past decision that it had overruled counts again.
pub fn forget_verdict(draft: &mut Draft, case: &Arc<Case>, stamp: &Stamp) -> Result<()> {
    keep_refinements(draft, stamp)?;
    let standing = draft.knowledge().teachings.cases.get(case.scenario, &case.step).cloned();
    standing.into_iter().for_each(|case| draft.apply(Change::Record(Direction::Remove, Record::Case(case))));
    match draft.knowledge().decision_in(&case.step).filter(|_| case.kind == CaseKind::Judged) {
        Some((outcome, object, _)) => file_cases(draft, outcome.feature, Some(object), stamp),
        None => Ok(()),
    }
}

/// Excludes every binding of the step, under every rule.
pub fn reject(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    because: &[Literal],
    stamp: &Stamp,
) -> Result<Judged> {
    let rules = rules_for(draft, step);
    if prepare_verdict(draft, step, stamp)? && rules.is_empty() {
        check_value(draft, scenario, step)?;
    }
    if !because.is_empty() && matches!(giver_of(draft, scenario, step)?, Some(RowSource::Clause(_))) {
        return Err(error!(clause_does_not_learn));
    }
    let earlier = draft.knowledge().teachings.cases.get(scenario, step).cloned();
    let mut observations = Vec::new();
    for rule in &rules {
        let mut bindings = draft.reasoner().observe(scenario, rule, step)?;
        if let Some(before) = earlier.as_ref().and_then(|case| case.under(rule.name)) {
            keep_explanations(before, &mut bindings);
        }
        observations.push(Observation { rule: rule.name, bindings });
    }
    // Of the rules without a binding, at most one is recorded, so that the verdict goes when the last rule for its step does.
    observations.sort_by_key(|observation| observation.bindings.is_empty());
    observations.truncate(observations.iter().filter(|one| !one.bindings.is_empty()).count().max(1));
    let mut case = case_of(draft, scenario, step, Verdict::Rejected, stamp, observations)?;
    let rules = case.observations.iter().map(|observation| observation.rule).collect();
    if let Some(earlier) = &earlier {
        follow_explanations(draft, earlier, &mut case)?;
    }
    let mut judged = record(draft, case, rules)?;
    if !because.is_empty() {
        judged.unchanged &= !correct(draft, scenario, step, because)?;
        keep_refinements(draft, stamp)?;
    }
    Ok(judged)
}

/// Records the steps that were rejected before `rule` existed as cases of that rule too.
pub fn add_earlier_rejections(draft: &mut Draft, rule: &Rule) -> Result<()> {
    let unseen = |case: &&Arc<Case>| {
        case.verdict == Verdict::Rejected && case.under(rule.name).is_none() && rule.step.unify(&case.step).is_some()
    };
    let cases =
        Vec::from_iter(draft.knowledge().teachings.cases.starting(rule.step.task.name, &[]).filter(unseen).cloned());
    for case in cases {
        let bindings = draft.reasoner().observe(case.scenario, rule, &case.step)?;
        if !bindings.is_empty() || case.observations.is_empty() {
            let mut case = Arc::unwrap_or_clone(case);
            case.observations.push(Observation { rule: rule.name, bindings });
            draft.put_case(case);
        }
    }
    Ok(())
}

/// Accepts the step as an example of `rule`. It stays an example of the other rules that it was
/// one of, as far as they still apply to it.
pub fn record_acceptance(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    rule: &Rule,
    recorded: Option<RecordedBinding>,
    stamp: &Stamp,
) -> Result<Judged> {
    let mut observations = vec![Observation { rule: rule.name, bindings: Vec::from_iter(recorded) }];
    let earlier =
        draft.knowledge().teachings.cases.get(scenario, step).filter(|case| case.verdict == Verdict::Accepted);
    for before in earlier
        .iter()
        .flat_map(|case| &case.observations)
        .filter(|before| before.rule != rule.name && !is_listed(draft, before.rule))
    {
        let (Some(other), Some(seen)) = (draft.knowledge().rule(before.rule), before.bindings.first()) else {
            continue;
        };
        let mut now = draft.reasoner().observe(scenario, other, step)?;
        now.retain(|recorded| !CaseEvaluator::new(draft.ontology()).is_blocked(other, recorded));
        let same = now.iter().find(|recorded| recorded.binding() == seen.binding()).or(now.first());
        observations.extend(same.map(|recorded| Observation { rule: other.name, bindings: vec![recorded.clone()] }));
    }
    observations.sort_by_key(|observation| (Rule::number(observation.rule), observation.rule));
    let case = case_of(draft, scenario, step, Verdict::Accepted, stamp, observations)?;
    record(draft, case, vec![rule.name])
}

/// When a case is judged again, keeps it an example of each except-when condition that explained it `before`, even if
/// its values have changed since. The exception is a condition that would then block more accepted cases.
fn follow_explanations(draft: &Draft, before: &Case, case: &mut Case) -> Result<()> {
    let explaining = |observation: &Observation| -> BTreeSet<u32> {
        let excepts = observation.bindings.iter().flat_map(|recorded| &recorded.excepts);
        excepts.filter(|except| except.explains).map(|except| except.condition).collect()
    };
    let blocked = |case: &Case, rule: Value| -> Result<usize> {
        let mut trial = draft.trial();
        trial.put_case(case.clone());
        trial.settle()?;
        let found = trial.knowledge().rule(rule).map(|rule| exceptions(trial.knowledge(), rule)).unwrap_or_default();
        Ok(found.iter().filter(|exception| exception.sign == Sign::Positive).count())
    };
    for at in 0..case.observations.len() {
        let rule = case.observations[at].rule;
        let Some(old) = before.under(rule) else { continue };
        for condition in &explaining(old) - &explaining(&case.observations[at]) {
            let mut followed = case.clone();
            for recorded in &mut followed.observations[at].bindings {
                let first = recorded.excepts.iter_mut().find(|except| except.condition == condition);
                first.into_iter().for_each(|except| except.explains = true);
            }
            if blocked(&followed, rule)? <= blocked(case, rule)? {
                *case = followed;
            }
        }
    }
    Ok(())
}

fn case_of(
    draft: &Draft,
    scenario: Scenario,
    step: &Step,
    verdict: Verdict,
    stamp: &Stamp,
    observations: Vec<Observation>,
) -> Result<Case> {
    let decision = draft.knowledge().decision_in(step);
    let grounds = decision.map(|(outcome, object, _)| draft.reasoner().grounds(scenario, outcome, object));
    let (kind, grounds) = (CaseKind::Judged, grounds.transpose()?.unwrap_or_default());
    Ok(Case { scenario, step: step.clone(), verdict, kind, stamp: stamp.clone(), observations, grounds })
}

fn record(draft: &mut Draft, case: Case, mut rules: Vec<Value>) -> Result<Judged> {
    let earlier = draft
        .knowledge()
        .teachings
        .cases
        .get(case.scenario, &case.step)
        .filter(|old| old.kind == CaseKind::Judged)
        .cloned();
    let unchanged = earlier.as_ref().is_some_and(|old| {
        let unfiled = old.observations.iter().filter(|observation| !is_listed(draft, observation.rule));
        old.verdict == case.verdict && old.grounds == case.grounds && unfiled.eq(&case.observations)
    });
    if !unchanged {
        draft.put_case(case.clone());
    }
    let mut withdrawn = Vec::new();
    if let Some((outcome, object, _)) = draft.knowledge().decision_in(&case.step) {
        let is_rival = |other: &Arc<Case>| {
            [other.verdict, case.verdict] == [Verdict::Accepted; 2]
                && other.scenario == case.scenario
                && other.step != case.step
        };
        withdrawn.extend(draft.reasoner().verdicts(case.scenario, outcome, Some(object)).into_iter().filter(is_rival));
        withdrawn.iter().for_each(|other| draft.apply(Change::Record(Direction::Remove, Record::Case(other.clone()))));
        file_cases(draft, outcome.feature, Some(object), &case.stamp)?;
        let filed = draft
            .knowledge()
            .teachings
            .cases
            .get(case.scenario, &case.step)
            .into_iter()
            .flat_map(|case| &case.observations);
        rules.extend(filed.map(|observation| observation.rule).filter(|&rule| is_listed(draft, rule)));
    }
    Ok(Judged { earlier, unchanged: unchanged && withdrawn.is_empty(), rules, withdrawn })
}

/// The rules that could give the step, except those of learned lists, which get their cases from [`file_cases`].
fn rules_for(draft: &Draft, step: &Step) -> Vec<Arc<Rule>> {
    let gives = |rule: &Rule| rule.step.unify(step).is_some() && !is_listed(draft, rule.name);
    draft.knowledge().rules_where(gives).into_iter().cloned().collect()
}

fn is_listed(draft: &Draft, rule: Value) -> bool {
    draft.knowledge().teachings.list_with(rule).is_some()
}

/// The choices whose relations include the most of `because`.
fn named_by(
    draft: &Draft,
    scenario: Scenario,
    because: &[Literal],
    mut choices: Vec<(Value, RecordedBinding)>,
) -> Result<Vec<(Value, RecordedBinding)>> {
    let solution: Binding = solve_explanation(draft.reasoner(), scenario, because, Reading::Certain)?;
    let named: Vec<Literal> = because.iter().map(|literal| literal.substitute(&solution)).collect();
    let overlap = |(name, recorded): &(Value, RecordedBinding)| {
        let binding = recorded.binding();
        let relations = draft.knowledge().rule(*name).into_iter().flat_map(|rule| &rule.main.relations);
        relations.filter(|relation| named.contains(&relation.substitute(&binding))).count()
    };
    let most = choices.iter().map(overlap).max().unwrap_or(0);
    if most == 0 {
        return Err(error!(no_rule_for_reason));
    }
    choices.retain(|choice| overlap(choice) == most);
    Ok(choices)
}

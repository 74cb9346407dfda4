//! Verdicts: accepting and rejecting steps, and taking that back.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::correction::correct;
use super::generalise::solve_explanation;
use super::{Draft, Judge, Sign, exceptions};
use crate::engine::Reading;
use crate::model::{
    Binding, Case, Change, Check, Direction, Error, Literal, Objects, Observation, Record, Result, Rule, Scenario,
    Sighting, Stamp, Step, Value, Verdict,
};
use crate::reduce::PAST_DECISIONS;

/// What a verdict did.
pub struct Judged {
    pub earlier: Option<Arc<Case>>,
    /// The same verdict stood already, on the same facts.
    pub unchanged: bool,
    /// The rules that the verdict bears on.
    pub rules: Vec<Value>,
}

/// Records the binding that `because` names, or else the one that needs the least growth.
pub fn accept(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    because: &[Literal],
    stamp: &Stamp,
) -> Result<Judged> {
    let rules = rules_for(draft, step);
    let earlier =
        draft.knowledge().teachings.case(scenario, step).filter(|case| case.verdict == Verdict::Accepted).cloned();
    let mut choices = Vec::new();
    for rule in &rules {
        choices
            .extend(draft.reasoner().observe(scenario, rule, step)?.into_iter().map(|sighting| (rule.name, sighting)));
    }
    if !because.is_empty() {
        choices = named_by(draft, scenario, because, choices)?;
    }
    if choices.len() > 1 {
        draft.settle()?;
    }
    let rules = rules_for(draft, step);
    let judge = Judge::new(draft.ontology());
    let choices = choices
        .into_iter()
        .filter_map(|(name, sighting)| Some((rules.iter().find(|rule| rule.name == name)?, sighting)));
    let is_new = |rule: &Rule, sighting: &Sighting| {
        let before = earlier.as_ref().and_then(|case| case.under(rule.name)?.sightings.first());
        before.is_none_or(|before| before.binding() != sighting.binding())
    };
    let (rule, sighting) =
        match choices.min_by_key(|(rule, sighting)| (growth(&judge, rule, sighting), is_new(rule, sighting))) {
            Some((rule, sighting)) => (rule, Some(sighting)),
            None => match rules.iter().min_by_key(|rule| rule.is_written()) {
                Some(nearest) => (nearest, None),
                None => return accept_without_rule(draft, scenario, step, stamp),
            },
        };
    record_acceptance(draft, scenario, step, rule, sighting, stamp)
}

/// An outcome may have values that no rule of the leading list gives.
fn accept_without_rule(draft: &mut Draft, scenario: Scenario, step: &Step, stamp: &Stamp) -> Result<Judged> {
    let Some(ensemble) = draft.knowledge().teachings.ensemble_of(step) else {
        return Err(Error::new("no rule gives a step of this form; use `teach` to show why it is right"));
    };
    let rulings = draft.reasoner().rulings(scenario, ensemble.outcome);
    let ruled = rulings.iter().filter_map(|ruling| ruling.value.value(&Binding::new()));
    let known = BTreeSet::from_iter(ensemble.vote.values.iter().copied().chain(ruled));
    let (outcome, value) = (ensemble.outcome, step.then[0].values[1]);
    if !known.contains(&value) {
        let known = Vec::from_iter(known.iter().map(|value| format!("`{value}`"))).join(", ");
        let message = format!("`{outcome}` has never been `{value}`, only {known}; state it as a fact if it is new");
        return Err(Error::new(message).blaming(value));
    }
    let case = case_of(draft, scenario, step, Verdict::Accepted, stamp, Vec::new())?;
    Ok(record(draft, case, Vec::new()))
}

/// Excludes every binding of the step, under every rule.
pub fn reject(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    because: &[Literal],
    stamp: &Stamp,
) -> Result<Judged> {
    let earlier = draft.knowledge().teachings.case(scenario, step).cloned();
    let rules = rules_for(draft, step);
    let mut observations = Vec::new();
    for rule in &rules {
        let mut sightings = draft.reasoner().observe(scenario, rule, step)?;
        if let Some(before) = earlier.as_ref().and_then(|case| case.under(rule.name)) {
            keep_explanations(before, &mut sightings);
        }
        observations.push(Observation { rule: rule.name, sightings });
    }
    let mut case = case_of(draft, scenario, step, Verdict::Rejected, stamp, observations)?;
    if let Some(earlier) = &earlier {
        follow_explanations(draft, earlier, &mut case)?;
    }
    let mut judged = record(draft, case, rules.iter().map(|rule| rule.name).collect());
    if !because.is_empty() {
        judged.unchanged &= !correct(draft, scenario, step, because)?;
    }
    Ok(judged)
}

/// Makes the steps that were rejected before `rule` was there count against it too.
pub fn enrol(draft: &mut Draft, rule: &Rule) -> Result<()> {
    let unseen = |case: &&Arc<Case>| {
        case.verdict == Verdict::Rejected && case.under(rule.name).is_none() && rule.step.unify(&case.step).is_some()
    };
    let cases: Vec<Arc<Case>> = draft.knowledge().teachings.cases().filter(unseen).cloned().collect();
    for mut case in cases.into_iter().map(Arc::unwrap_or_clone) {
        let sightings = draft.reasoner().observe(case.scenario, rule, &case.step)?;
        case.observations.push(Observation { rule: rule.name, sightings });
        draft.put_case(case);
    }
    Ok(())
}

/// Removes a learned rule, with the cases and dismissals that concern no other. Its audit records
/// stay, and so do the experts' verdicts on an outcome, unless stale. Gives the number of cases removed.
pub fn forget_rule(draft: &mut Draft, name: Value) -> usize {
    let before = draft.reasoner().clone();
    let teachings = &before.knowledge.teachings;
    let mut removed = 0;
    for case in teachings.cases_of_rule(name) {
        let mut rest = Case::clone(case);
        rest.observations.retain(|observation| observation.rule != name);
        let is_decision = case.stamp.author != PAST_DECISIONS && teachings.ensemble_of(&case.step).is_some();
        // Without its rule, a stale verdict might look fresh again.
        let stays = is_decision && before.is_stale(case, case.scenario).is_ok_and(|is_stale| !is_stale);
        if rest.observations.is_empty() && !stays {
            draft.apply(Change::Record(Direction::Remove, Record::Case(case.clone())));
            removed += 1;
        } else {
            draft.put_case(rest);
        }
    }
    let dismissals =
        teachings.dismissals().filter(|dismissal| dismissal.rule() == name).cloned().map(Record::Dismissal);
    for record in dismissals.chain(teachings.rule(name).cloned().map(Record::Rule)) {
        draft.apply(Change::Record(Direction::Remove, record));
    }
    removed
}

/// Accepts the step as an example of `rule`. It stays an example of the other rules that it was
/// one of, as far as they still apply to it.
pub(super) fn record_acceptance(
    draft: &mut Draft,
    scenario: Scenario,
    step: &Step,
    rule: &Rule,
    sighting: Option<Sighting>,
    stamp: &Stamp,
) -> Result<Judged> {
    let mut observations = vec![Observation { rule: rule.name, sightings: Vec::from_iter(sighting) }];
    let earlier = draft.knowledge().teachings.case(scenario, step).filter(|case| case.verdict == Verdict::Accepted);
    for before in earlier.iter().flat_map(|case| &case.observations).filter(|before| before.rule != rule.name) {
        let (Some(other), Some(seen)) = (draft.knowledge().rule(before.rule), before.sightings.first()) else {
            continue;
        };
        let mut now = draft.reasoner().observe(scenario, other, step)?;
        now.retain(|sighting| !Judge::new(draft.ontology()).is_blocked(other, sighting));
        let same = now.iter().find(|sighting| sighting.binding() == seen.binding()).or(now.first());
        observations.extend(same.map(|sighting| Observation { rule: other.name, sightings: vec![sighting.clone()] }));
    }
    observations.sort_by_key(|observation| (Rule::number(observation.rule), observation.rule));
    let case = case_of(draft, scenario, step, Verdict::Accepted, stamp, observations)?;
    Ok(record(draft, case, vec![rule.name]))
}

/// An except-when condition that explained a case before still does when it is looked at again.
pub(super) fn keep_explanations(before: &Observation, sightings: &mut [Sighting]) {
    let explained = || before.sightings.iter().flat_map(|sighting| &sighting.excepts).filter(|except| except.explains);
    let values = |objects: &Objects| objects.values().map(|seen| seen.value).collect::<Vec<_>>();
    for except in sightings.iter_mut().flat_map(|sighting| &mut sighting.excepts) {
        except.explains |=
            explained().any(|old| old.condition == except.condition && values(&old.objects) == values(&except.objects));
    }
}

/// It also does where its values have changed since, unless it would then block an accepted case.
fn follow_explanations(draft: &Draft, before: &Case, case: &mut Case) -> Result<()> {
    let explaining = |observation: &Observation| -> BTreeSet<u32> {
        let excepts = observation.sightings.iter().flat_map(|sighting| &sighting.excepts);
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
            for sighting in &mut followed.observations[at].sightings {
                let first = sighting.excepts.iter_mut().find(|except| except.condition == condition);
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
    let grounds = draft.reasoner().grounds(scenario, step)?;
    Ok(Case { scenario, step: step.clone(), verdict, stamp: stamp.clone(), observations, grounds })
}

fn record(draft: &mut Draft, case: Case, rules: Vec<Value>) -> Judged {
    let earlier = draft.knowledge().teachings.case(case.scenario, &case.step);
    let unchanged = earlier.is_some_and(|old| Case { stamp: old.stamp.clone(), ..case.clone() } == **old);
    let earlier = earlier.cloned();
    if !unchanged {
        draft.put_case(case);
    }
    Judged { earlier, unchanged, rules }
}

fn rules_for(draft: &Draft, step: &Step) -> Vec<Arc<Rule>> {
    draft.knowledge().rules_where(|rule| rule.step.unify(step).is_some()).into_iter().cloned().collect()
}

/// The choices whose relations include the most of `because`.
fn named_by(
    draft: &Draft,
    scenario: Scenario,
    because: &[Literal],
    mut choices: Vec<(Value, Sighting)>,
) -> Result<Vec<(Value, Sighting)>> {
    let solution: Binding = solve_explanation(draft.reasoner(), scenario, because, Reading::Certain)?;
    let named: Vec<Literal> = because.iter().map(|literal| literal.substitute(&solution)).collect();
    let overlap = |(name, sighting): &(Value, Sighting)| {
        let binding = sighting.binding();
        let relations = draft.knowledge().rule(*name).into_iter().flat_map(|rule| &rule.main.relations);
        relations.filter(|relation| named.contains(&relation.substitute(&binding))).count()
    };
    let most = choices.iter().map(overlap).max().unwrap_or(0);
    if most == 0 {
        return Err(Error::new("no rule gives this step for that reason; use `teach` to give a new explanation"));
    }
    choices.retain(|choice| overlap(choice) == most);
    Ok(choices)
}

/// What accepting the sighting would cost, least first: being an exception, waiting for a value,
/// leaving the upper bound, and how far the lower bound must move.
pub(super) fn growth(judge: &Judge, rule: &Rule, sighting: &Sighting) -> impl Ord + use<> {
    let objects = &sighting.objects;
    let bounds = rule.main.bounds.clone().unwrap_or_default();
    let outside_upper = bounds.upper.iter().any(|clause| clause.iter().all(|test| judge.fails(test, objects)));
    let (mut tests_lost, mut distance) = (0, 0.0);
    for test in bounds.lower.iter().filter(|test| judge.fails(test, objects)) {
        let seen = &objects[&test.var];
        match test.check {
            Check::Is(concept) => {
                tests_lost += judge.ontology.with_ancestors([concept]).difference(&judge.concepts(seen)).count();
            }
            Check::Compares(_, limit) => {
                tests_lost += 1;
                distance += gap(limit, seen.value);
            }
            Check::OneOf(_) => tests_lost += 1,
        }
    }
    let unsupported = rule.main.bounds.is_none();
    // The bits of a float that is not negative sort as it does.
    (
        judge.is_blocked(rule, sighting),
        !sighting.waiting.is_empty(),
        unsupported,
        outside_upper,
        tests_lost,
        distance.to_bits(),
    )
}

fn gap(a: Value, b: Value) -> f64 {
    let number = |value: Value| f64::try_from(value.as_number()?).ok();
    let days = a.as_date().zip(b.as_date()).map(|(a, b)| a.duration_since(b).as_hours() as f64 / 24.0);
    days.or_else(|| Some(number(a)? - number(b)?)).map_or(f64::INFINITY, f64::abs)
}

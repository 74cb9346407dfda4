//! Rule refinement: a condition gains relations, and the rule's cases take in the facts about them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bounds::{Space, except_objects};
use super::case_evaluator::{Judge, Sign, exceptions};
use super::draft::{CaseKey, Draft};
use super::growth::growth;
use super::shape::same_shape;
use crate::model::{
    Binding, Case, Condition, ExceptSighting, Literal, Objects, Observation, Result, Rule, Sighting, Value, Var,
    Verdict,
};
use crate::reduce::{Reasoner, own_vars};

#[derive(Clone, Debug, PartialEq)]
pub enum Refinement {
    /// The main condition gains these relations.
    Require(Vec<Literal>),
    /// An except-when condition. With `join`, one of the same shape must be there, and grows instead.
    ExceptWhen { relations: Vec<Literal>, join: bool, explains: Explains },
    /// That except-when condition gains these relations.
    Narrow(usize, Vec<Literal>),
    /// The cases that wait for this feature, or lack it, are looked at again.
    Refresh(Value),
}

/// Which rejected cases an except-when condition is the reason for.
#[derive(Clone, Debug, PartialEq)]
pub enum Explains {
    /// This one, with these values for the condition's variables, as the expert says.
    Case(CaseKey, Binding),
    /// Every negative exception that it can block without blocking an accepted case.
    Exceptions,
}

/// A refinement that has been tried, and can be kept with [`Draft::take_over`].
pub struct Trial {
    pub draft: Draft,
    pub eliminated: Vec<CaseKey>,
    /// The cases that have become exceptions.
    pub harmed: Vec<CaseKey>,
}

/// `None` if the refinement does not apply.
pub fn try_refinement(draft: &Draft, rule: &Arc<Rule>, refinement: &Refinement) -> Result<Option<Trial>> {
    let mut refined = Rule::clone(rule);
    let mut cases: Vec<Case> =
        draft.knowledge().teachings.cases_of_rule(rule.name).map(|case| Case::clone(case)).collect();
    let reasoner = draft.reasoner();
    match refinement {
        Refinement::Require(relations) => require(reasoner, &mut refined, &mut cases, relations)?,
        Refinement::ExceptWhen { relations, join, explains } => {
            if !except_when(reasoner, &mut refined, &mut cases, relations, *join, explains)? {
                return Ok(None);
            }
        }
        Refinement::Narrow(index, relations) => narrow(reasoner, &mut refined, &mut cases, *index, relations)?,
        Refinement::Refresh(feature) => refresh(reasoner, rule, &mut cases, *feature)?,
    }
    let mut trial = draft.trial();
    trial.put_rule(refined);
    cases.into_iter().for_each(|case| trial.put_case(case));
    trial.settle()?;
    let (before, after) = (exception_keys(draft, rule.name), exception_keys(&trial, rule.name));
    let (eliminated, harmed) =
        (before.difference(&after).cloned().collect(), after.difference(&before).cloned().collect());
    Ok(Some(Trial { draft: trial, eliminated, harmed }))
}

pub fn exception_keys(draft: &Draft, rule: Value) -> BTreeSet<CaseKey> {
    let found = draft.knowledge().rule(rule).map(|rule| exceptions(draft.knowledge(), rule)).unwrap_or_default();
    found.iter().map(|exception| (exception.case.scenario, exception.case.step.clone())).collect()
}

fn sightings_mut(case: &mut Case, rule: Value) -> impl Iterator<Item = &mut Vec<Sighting>> {
    case.observations
        .iter_mut()
        .filter(move |observation| observation.rule == rule)
        .map(|observation| &mut observation.sightings)
}

fn sightings(cases: &[Case], rule: Value, verdict: Verdict) -> Vec<&Sighting> {
    let observations = cases.iter().filter(|case| case.verdict == verdict).filter_map(|case| case.under(rule));
    observations.flat_map(|observation| &observation.sightings).collect()
}

fn require(reasoner: &Reasoner, rule: &mut Rule, cases: &mut [Case], relations: &[Literal]) -> Result<()> {
    let old_vars = own_vars(rule, None);
    rule.main.relations.extend_from_slice(relations);
    let new_vars: Vec<Var> = own_vars(rule, None).into_iter().filter(|var| !old_vars.contains(var)).collect();
    for case in cases.iter_mut() {
        let (scenario, step, verdict) = (case.scenario, case.step.clone(), case.verdict);
        for sightings in sightings_mut(case, rule.name) {
            let had_relations = !sightings.is_empty();
            for sighting in std::mem::take(sightings) {
                if lacks_any(&sighting.objects, &old_vars, relations) {
                    sightings.push(sighting);
                    continue;
                }
                for (objects, waiting) in reasoner.sight(scenario, relations, &sighting.binding(), &new_vars)? {
                    let mut extended = sighting.clone();
                    extended.objects.extend(objects);
                    extended.wait_for(waiting);
                    sightings.push(extended);
                }
            }
            if sightings.is_empty() && had_relations && verdict == Verdict::Accepted {
                // Another binding than the recorded one may have the new relations.
                *sightings = reasoner.observe(scenario, rule, &step)?;
            }
        }
    }
    choose_bindings(rule.name, cases, &new_vars);
    Ok(())
}

/// Whether `relations` speak of one of `vars` whose value is missing.
fn lacks_any(objects: &Objects, vars: &[Var], relations: &[Literal]) -> bool {
    vars.iter().any(|var| !objects.contains_key(var) && relations.iter().any(|literal| literal.mentions(*var)))
}

/// An accepted case keeps one binding. Where a new variable has several values, it takes one that
/// no rejected case has, and that the most accepted ones do.
fn choose_bindings(rule: Value, cases: &mut [Case], new_vars: &[Var]) {
    let values =
        |sighting: &Sighting| new_vars.iter().map(|var| Some(sighting.objects.get(var)?.value)).collect::<Vec<_>>();
    let rejected: BTreeSet<_> = sightings(cases, rule, Verdict::Rejected).into_iter().map(values).collect();
    let mut accepted = BTreeMap::<_, usize>::new();
    for sighting in sightings(cases, rule, Verdict::Accepted) {
        *accepted.entry(values(sighting)).or_default() += 1;
    }
    for case in cases.iter_mut().filter(|case| case.verdict == Verdict::Accepted) {
        for sightings in sightings_mut(case, rule) {
            sightings.sort_by_cached_key(|sighting| {
                let values = values(sighting);
                (!sighting.waiting.is_empty(), rejected.contains(&values), std::cmp::Reverse(accepted[&values]))
            });
            sightings.truncate(1);
        }
    }
}

fn except_when(
    reasoner: &Reasoner,
    rule: &mut Rule,
    cases: &mut [Case],
    relations: &[Literal],
    join: bool,
    explains: &Explains,
) -> Result<bool> {
    let judge = Judge::new(reasoner.knowledge.ontology());
    let is_explained = |case: &Case| match explains {
        Explains::Case((scenario, step), _) => case.scenario == *scenario && case.step == *step,
        Explains::Exceptions => judge.sign(rule, case) == Some(Sign::Negative),
    };
    let explained: Vec<usize> = (0..cases.len()).filter(|&position| is_explained(&cases[position])).collect();
    let unrenamed = || own_vars(rule, None).into_iter().map(|var| (var, var)).collect();
    let mut twins = rule.except_when.iter().enumerate();
    let twin = twins.find_map(|(index, other)| Some((index, same_shape(relations, &other.relations, unrenamed())?)));
    let (index, renaming) = match twin {
        Some(twin) if join => twin,
        None if join => return Ok(false),
        _ => {
            rule.except_when.push(Condition { relations: relations.to_vec(), bounds: None });
            (rule.except_when.len() - 1, BTreeMap::new())
        }
    };
    for (_, case) in cases.iter_mut().enumerate().filter(|(position, _)| !join || explained.contains(position)) {
        let scenario = case.scenario;
        for sighting in sightings_mut(case, rule.name).flatten() {
            if sighting.excepts.iter().all(|except| except.condition as usize != index) {
                reasoner.sight_except_when(scenario, rule, index, sighting)?;
            }
        }
    }

    let copied = |verdict, only_explaining| -> Vec<Objects> {
        except_objects(&sightings(cases, rule.name, verdict), index, only_explaining).into_iter().cloned().collect()
    };
    let (mut examples, accepted) = (copied(Verdict::Rejected, true), copied(Verdict::Accepted, false));
    let space = Space::new(&judge, rule, Some(index));
    let mut fits = |objects: &Objects| match explains {
        Explains::Case(_, named) => named
            .iter()
            .all(|(var, &value)| objects.get(renaming.get(var).unwrap_or(var)).is_none_or(|seen| seen.value == value)),
        Explains::Exceptions => {
            let lower = space.shared_tests(&examples.iter().chain([objects]).collect::<Vec<_>>());
            let spares_accepted = accepted.iter().all(|objects| lower.iter().any(|test| judge.fails(test, objects)));
            examples.extend(spares_accepted.then(|| objects.clone()));
            spares_accepted
        }
    };
    let mut any = false;
    for position in explained {
        for sighting in sightings_mut(&mut cases[position], rule.name).flatten() {
            let mut matches = sighting.excepts.iter_mut().filter(|except| except.condition as usize == index);
            if let Some(except) = matches.find(|except| fits(&except.objects)) {
                except.explains = true;
                any = true;
            }
        }
    }
    Ok(any)
}

fn narrow(reasoner: &Reasoner, rule: &mut Rule, cases: &mut [Case], index: usize, relations: &[Literal]) -> Result<()> {
    let (main_vars, old_vars) = (own_vars(rule, None), own_vars(rule, Some(index)));
    rule.except_when[index].relations.extend_from_slice(relations);
    let new_vars: Vec<Var> = own_vars(rule, Some(index)).into_iter().filter(|var| !old_vars.contains(var)).collect();
    for case in cases {
        let scenario = case.scenario;
        for sighting in sightings_mut(case, rule.name).flatten() {
            for except in std::mem::take(&mut sighting.excepts) {
                if except.condition as usize != index {
                    sighting.excepts.push(except);
                } else if !lacks_any(&sighting.objects, &main_vars, relations) {
                    let mut given = sighting.binding();
                    given.extend(except.objects.iter().map(|(&var, seen)| (var, seen.value)));
                    for (mut objects, waiting) in reasoner.sight(scenario, relations, &given, &new_vars)? {
                        objects.extend(except.objects.clone());
                        sighting.excepts.extend(waiting.is_empty().then_some(ExceptSighting { objects, ..except }));
                        sighting.wait_for(waiting);
                    }
                }
            }
        }
    }
    Ok(())
}

fn refresh(reasoner: &Reasoner, rule: &Rule, cases: &mut [Case], feature: Value) -> Result<()> {
    let judge = Judge::new(reasoner.knowledge.ontology());
    for case in cases {
        let Some(before) = case.under(rule.name).cloned() else { continue };
        let waits = before.sightings.iter().flat_map(|sighting| &sighting.waiting).any(|need| need.feature == feature);
        if waits || case.verdict == Verdict::Accepted && before.sightings.is_empty() && rule.reads(feature) {
            let now = look_again(reasoner, &judge, rule, case, &before)?;
            sightings_mut(case, rule.name).for_each(|sightings| sightings.clone_from(&now));
        }
    }
    Ok(())
}

/// The case's sightings on the present facts.
pub fn look_again(
    reasoner: &Reasoner,
    judge: &Judge,
    rule: &Rule,
    case: &Case,
    before: &Observation,
) -> Result<Vec<Sighting>> {
    let mut now = reasoner.observe(case.scenario, rule, &case.step)?;
    keep_explanations(before, &mut now);
    if case.verdict == Verdict::Accepted {
        now.sort_by_cached_key(|sighting| growth(judge, rule, sighting));
        now.truncate(1);
    }
    Ok(now)
}

/// An except-when condition that explained a case before still does when it is looked at again.
pub fn keep_explanations(before: &Observation, sightings: &mut [Sighting]) {
    let explained = || before.sightings.iter().flat_map(|sighting| &sighting.excepts).filter(|except| except.explains);
    let values = |objects: &Objects| objects.values().map(|seen| seen.value).collect::<Vec<_>>();
    for except in sightings.iter_mut().flat_map(|sighting| &mut sighting.excepts) {
        except.explains |=
            explained().any(|old| old.condition == except.condition && values(&old.objects) == values(&except.objects));
    }
}

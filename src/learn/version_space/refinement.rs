//! Rule refinement: a condition gains relations, and the rule's cases take in the facts about them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bounds::{Space, except_objects};
use super::case_evaluator::{CaseEvaluator, Sign, exceptions};
use super::draft::{CaseKey, Draft};
use super::growth::growth;
use super::shape::same_shape;
use crate::model::{
    Binding, Case, Condition, ExceptBinding, Literal, Objects, Observation, RecordedBinding, Result, Rule, Value, Var,
    Verdict,
};
use crate::reduce::{Reasoner, own_vars};

#[derive(Clone, Debug, PartialEq)]
pub enum Refinement {
    /// The main condition gains these relations.
    Require(Vec<Literal>),
    /// Adds an except-when condition. With `join`, it instead widens an existing one of the same shape, which must
    /// exist.
    ExceptWhen { relations: Vec<Literal>, join: bool, explains: Explains },
    /// The except-when condition at this position gains these relations.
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
        draft.knowledge().teachings.cases.of_rule(rule.name).map(|case| Case::clone(case)).collect();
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

fn bindings_mut(case: &mut Case, rule: Value) -> impl Iterator<Item = &mut Vec<RecordedBinding>> {
    case.observations
        .iter_mut()
        .filter(move |observation| observation.rule == rule)
        .map(|observation| &mut observation.bindings)
}

fn bindings(cases: &[Case], rule: Value, verdict: Verdict) -> Vec<&RecordedBinding> {
    let observations = cases.iter().filter(|case| case.verdict == verdict).filter_map(|case| case.under(rule));
    observations.flat_map(|observation| &observation.bindings).collect()
}

fn require(reasoner: &Reasoner, rule: &mut Rule, cases: &mut [Case], relations: &[Literal]) -> Result<()> {
    let old_vars = own_vars(rule, None);
    rule.main.relations.extend_from_slice(relations);
    let new_vars: Vec<Var> = own_vars(rule, None).into_iter().filter(|var| !old_vars.contains(var)).collect();
    for case in cases.iter_mut() {
        let (scenario, step, verdict) = (case.scenario, case.step.clone(), case.verdict);
        for bindings in bindings_mut(case, rule.name) {
            let had_relations = !bindings.is_empty();
            for recorded in std::mem::take(bindings) {
                if lacks_any(&recorded.objects, &old_vars, relations) {
                    bindings.push(recorded);
                    continue;
                }
                for (objects, waiting) in
                    reasoner.observe_relations(scenario, relations, &recorded.binding(), &new_vars)?
                {
                    let mut extended = recorded.clone();
                    extended.objects.extend(objects);
                    extended.wait_for(waiting);
                    bindings.push(extended);
                }
            }
            if bindings.is_empty() && had_relations && verdict == Verdict::Accepted {
                // Another binding than the recorded one may have the new relations.
                *bindings = reasoner.observe(scenario, rule, &step)?;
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

/// Picks the one binding that each accepted case keeps. If a new variable has several values, it prefers one that no
/// rejected case has, and then the one that most accepted cases have.
fn choose_bindings(rule: Value, cases: &mut [Case], new_vars: &[Var]) {
    let values = |recorded: &RecordedBinding| {
        new_vars.iter().map(|var| Some(recorded.objects.get(var)?.value)).collect::<Vec<_>>()
    };
    let rejected: BTreeSet<_> = bindings(cases, rule, Verdict::Rejected).into_iter().map(values).collect();
    let mut accepted = BTreeMap::<_, usize>::new();
    for recorded in bindings(cases, rule, Verdict::Accepted) {
        *accepted.entry(values(recorded)).or_default() += 1;
    }
    for case in cases.iter_mut().filter(|case| case.verdict == Verdict::Accepted) {
        for bindings in bindings_mut(case, rule) {
            bindings.sort_by_cached_key(|recorded| {
                let values = values(recorded);
                (!recorded.waiting.is_empty(), rejected.contains(&values), std::cmp::Reverse(accepted[&values]))
            });
            bindings.truncate(1);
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
    let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
    let is_explained = |case: &Case| match explains {
        Explains::Case((scenario, step), _) => case.scenario == *scenario && case.step == *step,
        Explains::Exceptions => case_evaluator.sign(rule, case) == Some(Sign::Negative),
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
    let concerned = cases.iter_mut().enumerate().filter(|(position, _)| !join || explained.contains(position));
    let recorded = concerned.flat_map(|(_, case)| {
        let scenario = case.scenario;
        bindings_mut(case, rule.name).flatten().map(move |recorded| (scenario, recorded))
    });
    let unseen = recorded.filter(|one| one.1.excepts.iter().all(|except| except.condition as usize != index));
    reasoner.observe_except_when(rule, index, unseen)?;

    let copied = |verdict, only_explaining| -> Vec<Objects> {
        except_objects(&bindings(cases, rule.name, verdict), index, only_explaining).into_iter().cloned().collect()
    };
    let (mut examples, accepted) = (copied(Verdict::Rejected, true), copied(Verdict::Accepted, false));
    let space = Space::new(&case_evaluator, rule, Some(index));
    let mut fits = |objects: &Objects| match explains {
        Explains::Case(_, named) => named
            .iter()
            .all(|(var, &value)| objects.get(renaming.get(var).unwrap_or(var)).is_none_or(|seen| seen.value == value)),
        Explains::Exceptions => {
            let lower = space.shared_tests(&examples.iter().chain([objects]).collect::<Vec<_>>());
            let spares_accepted =
                accepted.iter().all(|objects| lower.iter().any(|test| case_evaluator.fails(test, objects)));
            examples.extend(spares_accepted.then(|| objects.clone()));
            spares_accepted
        }
    };
    let mut any = false;
    for position in explained {
        for recorded in bindings_mut(&mut cases[position], rule.name).flatten() {
            let mut matches = recorded.excepts.iter_mut().filter(|except| except.condition as usize == index);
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
        for recorded in bindings_mut(case, rule.name).flatten() {
            for except in std::mem::take(&mut recorded.excepts) {
                if except.condition as usize != index {
                    recorded.excepts.push(except);
                } else if !lacks_any(&recorded.objects, &main_vars, relations) {
                    let mut given = recorded.binding();
                    given.extend(except.objects.iter().map(|(&var, seen)| (var, seen.value)));
                    for (mut objects, waiting) in reasoner.observe_relations(scenario, relations, &given, &new_vars)? {
                        objects.extend(except.objects.clone());
                        recorded.excepts.extend(waiting.is_empty().then_some(ExceptBinding { objects, ..except }));
                        recorded.wait_for(waiting);
                    }
                }
            }
        }
    }
    Ok(())
}

fn refresh(reasoner: &Reasoner, rule: &Rule, cases: &mut [Case], feature: Value) -> Result<()> {
    let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
    for case in cases {
        let Some(before) = case.under(rule.name).cloned() else { continue };
        let waits = before.bindings.iter().flat_map(|recorded| &recorded.waiting).any(|need| need.feature == feature);
        if waits || case.verdict == Verdict::Accepted && before.bindings.is_empty() && rule.reads(feature) {
            let now = look_again(reasoner, &case_evaluator, rule, case, &before)?;
            bindings_mut(case, rule.name).for_each(|bindings| bindings.clone_from(&now));
        }
    }
    Ok(())
}

/// Records the case's bindings again, from the present facts.
pub fn look_again(
    reasoner: &Reasoner,
    case_evaluator: &CaseEvaluator,
    rule: &Rule,
    case: &Case,
    before: &Observation,
) -> Result<Vec<RecordedBinding>> {
    let mut now = reasoner.observe(case.scenario, rule, &case.step)?;
    keep_explanations(before, &mut now);
    if case.verdict == Verdict::Accepted {
        now.sort_by_cached_key(|recorded| growth(case_evaluator, rule, recorded));
        now.truncate(1);
    }
    Ok(now)
}

/// Carries the `explains` marks over from `before` to the new `bindings`, wherever an except-when condition matches the
/// same objects.
pub fn keep_explanations(before: &Observation, bindings: &mut [RecordedBinding]) {
    let explained = || before.bindings.iter().flat_map(|recorded| &recorded.excepts).filter(|except| except.explains);
    let values = |objects: &Objects| objects.values().map(|seen| seen.value).collect::<Vec<_>>();
    for except in bindings.iter_mut().flat_map(|recorded| &mut recorded.excepts) {
        except.explains |=
            explained().any(|old| old.condition == except.condition && values(&old.objects) == values(&except.objects));
    }
}

//! Exceptions that look like a wrong fact or a contradictory verdict, not a gap in the ontology.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::contrast::{Contrast, ContrastCase};
use super::known_candidates::may_explain;
use super::survey::{KnownValues, Survey};
use crate::learn::version_space::{CaseEvaluator, Space};
use crate::model::{Case, Fact, Literal, Objects, Predicate, Result, Rule, Term, Value, Var};
use crate::reduce::Reasoner;

/// The more expensive checks are skipped for a rule with more cases than this.
const MAX_CASES: usize = 400;

pub enum Suspicion {
    /// The facts have changed since the exception was judged.
    Stale(Arc<Case>),
    /// One case was accepted and the other rejected, although all the known facts about their objects are the same.
    Twins { exception: Arc<Case>, example: Arc<Case> },
    /// Without this one accepted case, the lower bound would shrink to exclude `exceptions` of the exceptions.
    Outlier { example: Arc<Case>, exceptions: usize },
    /// The rule applies through this fact, whose subject has a second value where others have one.
    SecondValue { exception: Arc<Case>, fact: Fact },
}

/// The first few, each with its rule's name.
pub fn suspicions(reasoner: &Reasoner, rules: &[Arc<Rule>], most: usize) -> Result<Vec<(Value, Suspicion)>> {
    let (survey, mut found) = (Survey::new(reasoner), Vec::new());
    for rule in rules.iter().filter(|rule| !rule.is_written()) {
        if found.len() < most {
            found.extend(of_rule(&survey, rule)?.into_iter().map(|suspicion| (rule.name, suspicion)));
        }
    }
    found.truncate(most);
    Ok(found)
}

fn of_rule(survey: &Survey, rule: &Arc<Rule>) -> Result<Vec<Suspicion>> {
    let (reasoner, mut found) = (survey.reasoner, Vec::new());
    for contrast in Contrast::all(&reasoner.knowledge, rule) {
        for contrast_case in contrast.exceptions.iter().take(MAX_CASES) {
            let exception = contrast_case.case.clone();
            if reasoner.is_stale(&exception, exception.scenario)? {
                found.push(Suspicion::Stale(exception));
            } else if let Some(fact) = second_value(survey, rule, contrast_case)? {
                found.push(Suspicion::SecondValue { exception, fact });
            }
        }
        if contrast.except_when.is_none() && contrast.examples.len() + contrast.exceptions.len() <= MAX_CASES {
            found.extend(twins(survey, &contrast)?);
            found.extend(outlier(reasoner, &contrast));
        }
    }
    Ok(found)
}

fn second_value(survey: &Survey, rule: &Rule, contrast_case: &ContrastCase) -> Result<Option<Fact>> {
    const ENOUGH_SUBJECTS: usize = 5;
    let scenario = contrast_case.case.scenario;
    for literal in &rule.main.relations {
        let Literal::Atom(atom) = literal else { continue };
        let Some(fact) = atom.ground(&contrast_case.bindings[0]).filter(|fact| fact.values.len() == 2) else {
            continue;
        };
        if matches!(survey.held(scenario, fact.predicate(), fact.values[0])?, KnownValues::Values(values) if values.len() > 1)
        {
            let profile = survey.profile(scenario, fact.predicate())?;
            let extra = profile.counts.values().sum::<usize>() - profile.subjects;
            if profile.subjects >= ENOUGH_SUBJECTS && extra <= 1 + profile.subjects / 50 {
                return Ok(Some(fact));
            }
        }
    }
    Ok(None)
}

fn twins(survey: &Survey, contrast: &Contrast) -> Result<Vec<Suspicion>> {
    /// Two cases must share at least this many values to be twins. Otherwise they only look alike because little is
    /// known.
    const ENOUGH_VALUES: usize = 3;
    let mut features = survey.reasoner.knowledge.ontology().predicates();
    features.retain(|&predicate| predicate.arity == 2 && !predicate.is_internal() && !survey.is_derived(predicate));
    features.retain(|predicate| may_explain(survey.reasoner, &contrast.rule, predicate.name));
    let vars = contrast.own_vars();
    let describe = |contrast_case: &ContrastCase| -> Result<BTreeSet<(Var, Predicate, Term)>> {
        let (scenario, binding) = (contrast_case.case.scenario, &contrast_case.bindings[0]);
        let objects = || vars.iter().filter_map(|&var| Some((var, *binding.get(&var)?)));
        let mut description = BTreeSet::new();
        for ((var, object), &feature) in
            objects().flat_map(|object| features.iter().map(move |feature| (object, feature)))
        {
            if survey.is_declared_for(scenario, feature.name, object)? == Some(false) {
                continue;
            }
            let KnownValues::Values(values) = survey.held(scenario, feature, object)? else { continue };
            let profile = survey.profile(scenario, feature)?;
            for value in values {
                let link = objects().find(|&(_, other)| other == value).map(|(other, _)| Term::Var(other));
                let telling = !profile.is_identifier || value.is_ordered();
                description.extend(link.or(telling.then_some(Term::Value(value))).map(|term| (var, feature, term)));
            }
        }
        Ok(description)
    };
    let mut examples = BTreeMap::new();
    for contrast_case in &contrast.examples {
        examples.entry(describe(contrast_case)?).or_insert(contrast_case);
    }
    let mut found = Vec::new();
    for contrast_case in &contrast.exceptions {
        let description = describe(contrast_case)?;
        if let Some(example) = examples.get(&description)
            && (description.len() >= ENOUGH_VALUES || example.bindings[0] == contrast_case.bindings[0])
        {
            found.push(Suspicion::Twins { exception: contrast_case.case.clone(), example: example.case.clone() });
        }
    }
    Ok(found)
}

fn outlier(reasoner: &Reasoner, contrast: &Contrast) -> Option<Suspicion> {
    let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
    let space = Space::new(&case_evaluator, &contrast.rule, None);
    let objects = |contrast_case: &'_ ContrastCase| -> Vec<Objects> {
        let bindings =
            contrast_case.case.under(contrast.rule.name).into_iter().flat_map(|observation| &observation.bindings);
        bindings.map(|recorded| recorded.objects.clone()).collect()
    };
    let examples: Vec<Objects> =
        contrast.examples.iter().filter_map(|contrast_case| objects(contrast_case).pop()).collect();
    let exceptions: Vec<Vec<Objects>> = contrast.exceptions.iter().map(objects).collect();
    let freed = |left_out: usize| {
        let rest: Vec<&Objects> = examples[..left_out].iter().chain(&examples[left_out + 1..]).collect();
        let lower = space.shared_tests(&rest);
        let outside = |objects: &Objects| lower.iter().any(|test| case_evaluator.fails(test, objects));
        exceptions.iter().filter(|bindings| bindings.iter().all(outside)).count()
    };
    let (exceptions, left_out) = (0..examples.len()).map(|left_out| (freed(left_out), left_out)).max()?;
    // With only one exception against the example, either of the two could be the mistake.
    (examples.len() > 2 && exceptions > 1)
        .then(|| Suspicion::Outlier { example: contrast.examples[left_out].case.clone(), exceptions })
}

//! Chooses how a rule is to use a feature: the ways in which it could, each tried on its cases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::contrast::{Contrast, ContrastCase};
use super::survey::{KnownValues, Survey};
use crate::learn::version_space::{Draft, Explains, Refinement, Trial, VarNames, constants, try_refinement};
use crate::model::{Atom, Literal, Predicate, Result, Rule, Term, Value, Var};

/// How many of the cases' own values are tried as constants, for each variable and side.
const MAX_CONSTANTS: usize = 8;

/// Refines the rule with `features` for as long as that eliminates exceptions.
pub fn refine(draft: &mut Draft, name: Value, features: &[Predicate], preferred: &[Var]) -> Result<()> {
    let current = |draft: &Draft| draft.knowledge().teachings.rule(name).cloned();
    if let ([feature], Some(rule)) = (features, current(draft))
        && rule.reads(feature.name)
        && let Some(trial) = try_refinement(draft, &rule, &Refinement::Refresh(feature.name))?
    {
        draft.take_over(trial.draft);
    }
    while let Some(rule) = current(draft)
        && let Some(trial) = best_repair(draft, &rule, features, preferred)?
    {
        draft.take_over(trial.draft);
    }
    Ok(())
}

/// The refinement that eliminates the most exceptions with one of `features`; or, for two features,
/// with both at once. Ties go to the main condition, then to `preferred` variables.
fn best_repair(draft: &Draft, rule: &Arc<Rule>, features: &[Predicate], preferred: &[Var]) -> Result<Option<Trial>> {
    let survey = Survey::new(draft.reasoner());
    let mut best: Option<(usize, Trial)> = None;
    for mut contrast in Contrast::all(draft.knowledge(), rule) {
        contrast.follow_links(&survey)?;
        for refinement in refinements(&survey, &contrast, features, preferred)? {
            draft.reasoner().budget.check()?;
            let Some(trial) = try_refinement(draft, rule, &refinement)? else { continue };
            // Turning an accepted case into an exception costs twice what eliminating an exception gains.
            let gain = trial.eliminated.len().saturating_sub(2 * trial.harmed.len());
            if gain > best.as_ref().map_or(0, |(gain, _)| *gain) {
                best = Some((gain, trial));
            }
            if gain >= contrast.exceptions.len() {
                break;
            }
        }
    }
    Ok(best.map(|(_, trial)| trial))
}

/// The relations that one side of a contrast is known to have, best first.
#[derive(Default)]
struct Relations {
    /// Relations in which the whole side shares one value, one interval or one concept.
    shared: Vec<Literal>,
    /// Weaker relations: they would have to list several plain values, or the side's values are unknown.
    loose: Vec<Literal>,
}

fn refinements(
    survey: &Survey,
    contrast: &Contrast,
    features: &[Predicate],
    preferred: &[Var],
) -> Result<Vec<Refinement>> {
    let mut names = VarNames::of(&contrast.rule);
    contrast.links.iter().for_each(|link| names.reserve(link.var));
    let (mut required, mut blocking) = (Vec::new(), Vec::new());
    // Under `not`, a new variable stands for any value.
    let mut unnamed = BTreeMap::new();
    for &feature in features {
        let fresh = names.fresh(&feature.name.to_string());
        unnamed.insert(Term::Var(fresh), Term::Var(names.anonymous()));
        required.push(relations(survey, contrast, &contrast.examples, feature, fresh, preferred)?);
        blocking.push(relations(survey, contrast, &contrast.exceptions, feature, fresh, preferred)?);
    }
    // A relation of a linked object comes with the links that lead to it.
    let linked = |relations: Vec<Literal>| {
        let mut all = Vec::new();
        for literal in
            Literal::outer_vars(&relations).into_iter().flat_map(|var| contrast.path_to(var)).chain(&relations)
        {
            all.extend((!all.contains(literal)).then(|| literal.clone()));
        }
        all
    };
    let require = |relations: Vec<Literal>| match contrast.except_when {
        None => Refinement::Require(relations),
        Some(index) => Refinement::Narrow(index, relations),
    };
    let block = |relations: Vec<Literal>| match contrast.except_when {
        None => [true, false]
            .map(|join| Refinement::ExceptWhen { relations: relations.clone(), join, explains: Explains::Exceptions })
            .to_vec(),
        Some(index) => {
            let negated = Literal::Not(relations).map_terms(&mut |term| *unnamed.get(&term).unwrap_or(&term));
            vec![Refinement::Narrow(index, vec![negated])]
        }
    };
    let each = |literals: &[Literal]| literals.iter().map(|literal| linked(vec![literal.clone()])).collect::<Vec<_>>();
    let all = |relations: &Relations| [relations.shared.clone(), relations.loose.clone()].concat();
    let mut refinements = Vec::new();
    match (&required[..], &blocking[..]) {
        ([required], [blocking]) => {
            refinements.extend(each(&required.shared).into_iter().map(require));
            refinements.extend(each(&all(blocking)).into_iter().flat_map(block));
            refinements.extend(each(&required.loose).into_iter().map(require));
        }
        // Two required relations can be found one at a time. Two that block only together must be tried as a pair.
        (_, [first, second]) => {
            for (a, b) in all(first).iter().flat_map(|a| all(second).into_iter().map(move |b| (a.clone(), b))) {
                refinements.extend(block(linked(vec![a, b])));
            }
        }
        _ => {}
    }
    Ok(refinements)
}

fn relations(
    survey: &Survey,
    contrast: &Contrast,
    contrast_cases: &[ContrastCase],
    feature: Predicate,
    fresh: Var,
    preferred: &[Var],
) -> Result<Relations> {
    let mut vars = contrast.vars();
    vars.sort_by_key(|var| !preferred.contains(var));
    let own_vars = contrast.own_vars();
    let rule_constants = constants(&contrast.rule);
    let mut found = Relations::default();
    for &var in &vars {
        let atom = |value: Term| {
            Literal::Atom(Atom::new(feature.name, [Term::Var(var), value].into_iter().take(feature.arity.into())))
        };
        let (mut linked, mut values, mut plain, mut has_any) = (Vec::new(), Vec::new(), BTreeSet::new(), false);
        let mut equal = Vec::new();
        for contrast_case in contrast_cases {
            for binding in &contrast_case.bindings {
                let Some(&object) = binding.get(&var) else { continue };
                let KnownValues::Values(held) = survey.held(contrast_case.case.scenario, feature, object)? else {
                    continue;
                };
                has_any = true;
                for &other in own_vars.iter().filter(|&&other| other != var) {
                    let Some(&value) = binding.get(&other).filter(|value| held.contains(value)) else { continue };
                    let is_object = contrast.rule.step.task.vars().any(|own| own == other)
                        || !survey.concepts(contrast_case.case.scenario, value)?.is_empty();
                    if is_object { &mut linked } else { &mut equal }.push(Term::Var(other));
                }
                linked.extend(
                    held.iter().filter(|value| rule_constants.contains(value)).map(|&value| Term::Value(value)),
                );
                if let [only] = held[..]
                    && !only.is_ordered()
                    && survey.concepts(contrast_case.case.scenario, only)?.is_empty()
                {
                    plain.insert(only);
                }
                values.extend(held.into_iter().map(Term::Value));
            }
        }
        found.shared.extend(commonest(linked).into_iter().map(atom));
        if has_any && plain.len() < 2 {
            found.shared.push(atom(Term::Var(fresh)));
        } else if has_any || is_absent_for_any(survey, contrast, var, feature)? {
            found.loose.push(atom(Term::Var(fresh)));
        }
        let pinned = commonest(values)
            .into_iter()
            .map(atom)
            .filter(|literal| !found.shared.contains(literal))
            .collect::<Vec<_>>();
        if plain.len() < 2 { &mut found.shared } else { &mut found.loose }.extend(pinned);
        // Two features being equal means little if there is only one plain value, such as `no`. With several, it means
        // more.
        if plain.len() < 2 { &mut found.loose } else { &mut found.shared }
            .extend(commonest(equal).into_iter().map(atom));
    }
    Ok(found)
}

/// Whether the expert has stated with `no` that an exception's object lacks the feature. If so, having any value at all
/// separates the cases.
fn is_absent_for_any(survey: &Survey, contrast: &Contrast, var: Var, feature: Predicate) -> Result<bool> {
    for contrast_case in &contrast.exceptions {
        let evaluator = survey.reasoner.evaluator(contrast_case.case.scenario);
        for &object in contrast_case.bindings.iter().filter_map(|binding| binding.get(&var)) {
            if !evaluator.lookup(Predicate::ABSENT, &[Some(feature.name), Some(object)])?.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn commonest(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort();
    let mut runs: Vec<&[Term]> = terms.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.into_iter().take(MAX_CONSTANTS).map(|run| run[0]).collect()
}

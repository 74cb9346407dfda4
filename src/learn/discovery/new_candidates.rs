//! Candidates that the expert has yet to name: new features, relations and concepts.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{Candidate, CandidateReason, MOST_ASKED, RuleImpact, settled_by, subjects};
use super::clustering::clustering;
use super::contrast::{Contrast, Identity, Side};
use crate::model::{CandidateKind, Result, Var};
use crate::reduce::Knowledge;

/// The priors of new extensions, relative to 1 for an existing feature with no evidence either way.
const NEW_FEATURE: f64 = 0.7;
const NEW_RELATION: f64 = 0.5;
const NEW_CONCEPT: f64 = 0.3;
/// The likelihood ratio from which exceptions are said to cluster on some objects.
const CLUSTERED: f64 = 100.0;
/// How many linked objects get a new feature offered, unless the exceptions cluster on more.
const MOST_LINKED: usize = 3;
/// How many exceptions a whole learned list asks about at first, and as many examples.
const ASKED_OF_LIST: usize = 8;

/// A kind of extension, and the variables that it is about.
type Slot = (CandidateKind, Vec<Var>);

/// A candidate for each variable that could separate examples from exceptions, and for each pair of variables that
/// separates more than either alone. The rules of a learned list share their candidates. Those of other rules are merged
/// if they concern the same objects.
pub fn unnamed_candidates(knowledge: &Knowledge, contrasts: &[Contrast]) -> Result<Vec<Candidate>> {
    let list_of = |contrast: &Contrast| {
        knowledge
            .teachings
            .list_with(contrast.rule.name)
            .map(|(definition, list)| (definition.outcome.feature, list.concept))
    };
    let mut groups: Vec<Vec<&Contrast>> = Vec::new();
    for contrast in contrasts {
        match groups.iter_mut().find(|group| list_of(contrast).is_some() && list_of(group[0]) == list_of(contrast)) {
            Some(group) => group.push(contrast),
            None => groups.push(vec![contrast]),
        }
    }
    let mut candidates: Vec<Candidate> = Vec::new();
    for group in groups {
        let is_list = list_of(group[0]).is_some();
        for found in candidates_of(knowledge, &group, if is_list { ASKED_OF_LIST } else { MOST_ASKED })? {
            match candidates.iter_mut().find(|other| !is_list && can_merge(other, &found)) {
                Some(other) => other.impacts.extend(found.impacts),
                None => candidates.push(found),
            }
        }
    }
    Ok(candidates)
}

/// The candidates for one condition, or for all the rules of a list. Each asks about up to `most` objects on each side.
fn candidates_of(knowledge: &Knowledge, group: &[&Contrast], most: usize) -> Result<Vec<Candidate>> {
    let (mut slots, mut order) = (BTreeMap::<Slot, Vec<(&Contrast, f64)>>::new(), Vec::new());
    for &contrast in group {
        for (kind, vars, prior) in slots_of(contrast) {
            order.extend((!slots.contains_key(&(kind, vars.clone()))).then(|| (kind, vars.clone())));
            slots.entry((kind, vars)).or_default().push((contrast, prior));
        }
    }
    let (mut candidates, mut linked) = (Vec::new(), 0);
    for slot @ (kind, vars) in &order {
        let mut candidate = Candidate { kind: *kind, feature: None, partner: None, impacts: Vec::new() };
        let mut parts =
            Vec::from_iter(slots[slot].iter().map(|&(contrast, prior)| (contrast, prior, contrast.separable(vars))));
        parts.retain(|(contrast, _, separable)| {
            let blank =
                RuleImpact { vars: vars.clone(), ..RuleImpact::new(contrast.rule.name, 0.0, CandidateReason::Unnamed) };
            let keys = Vec::from_iter(separable.iter().map(|contrast_case| contrast_case.key()));
            !knowledge.teachings.is_dismissed(&candidate.offer(&blank), &keys)
        });
        let Some(&(first, prior, _)) = parts.first() else { continue };
        let clustering = if vars.len() == 1 { clustering(group, vars[0]) } else { Default::default() };
        let is_clustered = clustering.ln_ratio >= CLUSTERED.ln();
        if !first.path_to(vars[0]).is_empty() && !is_clustered {
            if *kind == CandidateKind::Concept || clustering.ln_ratio < 0.0 || linked == MOST_LINKED {
                continue;
            }
            linked += 1;
        }
        let separable: usize = parts.iter().map(|(.., separable)| separable.len()).sum();
        let exceptions: usize = group.iter().map(|contrast| contrast.exceptions.len()).sum();
        let ln_odds =
            (prior * first.nearness(vars[0]) * separable as f64 / exceptions as f64).ln() + clustering.ln_ratio;
        let reason = if is_clustered { CandidateReason::Clustered(clustering) } else { CandidateReason::Unnamed };
        let mut earlier = 0;
        for (contrast, _, own) in parts {
            // Share the questions out among the rules, in proportion to their exceptions.
            let share = |count: usize| (most * count).div_ceil(separable);
            let asked = share(earlier + own.len()) - share(earlier);
            earlier += own.len();
            let subjects = subjects(contrast, &own, vars, asked, |_, _| Ok(true))?;
            candidate.impacts.push(RuleImpact {
                vars: vars.clone(),
                through: contrast.path_to(vars[0]).to_vec(),
                eliminates: settled_by(&subjects, &own, vars[0], |_, _| Ok(true))?,
                subjects,
                weight: own.len() as f64 / separable as f64,
                ..RuleImpact::new(contrast.rule.name, ln_odds, reason.clone())
            });
        }
        candidates.push(candidate);
    }
    Ok(candidates)
}

fn slots_of(contrast: &Contrast) -> Vec<(CandidateKind, Vec<Var>, f64)> {
    let (vars, own) = (contrast.vars(), contrast.own_vars().len());
    let separated =
        |vars: &[Var]| BTreeSet::from_iter(contrast.separable(vars).iter().map(|contrast_case| contrast_case.key()));
    let alone: Vec<_> = vars.iter().map(|&var| separated(&[var])).collect();
    let mut slots = Vec::new();
    for (first, &var) in vars.iter().enumerate() {
        if !alone[first].is_empty() {
            slots.push((CandidateKind::Feature, vec![var], NEW_FEATURE));
            slots.push((CandidateKind::Concept, vec![var], NEW_CONCEPT));
        }
        for (second, &other) in vars.iter().enumerate().take(own).skip(first + 1) {
            if separated(&[var, other]).len() > alone[first].len().max(alone[second].len()) {
                slots.push((CandidateKind::Feature, vec![var, other], NEW_RELATION));
            }
        }
    }
    slots
}

/// Whether two unnamed candidates could be the same feature: they share an object, and split their objects
/// consistently.
fn can_merge(candidate: &Candidate, single: &Candidate) -> bool {
    let impact = &single.impacts[0];
    let compatible = |other: &RuleImpact| other.rule != impact.rule && other.vars.len() == impact.vars.len();
    let sides = |candidate: &Candidate| {
        [Side::Example, Side::Exception].map(|side| -> BTreeSet<Identity> {
            let subjects = candidate.subjects().filter(|subject| subject.side == side);
            subjects
                .map(|subject| (subject.case.scenario, [subject.object].into_iter().chain(subject.other).collect()))
                .collect()
        })
    };
    if candidate.kind != single.kind || !candidate.impacts.iter().all(compatible) {
        return false;
    }
    let ([examples, exceptions], [our_examples, our_exceptions]) = (sides(candidate), sides(single));
    let alike = !examples.is_disjoint(&our_examples) || !exceptions.is_disjoint(&our_exceptions);
    // The sides may also be swapped throughout, as when two rules give opposite results. A mix of both is a conflict.
    let opposite = !examples.is_disjoint(&our_exceptions) || !exceptions.is_disjoint(&our_examples);
    alike != opposite
}

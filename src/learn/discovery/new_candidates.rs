//! Candidates that the expert has yet to name: new features, relations and concepts.

use std::collections::BTreeSet;

use super::candidate::{Candidate, CandidateReason, RuleImpact, subjects};
use super::contrast::{Contrast, Identity, Side};
use crate::model::{CandidateKind, Result, Var};
use crate::reduce::Knowledge;

/// The priors of new extensions, relative to 1 for an existing feature with no evidence either way.
const NEW_FEATURE: f64 = 0.7;
const NEW_RELATION: f64 = 0.5;
const NEW_CONCEPT: f64 = 0.3;

/// A candidate for each variable that could separate examples from exceptions, and for each pair of variables that
/// separates more than either alone. Candidates of different rules are merged if they concern the same objects.
pub fn unnamed_candidates(knowledge: &Knowledge, contrasts: &[Contrast]) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for contrast in contrasts {
        for (kind, vars, prior) in slots(contrast) {
            let exceptions = contrast.separable(&vars);
            let impact = RuleImpact {
                rule: contrast.rule.name,
                eliminates: exceptions.iter().map(|contrast_case| contrast_case.key()).collect(),
                subjects: subjects(contrast, &exceptions, &vars, |_, _| Ok(true))?,
                vars,
                ln_odds: (prior * exceptions.len() as f64 / contrast.exceptions.len() as f64).ln(),
                ln_context: 0.0,
                reason: CandidateReason::Unnamed,
            };
            let alone = Candidate { kind, feature: None, partner: None, impacts: vec![impact] };
            if knowledge.teachings.is_dismissed(&alone.offer(&alone.impacts[0]), &alone.impacts[0].eliminates) {
                continue;
            }
            match candidates.iter_mut().find(|other| can_merge(other, &alone)) {
                Some(other) => other.impacts.extend(alone.impacts),
                None => candidates.push(alone),
            }
        }
    }
    Ok(candidates)
}

fn slots(contrast: &Contrast) -> Vec<(CandidateKind, Vec<Var>, f64)> {
    let vars = contrast.vars();
    let separated =
        |vars: &[Var]| BTreeSet::from_iter(contrast.separable(vars).iter().map(|contrast_case| contrast_case.key()));
    let alone: Vec<_> = vars.iter().map(|&var| separated(&[var])).collect();
    let mut slots = Vec::new();
    for (first, &var) in vars.iter().enumerate() {
        if !alone[first].is_empty() {
            slots.push((CandidateKind::Feature, vec![var], NEW_FEATURE));
            slots.push((CandidateKind::Concept, vec![var], NEW_CONCEPT));
        }
        for (second, &other) in vars.iter().enumerate().skip(first + 1) {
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

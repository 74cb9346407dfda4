//! Finds the features that would fit the examples but must not be used: identifiers, and leaks of the outcome.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identifiers::is_identifier;
use crate::learn::induction::{Concept, Evidence, Feature};
use crate::model::Value;

/// A feature leaks if its blanks tell more than this share of the outcome's entropy.
const TOLD_BY_BLANKS: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Its values only identify an object: a person's name, a case number or a row counter.
    Identifier,
    /// It leaks the outcome: it is filled in only once the decision is made.
    GivesAway,
}

/// Why the feature must be left out, if it must. `objects` is everything that has a concept or a feature.
pub fn of_feature(feature: &Feature, evidence: &Evidence, objects: &FxHashSet<Value>) -> Option<Flaw> {
    // It was asked about for past decisions, so it is no sign of a leak that only those have it.
    if evidence.elicited.contains(&feature.name) {
        return None;
    }
    let is_filled = |object| !feature.of(object).is_empty();
    let undecided = evidence.undecided.len();
    let filled = evidence.undecided.iter().filter(|&&object| is_filled(object)).count();
    let suspect = if filled > 0 {
        false
    } else if undecided >= 3 {
        spells_outcome(feature, evidence) || follows_outcome(feature, evidence)
    } else {
        follows_outcome(feature, evidence)
    };
    if suspect || is_only_for_decided(evidence, is_filled) {
        return Some(Flaw::GivesAway);
    }
    is_identifier(feature, objects).then_some(Flaw::Identifier)
}

pub fn of_concept(concept: &Concept, evidence: &Evidence) -> Option<Flaw> {
    let has = |object| concept.members.contains(&object);
    // A concept that every example is in cannot affect the rules, so it is not reported.
    let varies = !evidence.labels.iter().all(|&(object, _)| has(object));
    (varies && !evidence.elicited.contains(&concept.name) && is_only_for_decided(evidence, has))
        .then_some(Flaw::GivesAway)
}

/// Whether `has` holds far less often among the undecided objects than among the examples.
fn is_only_for_decided(evidence: &Evidence, has: impl Fn(Value) -> bool) -> bool {
    let decided = evidence.labels.iter().filter(|&&(object, _)| has(object)).count();
    let expected = decided as f32 / evidence.labels.len() as f32 * evidence.undecided.len() as f32;
    let undecided = evidence.undecided.iter().filter(|&&object| has(object)).count();
    // A few examples may have been picked precisely because they have it, so allow no undecided object at all then.
    let allowed = if decided >= 30 { expected / 20.0 } else { 0.0 };
    decided >= 3 && expected >= 5.0 && undecided as f32 <= allowed
}

/// Whether it is blank for all the examples of some outcomes and filled for most of another's, so that its blanks alone
/// tell much of the outcome.
fn follows_outcome(feature: &Feature, evidence: &Evidence) -> bool {
    // For each outcome: its examples, those that are filled, and those that are blank.
    let mut counts: BTreeMap<Value, (usize, usize, usize)> = BTreeMap::new();
    for &(object, outcome) in &evidence.labels {
        let (all, filled, blank) = counts.entry(outcome).or_default();
        *all += 1;
        *filled += usize::from(!feature.of(object).is_empty());
        *blank += usize::from(feature.missing.contains(&object));
    }
    let common = || counts.values().filter(|&&(all, ..)| all >= 5);
    let blank: usize = common().filter(|&&(all, _, blank)| blank * 100 >= all * 97).map(|counts| counts.0).sum();
    let nats = |count: usize| count as f32 * (evidence.labels.len() as f32 / count.max(1) as f32).ln();
    let entropy: f32 = counts.values().map(|counts| nats(counts.0)).sum();
    common().any(|&(all, filled, _)| filled * 2 >= all)
        && nats(blank) + nats(evidence.labels.len() - blank) > TOLD_BY_BLANKS * entropy
}

/// Whether its values are the outcomes under other names.
fn spells_outcome(feature: &Feature, evidence: &Evidence) -> bool {
    let mut meanings: FxHashMap<&[Value], Value> = FxHashMap::default();
    let agrees =
        |&(object, outcome): &(Value, Value)| *meanings.entry(feature.of(object)).or_insert(outcome) == outcome;
    evidence.labels.iter().all(agrees) && (2..=evidence.labels.len() / 3).contains(&meanings.len())
}

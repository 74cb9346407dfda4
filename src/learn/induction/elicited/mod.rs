//! Learning with a feature that the expert has adopted, and has given for only some of the examples.
//!
//! The list is first learned without the feature, whose `answers` then serve in one of two ways:
//!
//! - If one test of the feature tells the list's exceptions from its examples, `split` adds that test.
//! - If none does, or many errors remain, `imputation` draws `guesses` for the blanks, with the help of a `vote`, and
//!   the list is learned from the answers and the guesses. The guesses never leave this module.
//!
//! A `trial` shows whether the guesses help, and where an answer would. `telling` picks the objects to ask about next.

mod answers;
mod guesses;
mod imputation;
mod split;
mod telling;
mod trial;
mod vote;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::answers::Answers;
pub use self::telling::{Questions, telling_objects};
use super::evidence::rows::sample;
use super::found::{MOST_UNDECIDED, search};
use super::probes::paths::Graph;
use super::{Cap, Evidence, Found, Probe};
use crate::model::{Budget, Result, Value};

/// Blanks are guessed once this many examples have an answer.
const ENOUGH_TO_GUESS: usize = 10;
/// Blanks are guessed for as many examples as it takes to have this many.
const MOST_GUESSED: usize = 2_000;
/// A split is enough if the list is then right about this share of the examples that have an answer.
const NEARLY_ALL: f32 = 0.9;
/// The gain, in standard errors, by which a feature must prove its use.
const CLEAR_GAIN: f32 = 1.25;

/// Learns the list. There must be at least one label. The result depends on the evidence alone, not on its order.
pub fn induce(evidence: &Evidence, budget: &Budget) -> Result<Found> {
    if evidence.elicited.is_empty() {
        return search(evidence, budget);
    }
    let graph = Graph::of(evidence);
    let all = Vec::from_iter(evidence.elicited.iter().filter_map(|&name| Answers::about(name, evidence, &graph)));
    let sparse = Vec::from_iter(all.iter().filter(|answers| answers.is_sparse()).cloned());
    let with_splits = |mut found: Found| {
        for answers in &all {
            if !found.reads(answers.name) {
                split::split_rules(&mut found, answers, evidence, &graph);
            }
        }
        found
    };
    let plain = search(&evidence.without(&Vec::from_iter(sparse.iter().map(|answers| answers.name))), budget)?;
    let mut found = with_splits(plain.clone());
    let used = |found: &Found| sparse.iter().filter(|answers| found.reads(answers.name)).count();
    let settled = if fits_answers(&found, &sparse) { used(&found) } else { 0 };
    if settled < sparse.len()
        && let Some(guessed) = with_guesses(evidence, &sparse, &plain, budget)?.map(with_splits)
        && used(&guessed) > settled
    {
        found = guessed;
    }
    found.once_known = chance_once_known(&found, &plain, &sparse, evidence, &graph);
    Ok(found)
}

/// Whether some example leads to an object that has a value for the feature.
pub fn concerns(evidence: &Evidence, name: Value) -> bool {
    Answers::about(name, evidence, &Graph::of(evidence)).is_some()
}

/// Whether cross-validation finds the list right about nearly all the examples that have an answer.
fn fits_answers(found: &Found, sparse: &[Answers]) -> bool {
    let held_out = FxHashMap::from_iter(found.held_out.iter().copied());
    let is_right = |(example, outcome)| Some(*held_out.get(&example)? == Some(outcome));
    let tried = Vec::from_iter(sparse.iter().flat_map(Answers::examples).filter_map(is_right));
    tried.iter().filter(|&&is_right| is_right).count() as f32 >= NEARLY_ALL * tried.len() as f32
}

/// The list that is learned with the blanks guessed. `None` if the answers are too few, or show no use.
fn with_guesses(evidence: &Evidence, sparse: &[Answers], plain: &Found, budget: &Budget) -> Result<Option<Found>> {
    let (enough, few): (Vec<_>, Vec<_>) =
        sparse.iter().cloned().partition(|one| one.examples().len() >= ENOUGH_TO_GUESS);
    if enough.is_empty() {
        return Ok(None);
    }
    let unwanted = Vec::from_iter(few.iter().map(|one| one.name).chain(plain.left_out.iter().map(|one| one.0)));
    let sample = sampled(evidence, &enough, MOST_GUESSED, |_| false).without(&unwanted);
    let graph = Graph::of(&sample);
    let mut guessed = Vec::from_iter(enough.iter().filter_map(|one| Answers::about(one.name, &sample, &graph)));
    guessed.retain(|answers| !answers.blank.is_empty());
    let filled = if guessed.is_empty() { &sample } else { &imputation::impute(&sample, &guessed, budget)? };
    if !helps(filled, &enough, budget)? {
        return Ok(None);
    }
    let mut found = search(filled, budget)?;
    // The guesses were drawn to fit the outcomes, so they must not make a rule sure.
    let is_guessed = |probe: &Probe| guessed.iter().any(|answers| probe.reads(answers.name));
    let mut is_after_guess = false;
    for rule in &mut found.rules {
        is_after_guess |= rule.when.iter().any(is_guessed);
        rule.sure_if.retain(|tests| !is_after_guess && !tests.iter().any(is_guessed));
    }
    found.left_out.extend(&plain.left_out);
    found.caps.extend((sample.labels.len() < evidence.labels.len()).then_some(Cap::Labels(sample.labels.len())));
    Ok(Some(found))
}

/// Whether the features clearly improve the forecasts for the examples that have an answer.
/// On the other examples, the guesses can make even an irrelevant feature look useful.
fn helps(filled: &Evidence, features: &[Answers], budget: &Budget) -> Result<bool> {
    let names = Vec::from_iter(features.iter().map(|answers| answers.name));
    let (with, without) = (trial::forecasts(filled, budget)?, trial::forecasts(&filled.without(&names), budget)?);
    let answered = BTreeSet::from_iter(features.iter().flat_map(Answers::examples));
    let gain = |(example, _)| Some(without.get(&example)?.brier_score() - with.get(&example)?.brier_score());
    let gains = Vec::from_iter(answered.into_iter().filter_map(gain));
    Ok(gains.iter().sum::<f32>() > CLEAR_GAIN * gains.iter().map(|gain| gain * gain).sum::<f32>().sqrt())
}

/// The examples that have an answer, and enough others to make `most`. Those that `can_wait` are taken last.
fn sampled(evidence: &Evidence, features: &[Answers], most: usize, can_wait: impl Fn(Value) -> bool) -> Evidence {
    let mut kept = FxHashSet::from_iter(features.iter().flat_map(Answers::examples).map(|(object, _)| object));
    let labelled = Vec::from_iter(evidence.labels.iter().map(|&(object, _)| object));
    let mut others = sample(&labelled, usize::MAX);
    others.retain(|object| !kept.contains(object));
    let room = most.saturating_sub(kept.len());
    // Keep the last half of the room for a fair sample.
    let urgent = Vec::from_iter(others.iter().copied().filter(|&object| !can_wait(object)).take(room / 2));
    kept.extend(&urgent);
    let fair = Vec::from_iter(others.iter().filter(|object| !kept.contains(object)).take(room - urgent.len()).copied());
    kept.extend(fair.into_iter().chain(sample(&evidence.undecided, MOST_UNDECIDED)));
    evidence.without_objects(
        &labelled.iter().chain(&evidence.undecided).copied().filter(|one| !kept.contains(one)).collect(),
    )
}

/// The chance that the list is right about an example that waits for a value, once that value is known.
///
/// It is estimated from the held-out examples that have an answer. Those were picked for being hard, so the ones that
/// the `plain` list gets wrong and the ones that it gets right are counted apart, and weighted as among the waiting.
fn chance_once_known(
    found: &Found,
    plain: &Found,
    sparse: &[Answers],
    evidence: &Evidence,
    graph: &Graph,
) -> Option<f32> {
    let read = Vec::from_iter(sparse.iter().filter(|answers| found.reads(answers.name)));
    let was_right = |&(object, outcome): &(Value, Value)| usize::from(plain.leaning(graph, object) == Some(outcome));
    let held_out = FxHashMap::from_iter(found.held_out.iter().copied());
    let (mut tried, mut right, mut waiting) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for example in read.iter().flat_map(|answers| answers.examples()).filter(|one| held_out.contains_key(&one.0)) {
        tried[was_right(&example)] += 1.0;
        right[was_right(&example)] += f32::from(held_out[&example.0] == Some(example.1));
    }
    for example in evidence.labels.iter().filter(|example| !read.is_empty() && found.is_unknown(graph, example.0)) {
        waiting[was_right(example)] += 1.0;
    }
    let expected =
        |side: usize| waiting[side] * if tried[side] > 0.0 { right[side] / tried[side] } else { side as f32 };
    (waiting[0] + waiting[1] > 0.0).then(|| (expected(0) + expected(1)) / (waiting[0] + waiting[1]))
}

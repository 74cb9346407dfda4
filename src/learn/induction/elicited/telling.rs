//! Which objects to ask about next: those whose answer would teach the most.

use fastrand::Rng;

use super::answers::Answers;
use super::guesses::{Guesses, normalised};
use super::imputation::impute;
use super::{ENOUGH_TO_GUESS, MOST_GUESSED, sampled};
use crate::learn::induction::Evidence;
use crate::learn::induction::evidence::rows::shuffle_key;
use crate::learn::induction::probes::paths::Graph;
use crate::model::{Budget, Result, Value};

/// The questions are chosen among this many examples, or twice as many as have an answer.
const MOST_WEIGHED: usize = 600;
/// The information, in nats, that any answer is assumed to have.
const LEAST_INFORMATION: f32 = 0.005;
/// How much less an answer is worth if the present rules are right about its examples without it.
const UNNEEDED: f32 = 0.02;

/// What is left to ask about an adopted feature.
pub struct Questions {
    /// How many objects have an answer.
    pub answered: usize,
    /// Objects that have none, the most telling first. Each comes with an example that leads to it.
    pub objects: Vec<(Value, Value)>,
}

/// `None` if no example leads to an object that has the feature. `is_in_doubt` says whether the present rules get an
/// example wrong, or cannot decide it.
pub fn telling_objects(
    evidence: &Evidence,
    name: Value,
    is_in_doubt: impl Fn(Value) -> bool,
    budget: &Budget,
) -> Result<Option<Questions>> {
    let Some(all) = Answers::about(name, evidence, &Graph::of(evidence)) else { return Ok(None) };
    let answered = all.known.len();
    if !all.blank.iter().flat_map(|holder| &holder.examples).any(|example| is_in_doubt(example.0)) {
        return Ok(Some(Questions { answered, objects: Vec::new() }));
    }
    let most = MOST_WEIGHED.max(2 * all.examples().len());
    let sample = sampled(evidence, &[all], most, |example| !is_in_doubt(example));
    let Some(answers) = Answers::about(name, &sample, &Graph::of(&sample)) else { return Ok(None) };
    let mut gains = vec![0.0; answers.blank.len()];
    if (ENOUGH_TO_GUESS..MOST_GUESSED).contains(&answers.examples().len()) && !gains.is_empty() {
        let (_, guesses) = impute(&sample, std::slice::from_ref(&answers), budget)?;
        gains = (0..gains.len()).map(|nth| information(&guesses[0], nth)).collect();
    }
    let drawn = answers.blank.iter().zip(&gains).map(|(holder, gain)| {
        let in_doubt = holder.examples.iter().find(|example| is_in_doubt(example.0));
        let weight = (gain + LEAST_INFORMATION).powi(2) * if in_doubt.is_some() { 1.0 } else { UNNEEDED };
        // Draw at random by weight. The very best objects are often alike, and would teach the same thing.
        let mut rng = Rng::with_seed(shuffle_key(holder.object) ^ answered as u64);
        (-rng.f32().ln() / weight, holder.object, in_doubt.unwrap_or(&holder.examples[0]).0)
    });
    let mut drawn = Vec::from_iter(drawn);
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    let objects = drawn.into_iter().map(|(_, object, example)| (object, example)).collect();
    Ok(Some(Questions { answered, objects }))
}

/// How far the rounds disagree about a blank's value: the mutual information between that value and the rules. This is
/// the BALD criterion of Houlsby et al. (2011).
fn information(guesses: &Guesses, blank: usize) -> f32 {
    let entropy = |chances: &[f32]| -chances.iter().map(|chance| chance * (chance + 1e-9).ln()).sum::<f32>();
    let prior = &guesses.priors[blank];
    let posterior = |round: &Vec<Vec<f32>>| normalised(round[blank].iter().zip(prior).map(|(one, prior)| one * prior));
    let rounds = Vec::from_iter(guesses.likelihoods.iter().map(posterior));
    let mean = normalised((0..prior.len()).map(|group| rounds.iter().map(|round| round[group]).sum()));
    (entropy(&mean) - rounds.iter().map(|round| entropy(round)).sum::<f32>() / rounds.len() as f32).max(0.0)
}

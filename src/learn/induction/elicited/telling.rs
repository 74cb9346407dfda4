//! Which objects to ask about next: those whose answer would teach the most.
//!
//! An answer teaches most where the other facts leave the outcome open, or point to another outcome than the example had.
//! Drawing examples by that is local case-control sampling (Fithian and Hastie, 2014).

use fastrand::Rng;

use super::answers::Answers;
use super::sampled;
use super::trial::{Forecast, forecasts};
use crate::learn::induction::Evidence;
use crate::learn::induction::evidence::rows::shuffle_key;
use crate::learn::induction::probes::paths::Graph;
use crate::model::{Budget, Result, Value};

/// The questions are chosen among this many examples, or twice as many as have an answer.
const MOST_WEIGHED: usize = 600;
/// How much less an example counts if the present rules are right about it without the answer.
const UNNEEDED: f32 = 0.2;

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
    let forecasts = forecasts(&sample.without(&[name]), budget)?;
    let weight = |&(example, _): &(Value, Value)| {
        forecasts.get(&example).map_or(1.0, promise) * if is_in_doubt(example) { 1.0 } else { UNNEEDED }
    };
    let drawn = answers.blank.iter().map(|holder| {
        let in_doubt = holder.examples.iter().find(|example| is_in_doubt(example.0));
        // Draw at random by weight. The very best objects are often alike, and would teach the same thing.
        let mut rng = Rng::with_seed(shuffle_key(holder.object) ^ answered as u64);
        let key = -rng.f32().ln() / holder.examples.iter().map(weight).sum::<f32>();
        (key, holder.object, in_doubt.unwrap_or(&holder.examples[0]).0)
    });
    let mut drawn = Vec::from_iter(drawn);
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    let objects = drawn.into_iter().map(|(_, object, example)| (object, example)).collect();
    Ok(Some(Questions { answered, objects }))
}

/// The teachers may be wrong, so no example gets zero.
fn promise(forecast: &Forecast) -> f32 {
    (forecast.impurity + 0.04).powi(2) * (1.05 - forecast.chance).sqrt()
}

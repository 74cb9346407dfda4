//! Cross-validation: what the examples that were held out say about the teachers.

use super::blend::{Blend, TEACHERS};
use crate::learn::induction::evidence::rows::{Bits, ExampleRows};

const FOLDS: usize = 5;
/// No more folds are run once this many examples have been held out.
const ENOUGH_TRIALS: usize = 2_000;
/// The prior weights of the teachers, and how many held-out examples that prior is worth.
pub const USUAL_BLEND: Blend = [0.3, 0.25, 0.2, 0.2, 0.05];
const PRIOR_TRIALS: f32 = 6.0;

/// An example's outcome, and the chances that each teacher gave it without having seen it.
pub struct HeldOutExample<'a> {
    pub outcome: usize,
    pub opinions: [&'a [f32]; TEACHERS],
    /// What the leading list gave it.
    pub leader: Option<usize>,
    /// The share of the undecided objects about which the teachers were in more doubt.
    pub ease: f32,
}

impl HeldOutExample<'_> {
    pub fn probabilities(&self, blend: Blend) -> Vec<f32> {
        let chance = |outcome: usize| self.opinions.iter().zip(blend).map(|(own, weight)| weight * own[outcome]).sum();
        (0..self.opinions[0].len()).map(chance).collect()
    }
}

/// The training sets: first all the rows, then all but a fifth for each fold that is run.
pub fn folds(rows: &ExampleRows) -> Vec<Bits> {
    let labels = rows.labelled().len();
    let tried = if labels < 2 * FOLDS { 0 } else { ENOUGH_TRIALS.div_ceil(labels / FOLDS).min(FOLDS) };
    let held_out = (0..tried).map(|fold| rows.select(|row| row >= labels || row % FOLDS != fold));
    std::iter::once(rows.select(|_| true)).chain(held_out).collect()
}

/// Stacking: weights each teacher by how well it predicts the held-out examples, using expectation maximisation.
pub fn blend(held_out_examples: &[HeldOutExample]) -> Blend {
    let mut blend = USUAL_BLEND;
    for _ in 0..50 {
        let mut credit = USUAL_BLEND.map(|weight| weight * PRIOR_TRIALS);
        for trial in held_out_examples {
            let parts: Blend = std::array::from_fn(|nth| blend[nth] * (trial.opinions[nth][trial.outcome] + 0.02));
            let all: f32 = parts.iter().sum();
            credit.iter_mut().zip(parts).for_each(|(credit, part)| *credit += part / all);
        }
        blend = credit.map(|credit| credit / (held_out_examples.len() as f32 + PRIOR_TRIALS));
    }
    blend
}

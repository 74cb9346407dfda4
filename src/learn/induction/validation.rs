//! Cross-validation: what the examples that were held out say about the teachers.

use super::rows::{Bits, Rows};
use super::teachers::{Blend, TEACHERS, likeliest};

const FOLDS: usize = 5;
/// So many held-out examples are enough.
const ENOUGH_TRIALS: usize = 2_000;

/// An example's outcome, and the chances that each teacher gave it without having seen it.
pub struct Trial<'a> {
    pub outcome: usize,
    pub opinions: [&'a [f32]; TEACHERS],
}

/// The rows to learn from: all of them, and then all but a fifth, for each fifth that is worth trying.
pub fn folds(rows: &Rows) -> Vec<Bits> {
    let labels = rows.labelled().len();
    let tried = if labels < 2 * FOLDS { 0 } else { ENOUGH_TRIALS.div_ceil(labels / FOLDS).min(FOLDS) };
    let held_out = (0..tried).map(|fold| rows.select(|row| row >= labels || row % FOLDS != fold));
    std::iter::once(rows.select(|_| true)).chain(held_out).collect()
}

/// Stacking: each teacher counts by how well it explains the trials, as found by expectation maximisation.
pub fn blend(trials: &[Trial]) -> Blend {
    let usual = [0.4_f32, 0.3_f32, 0.3_f32];
    let prior = 3.0_f32;
    let mut blend = usual;
    for _ in 0..50 {
        let mut credit = usual.map(|weight| weight * prior);
        for trial in trials {
            let parts: Blend = std::array::from_fn(|nth| blend[nth] * (trial.opinions[nth][trial.outcome] + 0.02));
            let all: f32 = parts.iter().sum();
            credit.iter_mut().zip(parts).for_each(|(credit, part)| *credit += part / all);
        }
        blend = credit.map(|credit| credit / (trials.len() as f32 + prior));
    }
    blend
}

/// Platt scaling: turns the teachers' chance for an outcome into the risk that it is wrong.
#[derive(Clone, Copy)]
pub struct Calibration {
    slope: f32,
    shift: f32,
}

impl Calibration {
    pub fn new(trials: &[Trial], blend: Blend) -> Calibration {
        let record = |trial: &Trial| {
            let chance =
                |outcome: usize| trial.opinions.iter().zip(blend).map(|(own, weight)| weight * own[outcome]).sum();
            let chances: Vec<f32> = (0..trial.opinions[0].len()).map(chance).collect();
            let favourite = likeliest(&chances);
            (log_odds(chances[favourite]), f32::from(favourite != trial.outcome))
        };
        let records: Vec<(f32, f32)> = trials.iter().map(record).collect();
        let stiffness = 4.0_f32;
        let mut fit = Calibration { slope: 1.0, shift: 0.0 };
        // Newton's method on each parameter in turn, with a prior that the chances are true as they stand.
        for _ in 0..20 {
            let step = |fit: Calibration, offset: f32, input: fn(f32) -> f32| {
                let (mut gradient, mut curvature) = (-stiffness * offset, stiffness);
                for &(odds, wrong) in &records {
                    let risk = fit.risk_at(odds);
                    gradient += (risk - wrong) * input(odds);
                    curvature += risk * (1.0 - risk) * input(odds).powi(2);
                }
                (gradient / curvature).clamp(-0.3, 0.3)
            };
            fit.slope += step(fit, fit.slope - 1.0, |odds| odds);
            fit.shift += step(fit, fit.shift, |_| 1.0);
        }
        fit
    }

    pub fn risk(self, chance: f32) -> f32 {
        self.risk_at(log_odds(chance))
    }

    fn risk_at(self, log_odds: f32) -> f32 {
        1.0 / (1.0 + (self.slope * log_odds + self.shift).exp())
    }
}

fn log_odds(chance: f32) -> f32 {
    let chance = chance.clamp(0.002, 0.998);
    (chance / (1.0 - chance)).ln()
}

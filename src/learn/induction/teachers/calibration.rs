//! Calibrates the teachers' probabilities on held-out examples.

use super::blend::{Blend, likeliest};
use super::validation::HeldOutExample;

/// The precision of the prior that the probabilities are already calibrated.
const STIFFNESS: f32 = 4.0;

/// Platt scaling: turns the teachers' probability for an outcome into the probability that it is wrong.
#[derive(Clone, Copy)]
pub struct Calibration {
    slope: f32,
    shift: f32,
}

impl Calibration {
    pub fn new(held_out_examples: &[HeldOutExample], blend: Blend) -> Calibration {
        let record = |trial: &HeldOutExample| {
            let probabilities = trial.probabilities(blend);
            let favourite = likeliest(&probabilities);
            (log_odds(probabilities[favourite]), f32::from(favourite != trial.outcome))
        };
        let records: Vec<(f32, f32)> = held_out_examples.iter().map(record).collect();
        let mut fit = Calibration { slope: 1.0, shift: 0.0 };
        // Newton's method on each parameter in turn.
        for _ in 0..20 {
            let step = |fit: Calibration, offset: f32, input: fn(f32) -> f32| {
                let (mut gradient, mut curvature) = (-STIFFNESS * offset, STIFFNESS);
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

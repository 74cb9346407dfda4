//! Cross-validation: what the examples that were held out say about the teachers.

use super::problem::Problem;
use super::rows::{Bits, Rows};
use super::teachers::{Blend, TEACHERS, Teachers, VOTE_ALONE, likeliest};

const FOLDS: usize = 5;
/// So many held-out examples are enough.
const ENOUGH_TRIALS: usize = 2_000;

/// An example's outcome, and the chances that each teacher gave it without having seen it.
pub struct Trial<'a> {
    pub outcome: usize,
    pub opinions: [&'a [f32]; TEACHERS],
    pub leader_is_right: bool,
}

impl Trial<'_> {
    fn chances(&self, blend: Blend) -> Vec<f32> {
        let chance = |outcome: usize| self.opinions.iter().zip(blend).map(|(own, weight)| weight * own[outcome]).sum();
        (0..self.opinions[0].len()).map(chance).collect()
    }
}

/// What the trials show.
pub struct Diagnosis {
    pub blend: Blend,
    pub calibration: Calibration,
    pub signal: Signal,
}

/// What the labels have to teach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// Nothing but how common each outcome is.
    Noise,
    /// The leading list explains them. Imitating the teachers would only pad it.
    Plain,
    /// The teachers know more than any rival list.
    Diffuse,
}

impl Diagnosis {
    /// `teachers` learned from all the examples.
    pub fn new(problem: &Problem, teachers: &Teachers, trials: &[Trial]) -> Diagnosis {
        let blend = if problem.is_sparse_graph() { VOTE_ALONE } else { blend(trials) };
        let signal = signal(teachers, trials, blend, problem.is_sparse_graph());
        Diagnosis { blend, calibration: Calibration::new(trials, blend), signal }
    }
}

fn signal(teachers: &Teachers, trials: &[Trial], blend: Blend, is_sparse_graph: bool) -> Signal {
    let labels = &teachers.table.labels;
    let mut shares = vec![0.0; teachers.table.outcomes];
    labels.iter().for_each(|&label| shares[label] += 1.0 / labels.len() as f32);
    let (mut foresight, mut errors) = (0.0, 0);
    for trial in trials {
        let chances = trial.chances(blend);
        foresight += ((chances[trial.outcome] + 0.01) / (shares[trial.outcome] + 0.01)).ln();
        errors += usize::from(likeliest(&chances) != trial.outcome);
    }
    let tests: usize = teachers.drafts[0].iter().map(|(tests, _)| tests.len()).sum();
    let misfits = (0..labels.len()).filter(|&row| teachers.leader_gives(row) != labels[row]).count();
    let leader_errors = trials.iter().filter(|trial| !trial.leader_is_right).count();
    let is_exact =
        misfits == 0 && (trials.is_empty() && !is_sparse_graph || tests * 25.0_f32 as usize <= labels.len() + 15);
    let holds_up = leader_errors <= errors && (leader_errors + 1) as f32 <= 0.035_f32 * trials.len() as f32;
    let bar = (2.0_f32 * (labels.len() as f32 / 50.0).ln()).clamp(0.0, 4.0);
    if is_exact || holds_up {
        Signal::Plain
    } else if !is_sparse_graph && foresight.max(-3.0_f32) + teachers.saving.max(0.0) < bar {
        Signal::Noise
    } else {
        Signal::Diffuse
    }
}

/// The rows to learn from: all of them, and then all but a fifth, for each fifth that is worth trying.
pub fn folds(rows: &Rows) -> Vec<Bits> {
    let labels = rows.labelled().len();
    let tried = if labels < 2 * FOLDS { 0 } else { ENOUGH_TRIALS.div_ceil(labels / FOLDS).min(FOLDS) };
    let held_out = (0..tried).map(|fold| rows.select(|row| row >= labels || row % FOLDS != fold));
    std::iter::once(rows.select(|_| true)).chain(held_out).collect()
}

/// Stacking: each teacher counts by how well it explains the trials, as found by expectation maximisation.
fn blend(trials: &[Trial]) -> Blend {
    let usual = [0.3_f32, 0.25_f32, 0.2_f32, 0.2_f32, 0.05_f32];
    let prior = 3.0_f32;
    let mut blend = usual;
    for _ in 0..50 {
        let mut credit = usual.map(|weight| weight * prior);
        for trial in trials {
            let parts: Blend = std::array::from_fn(|nth| blend[nth] * (trial.opinions[nth][trial.outcome] + 0.02_f32));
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
    fn new(trials: &[Trial], blend: Blend) -> Calibration {
        let record = |trial: &Trial| {
            let chances = trial.chances(blend);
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

//! Uses cross-validation to classify the labels: noise, explained by a short list, or too complex for one.

use super::blend::{Blend, Teachers, VOTE_ALONE, likeliest};
use super::calibration::Calibration;
use super::validation::{self, HeldOutExample};
use crate::learn::induction::bins::problem::Problem;

/// A list that fits every example is trusted if there are ten examples for its first test and this many for each other.
const EXAMPLES_A_TEST: usize = 25;
/// The share of the held-out examples that a plain list may get wrong.
const PLAIN_ERRORS: f32 = 0.035;
/// The share of the examples that a plain list must decide, in spite of blanks.
const PLAIN_DECIDED: f32 = 0.8;

pub struct Diagnosis {
    pub blend: Blend,
    pub calibration: Calibration,
    pub signal: Signal,
}

/// How much structure the labels have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// None: only the frequency of each outcome can be learned.
    Noise,
    /// The leading list explains them. Imitating the teachers would only pad it.
    Plain,
    /// The teachers know more than any rival list.
    Diffuse,
}

impl Diagnosis {
    /// `teachers` learned from all the examples.
    pub fn new(problem: &Problem, teachers: &Teachers, held_out_examples: &[HeldOutExample]) -> Diagnosis {
        let is_sparse = problem.is_sparse_graph();
        let blend = if is_sparse { VOTE_ALONE } else { validation::blend(held_out_examples) };
        let signal = if held_out_examples.is_empty() && !is_sparse || is_plain(teachers, held_out_examples, blend) {
            Signal::Plain
        } else if !is_sparse && !are_hard_cases(held_out_examples) && is_noise(teachers, held_out_examples, blend) {
            Signal::Noise
        } else {
            Signal::Diffuse
        };
        Diagnosis { blend, calibration: Calibration::new(held_out_examples, blend), signal }
    }
}

/// Whether the leading list is short and exact, or nearly always right, and the teachers do no better.
fn is_plain(teachers: &Teachers, held_out_examples: &[HeldOutExample], blend: Blend) -> bool {
    let labels = &teachers.table.labels;
    let decided = Vec::from_iter((0..labels.len()).filter_map(|row| Some(teachers.leader_gives(row)? == labels[row])));
    let tests: usize = teachers.drafts[0].iter().map(|(tests, _)| tests.len()).sum();
    let is_exact = !decided.contains(&false) && 10 + tests.saturating_sub(1) * EXAMPLES_A_TEST <= labels.len();

    let known = || held_out_examples.iter().filter(|trial| trial.leader.is_some());
    let errors = known().filter(|trial| trial.leader != Some(trial.outcome)).count();
    let teachers_errors = known().filter(|trial| likeliest(&trial.probabilities(blend)) != trial.outcome).count();
    let holds_up = errors <= teachers_errors && (errors + 1) as f32 <= PLAIN_ERRORS * held_out_examples.len() as f32;
    (holds_up || is_exact && errors <= teachers_errors + 1)
        && decided.len() as f32 >= PLAIN_DECIDED * labels.len() as f32
}

/// Whether neither the teachers nor the leading list predict the labels better than luck would, measured in nats saved.
fn is_noise(teachers: &Teachers, held_out_examples: &[HeldOutExample], blend: Blend) -> bool {
    let labels = &teachers.table.labels;
    let mut shares = vec![0.0; teachers.table.outcomes];
    labels.iter().for_each(|&label| shares[label] += 1.0 / labels.len() as f32);
    let saved = |trial: &HeldOutExample| {
        ((trial.probabilities(blend)[trial.outcome] + 0.01) / (shares[trial.outcome] + 0.01)).ln()
    };
    let by_teachers = held_out_examples.iter().map(saved).sum::<f32>().max(0.0);
    let by_leader = teachers.saving.max(0.0) + f32::from(teachers.drafts[0].len() > 1);
    // Few examples cannot show much even of a true pattern, so they get the benefit of the doubt.
    let luck = (3.0 * (labels.len() as f32 / 50.0).ln()).clamp(0.9, 4.5);
    by_teachers + by_leader < luck
}

/// Whether the examples are harder than the undecided objects, as when `ask` chose them. Such labels can pass for
/// noise.
fn are_hard_cases(held_out_examples: &[HeldOutExample]) -> bool {
    let hardness: f32 = held_out_examples.iter().map(|trial| 0.5 - trial.ease).sum();
    // Require 2.5 standard deviations. By chance each `ease` is uniform on 0..1, with a variance of 1/12.
    hardness > 2.5 * (held_out_examples.len() as f32 / 12.0).sqrt()
}

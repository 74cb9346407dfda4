//! Cross-validation: how the method does on examples that it was not shown.

use super::list::Judge;
use super::rivals::Rival;
use super::rows::{self, Bits, Rows};
use crate::model::Vote;

/// The least margin for `sure`, as a share of the full weight, where the trials make no errors.
const SURE: f32 = 0.9;
/// With up to so many examples the rivals differ even where they are right, and a fifth less will do.
const FEW: f32 = 200.0;
/// How it grows with their share of errors: in noise, a rule's clean record is more often luck.
const SURE_BY_ERRORS: f32 = 0.5;
/// The share of sure answers that may be wrong.
const TOLERATED: f32 = 0.03;
const FOLDS: usize = 5;

/// The shares of the examples that were decided rightly without being learned from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    pub vote: f32,
    pub leading_list: f32,
}

/// How one example was decided by lists that had not seen it.
pub struct Trial {
    margin: u32,
    vote_is_right: bool,
    leader_is_right: bool,
}

/// The rows to learn from: all of them, and then all but a fifth, for each fifth that is worth trying.
pub fn folds(rows: &Rows) -> Vec<Bits> {
    let labels = rows.labelled().len();
    let tried = if labels < 2 * FOLDS { 0 } else { (2_000_usize.div_ceil(labels / FOLDS)).min(FOLDS) };
    let held_out = (0..tried).map(|fold| rows.select(|row| row >= labels || row % FOLDS != fold));
    std::iter::once(rows.select(|_| true)).chain(held_out).collect()
}

pub fn trials(judge: &Judge, rivals: &[Rival]) -> Vec<Trial> {
    let unseen = judge.rows.labelled().iter().filter(|&&(_, bit)| !rows::contains(&judge.training, bit));
    let trials = unseen.map(|&(_, bit)| {
        let vote = |rival: &Rival| {
            let rule = rival.list.iter().position(|rule| rows::contains(&rule.passing, bit));
            rival.votes[rule.unwrap_or(rival.list.len())]
        };
        let mut weights = vec![0; judge.outcomes()];
        rivals.iter().map(vote).for_each(|(outcome, weight)| weights[outcome] += weight);
        let ((winner, margin), truth) = (Vote::winner(&weights), judge.rows.outcome_at(bit));
        Trial { margin, vote_is_right: winner == truth, leader_is_right: vote(&rivals[0]).0 == truth }
    });
    trials.collect()
}

/// `None` if there were too few examples to hold any back.
pub fn accuracy(trials: &[Trial]) -> Option<Accuracy> {
    let share = |right: fn(&&Trial) -> bool| trials.iter().filter(right).count() as f32 / trials.len() as f32;
    let accuracy =
        Accuracy { vote: share(|trial| trial.vote_is_right), leading_list: share(|trial| trial.leader_is_right) };
    (!trials.is_empty()).then_some(accuracy)
}

/// The margin for `sure`, raised for as long as the trials above it erred too often.
pub fn sure_margin(trials: &mut [Trial]) -> u32 {
    trials.sort_by_key(|trial| trial.margin);
    let errors = accuracy(trials).map_or(0.25, |accuracy| 1.0 - accuracy.vote);
    let least = SURE * (1.0 - 0.2 * (FEW / trials.len() as f32).min(1.0));
    let mut margin = ((least + SURE_BY_ERRORS * errors) * Vote::FULL_WEIGHT as f32) as u32;
    loop {
        let sure = &trials[trials.partition_point(|trial| trial.margin < margin)..];
        let mut wrong = sure.iter().filter(|trial| !trial.vote_is_right);
        // One error more is allowed, as it may be the luck of a small sample.
        let too_many = wrong.clone().count() as f32 > TOLERATED * sure.len() as f32 + 1.0;
        match wrong.next() {
            Some(weakest) if too_many => margin = weakest.margin + 1,
            _ => return margin,
        }
    }
}

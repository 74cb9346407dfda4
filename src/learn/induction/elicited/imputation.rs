//! Guesses the values that the expert has not given, by stochastic EM.
//!
//! Each round learns rival lists from the answers and the guesses so far. It then draws each guess again, favouring a
//! value that is usual for such an object, and with which those lists give the outcome that the example had.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::answers::Answers;
use super::guesses::{ByGroup, Guesses, normalised};
use super::vote::Vote;
use crate::learn::induction::Evidence;
use crate::learn::induction::probes::paths::Graph;
use crate::model::{Budget, Result, Value};

const ROUNDS: usize = 7;
/// How many rival lists vote in a round, and before the first.
const SEARCHES: usize = 10;
const FIRST_SEARCHES: usize = 30;

/// Returns the evidence with a guess in every blank of the `sparse` features.
pub fn impute(evidence: &Evidence, sparse: &[Answers], budget: &Budget) -> Result<Evidence> {
    let mut rng = Rng::with_seed(0);
    let outcomes = Vec::from_iter(BTreeSet::from_iter(evidence.labels.iter().map(|&(_, outcome)| outcome)));
    let mut filled = Evidence { undecided: Vec::new(), ..evidence.clone() };
    let others = filled.without(&Vec::from_iter(sparse.iter().map(|answers| answers.name)));
    let pilot = Vote::learn(&others, FIRST_SEARCHES, budget)?;
    let mut all = Vec::from_iter(sparse.iter().map(Guesses::new));
    for guesses in &mut all {
        guesses.learn_priors(&others, budget)?;
        let labels = guesses.answers.examples();
        let vote = Vote::learn(&Evidence { labels, ..filled.clone() }, FIRST_SEARCHES, budget)?;
        let mut chances = guesses.suppose(&mut filled, |graph, example| vote.chances(graph, example, &outcomes));
        let graph = Graph::of(&others);
        for ((holder, chances), prior) in guesses.answers.blank.iter().zip(&mut chances).zip(&guesses.priors) {
            for (example, by_group) in holder.examples.iter().zip(chances) {
                offset(by_group, prior, &pilot.chances(&graph, example.0, &outcomes));
            }
        }
        guesses.draw(&mut filled, &likelihoods(guesses.answers, &chances, &outcomes), &mut rng);
        guesses.anchor_priors(&others, &outcomes, |example| pilot.chances(&graph, example, &outcomes), budget)?;
    }
    // An answer counts twice, or the many guesses would soon confirm one another.
    filled.labels.extend(BTreeSet::from_iter(sparse.iter().flat_map(Answers::examples)));
    for _ in 0..ROUNDS {
        let vote = Vote::learn(&filled, SEARCHES, budget)?;
        for guesses in &mut all {
            let chances = guesses.suppose(&mut filled, |graph, example| vote.chances(graph, example, &outcomes));
            guesses.draw(&mut filled, &likelihoods(guesses.answers, &chances, &outcomes), &mut rng);
        }
    }
    let mut filled = Evidence { labels: evidence.labels.clone(), undecided: evidence.undecided.clone(), ..filled };
    all.iter().for_each(|guesses| guesses.fill_undecided(&mut filled, &mut rng));
    Ok(filled)
}

/// Keeps only how the feature shifts the chances, and applies that shift to the `pilot`'s chances, which do not use it.
///
/// The answers come from the doubtful examples. A vote that is learned from them alone may credit the feature with all
/// that the other facts explain, and later rounds would never undo that.
fn offset(by_group: &mut [Vec<f32>], prior: &ByGroup, pilot: &[f32]) {
    let mean =
        |outcome: usize| by_group.iter().zip(prior).map(|(chances, prior)| chances[outcome] * prior).sum::<f32>();
    let factors = Vec::from_iter(pilot.iter().enumerate().map(|(outcome, chance)| chance / mean(outcome)));
    for chances in by_group {
        *chances = normalised(chances.iter().zip(&factors).map(|(chance, factor)| chance * factor));
    }
}

/// For each blank and group, the chance that all its examples have the outcomes that they had. `chances` are by blank,
/// example, group and outcome.
fn likelihoods(answers: &Answers, chances: &[Vec<Vec<Vec<f32>>>], outcomes: &[Value]) -> Vec<ByGroup> {
    let blanks = answers.blank.iter().zip(chances).map(|(holder, chances)| {
        let each = holder.examples.iter().zip(chances).map(|(&(_, outcome), by_group)| {
            let at = outcomes.partition_point(|&other| other < outcome);
            normalised(by_group.iter().map(|chances| chances[at]))
        });
        each.reduce(|all, one| normalised(all.iter().zip(one).map(|(all, one)| all * one))).unwrap_or_default()
    });
    blanks.collect()
}

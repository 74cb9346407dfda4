//! The probabilities of the values that one feature's blanks might have.

use fastrand::Rng;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use super::answers::{Answers, Held};
use crate::learn::induction::bins::problem::Problem;
use crate::learn::induction::bins::table::BinnedTable;
use crate::learn::induction::probes::paths::Graph;
use crate::learn::induction::teachers::linear::logistic;
use crate::learn::induction::{Evidence, Feature};
use crate::model::{Budget, Result, Value};

/// With more different answers than this, neighbouring ones are treated as one group.
const MOST_GROUPS: usize = 8;
/// The likelihood is raised to this power before a guess is drawn. Plain draws would drown the few answers in noise.
const SHARPNESS: f32 = 1.75;
/// How much a round's likelihood counts against the next one's.
const MEMORY: f32 = 0.6;
/// The strength of the L2 penalty of the regression that gives the priors.
const RIDGE: f32 = 0.3;

/// One number for each group of answers.
pub type ByGroup = Vec<f32>;

pub struct Guesses<'a> {
    pub answers: &'a Answers,
    /// The answers in order, grouped by value.
    groups: Vec<Vec<&'a Held>>,
    /// The group of each object that has an answer.
    answered: Vec<(Value, usize)>,
    /// The group of each blank's latest guess.
    drawn: Vec<usize>,
    /// For each blank: how likely each group is, going by the answers for similar objects.
    pub priors: Vec<ByGroup>,
    /// For each blank: how well each group has explained the outcomes of the blank's examples, lately.
    likelihoods: Vec<ByGroup>,
}

impl<'a> Guesses<'a> {
    pub fn new(answers: &'a Answers) -> Guesses<'a> {
        let mut known = Vec::from_iter(answers.known.iter().map(|(holder, held)| (held, holder.object)));
        known.sort();
        let mut groups = Vec::from_iter(known.chunk_by(|one, other| one.0 == other.0));
        if groups.len() > MOST_GROUPS {
            groups = known.chunks(known.len().div_ceil(MOST_GROUPS)).collect();
        }
        let grouped = groups.iter().enumerate().flat_map(|(nth, group)| group.iter().map(move |one| (one.1, nth)));
        Guesses {
            answers,
            answered: grouped.collect(),
            drawn: Vec::new(),
            groups: groups.iter().map(|group| group.iter().map(|one| one.0).collect()).collect(),
            priors: Vec::new(),
            likelihoods: vec![vec![0.0; groups.len()]; answers.blank.len()],
        }
    }

    /// Learns the priors, by regressing the answers on the facts in `others`.
    pub fn learn_priors(&mut self, others: &Evidence, budget: &Budget) -> Result<()> {
        self.priors = self.regress(others.clone(), budget)?;
        Ok(())
    }

    /// Moves the priors halfway to a regression that also sees the residuals of the objects' examples. That ties the
    /// guesses to how the answers go with unexpected outcomes, and keeps the rounds from drifting. `expected` gives an
    /// example's chances for the `outcomes` without the feature.
    pub fn anchor_priors(
        &mut self,
        others: &Evidence,
        outcomes: &[Value],
        expected: impl Fn(Value) -> Vec<f32>,
        budget: &Budget,
    ) -> Result<()> {
        const STEPS: f32 = 20.0;
        let Answers { known, blank, .. } = self.answers;
        let mut columns = vec![Vec::new(); outcomes.len()];
        for holder in known.iter().map(|(holder, _)| holder).chain(blank) {
            let mut sums = vec![0.0; outcomes.len()];
            for &(example, had) in &holder.examples {
                let residuals =
                    outcomes.iter().zip(expected(example)).map(|(&one, chance)| f32::from(one == had) - chance);
                sums.iter_mut().zip(residuals).for_each(|(sum, residual)| *sum += residual);
            }
            let cells = sums.iter().map(|sum| (holder.object, Value::integer((sum * STEPS).round() as i64)));
            columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        }
        let mut evidence = others.clone();
        // No feature of the user's is named by a number.
        evidence.features.extend((0..).map(Value::integer).zip(columns).map(|(name, cells)| Feature::new(name, cells)));
        let anchors = self.regress(evidence, budget)?;
        let both = self.priors.iter_mut().flatten().zip(anchors.iter().flatten());
        both.for_each(|(prior, anchor)| *prior = (*prior * anchor).sqrt());
        Ok(())
    }

    /// For each blank, the chance of each group.
    fn regress(&self, mut others: Evidence, budget: &Budget) -> Result<Vec<ByGroup>> {
        const SMOOTHING: f32 = 0.01;
        let label = |group: usize| Value::integer(group as i64);
        others.labels = self.answered.iter().map(|&(object, group)| (object, label(group))).collect();
        let blanks = Vec::from_iter(self.answers.blank.iter().map(|holder| holder.object));
        let every_blank = blanks.len()..=blanks.len();
        let problem = Problem::new(&others, &blanks, every_blank, |rows| vec![rows.select(|_| true)], budget)?;
        let (examples, rows) = (problem.examples(0).0, Vec::from_iter(problem.others()));
        let chances =
            logistic(&BinnedTable::new(&problem, &problem.rivals(0, 1)?, &examples, &rows, 0)?, RIDGE, budget)?;
        let places =
            (0..self.groups.len()).map(|group| problem.rows.outcomes.iter().position(|&one| one == label(group)));
        let places = Vec::from_iter(places);
        let prior = |row| normalised(places.iter().map(|at| SMOOTHING + at.map_or(0.0, |at| chances.of(row)[at])));
        let row_of = FxHashMap::from_iter(rows.iter().map(|&row| (problem.objects[row], row)));
        Ok(blanks.iter().map(|object| prior(row_of[object])).collect())
    }

    /// For each blank, each of its examples and each group: what `read` gives for the example if the blank has a value
    /// of that group. It overwrites the guesses in `evidence`.
    pub fn suppose<T: Send>(
        &self,
        evidence: &mut Evidence,
        read: impl Fn(&Graph, Value) -> T + Sync,
    ) -> Vec<Vec<Vec<T>>> {
        let blanks = &self.answers.blank;
        let empty = blanks.iter().map(|holder| Vec::from_iter(holder.examples.iter().map(|_| Vec::new())));
        let mut all = Vec::from_iter(empty);
        let examples = Vec::from_iter(blanks.iter().flat_map(|holder| &holder.examples));
        for group in &self.groups {
            blanks.iter().for_each(|holder| self.answers.fill(evidence, holder.object, group[group.len() / 2]));
            let graph = Graph::of(evidence);
            let read: Vec<T> = examples.par_iter().map(|example| read(&graph, example.0)).collect();
            all.iter_mut().flatten().zip(read).for_each(|(own, read)| own.push(read));
        }
        all
    }

    /// Draws a guess for each blank into `evidence`, by this round's `likelihoods` and those before.
    pub fn draw(&mut self, evidence: &mut Evidence, likelihoods: &[ByGroup], rng: &mut Rng) {
        let both = self.likelihoods.iter_mut().flatten().zip(likelihoods.iter().flatten());
        both.for_each(|(sum, latest)| *sum = *sum * MEMORY + latest);
        self.drawn.clear();
        for (nth, holder) in self.answers.blank.iter().enumerate() {
            let both = self.priors[nth].iter().zip(&self.likelihoods[nth]);
            let posterior = both.map(|(prior, likelihood)| prior * likelihood.powf(SHARPNESS));
            let mut left = rng.f32();
            let drawn = normalised(posterior).into_iter().position(|chance| {
                left -= chance;
                left < 0.0
            });
            let group = drawn.unwrap_or(0);
            self.answers.fill(evidence, holder.object, self.groups[group][rng.usize(..self.groups[group].len())]);
            self.drawn.push(group);
        }
    }

    /// Gives the undecided objects that lack a value the guess or answer of a random example.
    pub fn fill_undecided(&self, evidence: &mut Evidence, rng: &mut Rng) {
        let all = Vec::from_iter(self.answered.iter().map(|&(_, group)| group).chain(self.drawn.iter().copied()));
        for object in self.answers.lacking_for(&evidence.undecided, &Graph::of(evidence)) {
            let group = &self.groups[all[rng.usize(..all.len())]];
            self.answers.fill(evidence, object, group[rng.usize(..group.len())]);
        }
    }
}

pub fn normalised(weights: impl IntoIterator<Item = f32>) -> ByGroup {
    let weights = Vec::from_iter(weights);
    let sum: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}

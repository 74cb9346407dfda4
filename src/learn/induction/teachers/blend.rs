//! Trains the teachers, and blends their probabilities into one target for the student.

use super::linear;
use super::trees;
use crate::learn::induction::bins::problem::{ExampleIndex, Problem};
use crate::learn::induction::bins::table::{BinTest, BinnedTable};
use crate::learn::induction::evidence::rows::{self, ones};
use crate::learn::induction::rivals::contest::{MOST_RIVALS, Rival};
use crate::model::Result;

/// The vote of the rival lists, a random forest, gradient boosting, and two logistic regressions.
pub const TEACHERS: usize = 5;
/// How much each teacher counts. They sum to 1.
pub type Blend = [f32; TEACHERS];
pub const VOTE_ALONE: Blend = [1.0, 0.0, 0.0, 0.0, 0.0];
/// The strength of the L2 penalty of each logistic regression.
const RIDGES: [f32; 2] = [3.0, 0.1];
/// An outcome with less than this share of the examples is predicted by the rivals' vote alone.
const VERY_RARE: f32 = 0.03;

/// For each row of a table, the probability of each outcome.
pub struct Probabilities {
    pub outcomes: usize,
    pub cells: Vec<f32>,
}

impl Probabilities {
    pub fn of(&self, row: usize) -> &[f32] {
        &self.cells[row * self.outcomes..][..self.outcomes]
    }
}

/// The first of the outcomes with the highest chance.
pub fn likeliest(probabilities: &[f32]) -> usize {
    (0..probabilities.len()).rev().max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap_or(0)
}

/// Turns scores into probabilities.
pub fn softmax(scores: &mut [f32]) {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}

/// A rival's list in the terms of a table: each rule's tests and outcome. The last rule has no tests.
pub type RivalList = Vec<(Vec<BinTest>, usize)>;

/// The teachers' predictions after training on one set of examples.
pub struct Teachers<'a> {
    pub table: BinnedTable<'a>,
    /// The rivals' lists, the leading list first. They are the student's starting points.
    pub drafts: Vec<RivalList>,
    /// The [`Rival::saving`] of the leading list.
    pub saving: f32,
    pub opinions: [Probabilities; TEACHERS],
}

/// How large the teachers are.
#[derive(Clone, Copy)]
pub struct TeachingEffort {
    pub searches: usize,
    pub trees: usize,
    pub synthetic: usize,
}

impl TeachingEffort {
    pub fn full(problem: &Problem) -> TeachingEffort {
        let growth = (problem.rows.labelled().len() as f32 / 200.0).sqrt();
        // Among thousands of examples a search is slow, and the rivals differ less.
        let searches = ((120.0 / growth) as usize).clamp(20, MOST_RIVALS);
        let synthetic = if problem.is_sparse_graph() { 0 } else { (4_000.0 * growth.min(5.0)) as usize };
        TeachingEffort { searches, trees: 80, synthetic }
    }

    pub fn reduced(self) -> TeachingEffort {
        TeachingEffort { searches: 10, trees: 30, synthetic: self.synthetic / 2 }
    }
}

impl<'a> Teachers<'a> {
    /// Trains the teachers on `examples`, and predicts both those and `others`.
    pub fn new(
        problem: &'a Problem,
        fold: usize,
        examples: &[ExampleIndex],
        others: &[usize],
        effort: TeachingEffort,
    ) -> Result<Teachers<'a>> {
        let rivals = problem.rivals(fold, effort.searches)?;
        let table = BinnedTable::new(problem, &rivals, examples, others, effort.synthetic)?;
        let draft = |rival: &Rival| -> Option<RivalList> {
            let condition = |&test: &u32| table.condition(&problem.pool.tests[test as usize].probe);
            let tests = rival.list.iter().map(|rule| rule.tests.iter().map(condition).collect::<Option<Vec<_>>>());
            let rules = tests.chain([Some(Vec::new())]).zip(&rival.probabilities);
            rules.map(|(tests, probabilities)| Some((tests?, likeliest(probabilities)))).collect()
        };
        let (rivals, drafts): (Vec<&Rival>, Vec<RivalList>) =
            rivals.iter().filter_map(|rival| Some((rival, draft(rival)?))).unzip();
        let (forest, boosting) = rayon::join(
            || trees::forest(&table, effort.trees, problem.budget),
            || trees::boosting(&table, effort.trees, problem.budget),
        );
        let [cautious, bold] = RIDGES.map(|ridge| linear::logistic(&table, ridge, problem.budget));
        let opinions = [vote(&table, &rivals, &drafts), forest?, boosting?, cautious?, bold?];
        Ok(Teachers { table, drafts, saving: rivals[0].saving, opinions })
    }

    /// The outcome that the leading list gives a row. `None` if that depends on a blank.
    pub fn leader_gives(&self, row: usize) -> Option<usize> {
        let holds = |tests: &[BinTest]| tests.iter().all(|&test| self.table.passes(row, test));
        let might_hold = |tests: &[BinTest]| tests.iter().all(|&test| self.table.passes(row, test.or_blank()));
        let leader = &self.drafts[0];
        let at = leader.iter().position(|(tests, _)| holds(tests))?;
        let outcome = leader[at].1;
        leader[..at].iter().all(|(tests, other)| *other == outcome || !might_hold(tests)).then_some(outcome)
    }

    /// The mean of the teachers' chances for the row's likeliest outcome.
    pub fn confidence(&self, row: usize) -> f32 {
        let sum = |outcome: usize| self.opinions.iter().map(|own| own.of(row)[outcome]).sum();
        (0..self.table.outcomes).map(sum).fold(0.0, f32::max) / TEACHERS as f32
    }

    pub fn blended(&self, blend: Blend) -> Probabilities {
        let mut cells = vec![0.0; self.opinions[0].cells.len()];
        for (opinion, weight) in self.opinions.iter().zip(blend) {
            cells.iter_mut().zip(&opinion.cells).for_each(|(cell, chance)| *cell += weight * chance);
        }
        // The other teachers all but ignore an outcome with few examples, so the vote wins where it favours a rare one.
        let (outcomes, vote) = (self.table.outcomes, &self.opinions[0]);
        let mut totals = vec![0; outcomes];
        self.table.labels.iter().for_each(|&label| totals[label] += 1);
        let rare = totals.iter().map(|&total| (total as f32) < VERY_RARE * self.table.labels.len() as f32);
        let rare = Vec::from_iter(rare);
        for (row, probabilities) in cells.chunks_mut(outcomes).enumerate() {
            let favourite = likeliest(vote.of(row));
            if rare[favourite] && vote.of(row)[favourite] > probabilities[favourite] {
                probabilities.copy_from_slice(vote.of(row));
            }
        }
        Probabilities { outcomes, cells }
    }
}

/// The rivals' weighted vote. Each list contributes the probabilities of its first rule that holds.
fn vote(table: &BinnedTable, rivals: &[&Rival], drafts: &[RivalList]) -> Probabilities {
    let (outcomes, everyone) = (table.outcomes, table.select(|_| true));
    let all: f32 = rivals.iter().map(|rival| rival.weight).sum();
    let mut cells = vec![0.0; table.len * outcomes];
    for (rival, draft) in rivals.iter().zip(drafts) {
        let (mut left, weight) = (everyone.clone(), rival.weight / all);
        for ((tests, _), probabilities) in draft.iter().zip(&rival.probabilities) {
            let mut taken = left.clone();
            tests.iter().for_each(|&test| table.keep(&mut taken, test));
            rows::remove(&mut left, &taken);
            for row in ones(&taken) {
                cells[row * outcomes..]
                    .iter_mut()
                    .zip(probabilities)
                    .for_each(|(cell, chance)| *cell += weight * chance);
            }
        }
    }
    Probabilities { outcomes, cells }
}

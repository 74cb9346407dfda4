//! One rival's search: it covers the examples rule by rule, and `polish` then improves the list.

use fastrand::Rng;

use super::list::{List, ListScorer, Tests};
use super::view::TestSample;
use crate::learn::induction::evidence::rows::{self, Bits};
use crate::model::{Budget, Result};

pub const MOST_RULES: usize = 40;
pub const MOST_TESTS: usize = 6;
/// The m of the m-estimate of a rule's precision: it is smoothed with this many rows at the base rate.
pub const M_ESTIMATE: f32 = 2.0;
/// The search stops after this many consecutive rules that do not shorten the description.
const PATIENCE: usize = 4;
const BEAM: usize = 2;
/// How many outcomes compete for each place in the list.
const CONTENDERS: usize = 2;

pub struct ListSearch<'a> {
    pub scorer: &'a ListScorer<'a>,
    pub view: TestSample,
    pub rng: Rng,
    /// The penalty on size: the weight of the rules' description length, relative to that of the labels.
    pub size_penalty: f32,
    pub budget: &'a Budget,
}

/// Keeps the `most` highest-scoring items that it is offered.
pub struct Best<T> {
    most: usize,
    floor: f32,
    pub items: Vec<(f32, T)>,
}

impl<T> Best<T> {
    pub fn new(most: usize) -> Best<T> {
        Best { most, floor: f32::MIN, items: Vec::with_capacity(most + 1) }
    }

    #[inline]
    pub fn offer(&mut self, merit: f32, item: T) {
        if merit > self.floor {
            self.items.insert(self.items.partition_point(|(other, _)| *other >= merit), (merit, item));
            self.items.truncate(self.most);
            if self.items.len() == self.most {
                self.floor = self.items[self.most - 1].0;
            }
        }
    }
}

impl ListSearch<'_> {
    /// Sequential covering: appends rules for the rows that `list` leaves. It goes on for a while after rules stop
    /// helping, because a run of rules often helps only once it is complete.
    pub fn cover(&mut self, list: &mut List, sample: &Bits) -> Result<()> {
        let scorer = self.scorer;
        let mut left = sample.clone();
        list.iter().for_each(|rule| rows::remove(&mut left, &rule.passing));
        // Half the searches make one outcome the default, and write rules only for the others.
        let spared = self.rng.bool().then(|| self.draw(&scorer.counts(&left), None));
        // Vary the smoothing, so that some searches prefer pure rules and some prefer broad ones.
        let (caution, breadth) = (M_ESTIMATE * (2.0 * self.rng.f32() - 1.0).exp(), 0.5 + 0.7 * self.rng.f32());
        let (mut shortest, mut kept) = (scorer.length(list, self.size_penalty), list.len());
        while list.len() < MOST_RULES && list.len() < kept + PATIENCE {
            self.budget.check()?;
            let mut counts = scorer.counts(&left);
            if counts[..scorer.outcomes()].iter().filter(|&&count| count > 0).count() < 2 {
                break;
            }
            let caution = caution * (scorer.rows.count_labelled(&left) as f32 / 100.0).max(1.0).powf(breadth);
            let mut best: Option<(f32, Tests)> = None;
            for _ in 0..CONTENDERS {
                let Some(outcome) = self.draw(&counts, spared.flatten()) else { break };
                counts[outcome] = 0;
                best = best.into_iter().chain(self.grow(&left, outcome, caution)).max_by(|a, b| a.0.total_cmp(&b.0));
            }
            let Some((_, tests)) = best else { break };
            let rule = scorer.conjunction(tests);
            rows::remove(&mut left, &rule.passing);
            list.push(rule);
            let length = scorer.length(list, self.size_penalty);
            if length < shortest {
                (shortest, kept) = (length, list.len());
            }
        }
        Ok(())
    }

    /// Draws an outcome other than `except`, with probability proportional to its count.
    pub fn draw(&mut self, counts: &[u32], except: Option<usize>) -> Option<usize> {
        let outcomes = || (0..self.scorer.outcomes()).filter(|&outcome| Some(outcome) != except);
        let all: u32 = outcomes().map(|outcome| counts[outcome]).sum();
        let mut nth = self.rng.u32(..all.max(1));
        outcomes().find(|&outcome| nth.checked_sub(counts[outcome]).map(|rest| nth = rest).is_none())
    }

    /// For each test of the view, how many of `among` pass it with `outcome`, and with another.
    pub fn tally(&self, among: &[u64], outcome: usize) -> (Vec<u32>, Vec<u32>) {
        let (own, end) = (self.scorer.rows.span(outcome), self.scorer.rows.undecided_span().start);
        (self.view.count(among, own.clone()), self.view.count(among, (0..own.start).chain(own.end..end)))
    }

    /// A beam search, led by information gain, for the rule that is likeliest to be right about
    /// `outcome`.
    pub fn grow(&mut self, among: &Bits, outcome: usize, caution: f32) -> Option<(f32, Tests)> {
        let (scorer, ln) = (self.scorer, &self.scorer.ln);
        let split = |bits: &Bits| (rows::count(&bits[scorer.rows.span(outcome)]), scorer.rows.count_labelled(bits));
        let (right, all) = split(among);
        let base = right as f32 / all as f32;
        let mut best: Option<(f32, Tests)> = None;
        let mut beam = vec![(Tests::new(), among.clone(), 0.0)];
        let price = self.size_penalty / 2.0;
        for _ in 0..MOST_TESTS {
            let mut next = Best::new(BEAM);
            for (parent, (tests, covered, cost)) in beam.iter().enumerate() {
                let (rights, wrongs) = self.tally(covered, outcome);
                let (had_right, had) = split(covered);
                let had_precision = ln[had_right] - ln[had];
                let mut found = (best.as_ref().map_or(f32::MIN, |best| best.0), None);
                for (column, ((&right, &wrong), &own)) in rights.iter().zip(&wrongs).zip(&self.view.costs).enumerate() {
                    let (right, all) = (right as usize, (right + wrong) as usize);
                    if right * had <= had_right * all {
                        continue;
                    }
                    let padding = caution + price * (cost + own);
                    let merit = (right as f32 + padding * base) / (all as f32 + padding);
                    if merit > found.0 {
                        found = (merit, Some(column));
                    }
                    if wrong > 0 {
                        let gain = right as f32 * (ln[right] - ln[all] - had_precision) - price * (cost + own);
                        next.offer(gain, (parent, column, right));
                    }
                }
                if let (merit, Some(column)) = found {
                    best = Some((merit, tests.iter().copied().chain([self.view.tests[column]]).collect()));
                }
            }
            let mut grown: Vec<(Tests, Bits, f32)> = Vec::new();
            for (_, (parent, column, right)) in next.items {
                let ((tests, covered, cost), test) = (&beam[parent], self.view.tests[column]);
                let (covered, cost) = (rows::both(covered, scorer.pool.bits(test)), cost + self.view.costs[column]);
                let padding = caution + price * (cost + 2.0);
                let at_best = (right as f32 + padding * base) / (right as f32 + padding);
                if best.as_ref().is_none_or(|best| at_best > best.0) && grown.iter().all(|other| other.1 != covered) {
                    grown.push((tests.iter().copied().chain([test]).collect(), covered, cost));
                }
            }
            beam = grown;
        }
        best
    }
}

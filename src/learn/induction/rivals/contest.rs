//! Runs many searches, each on a random part of the evidence, and weights the resulting lists for the vote.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::list::{List, ListScorer};
use super::search::ListSearch;
use super::view::{CUTS, TestSample};
use crate::learn::induction::evidence::rows::{self, Bits};
use crate::model::{Budget, Result};

/// Thrift is the penalty on a list's size. A rival may be long, as the vote averages out its overfitting. The leading
/// list must be short enough to read.
const RIVAL_THRIFT: f32 = 0.25;
const LEADER_THRIFT: f32 = 0.7;
const WEIGHING_THRIFT: f32 = 0.5;
/// The share of the paths that is withheld from the last search. The first search sees them all.
const MOST_WITHHELD: f32 = 0.65;
/// The share of the examples that is hidden from a rival until it has found its rules.
const UNSEEN: f32 = 0.15;
/// How often each of the best lists is taken apart and rebuilt.
const ROUNDS: usize = 6;
pub const MOST_RIVALS: usize = 60;
/// An outcome with less than this share of the examples is rare.
const RARE: f32 = 0.1;

pub struct Rival {
    pub list: List,
    /// The list's weight in the vote. The weights of all the rivals sum to about 1.
    pub weight: f32,
    /// For each rule, and last for the rows that no rule takes, the probability of each outcome.
    pub probabilities: Vec<Vec<f32>>,
    /// How many nats the list saves in describing the labels, net of its own description length.
    pub saving: f32,
}

/// The searches on one set of training rows.
pub struct Contest<'a> {
    pub scorer: &'a ListScorer<'a>,
    pub fold: usize,
    pub budget: &'a Budget,
    /// Set when a search had more tests than it could try.
    pub capped: &'a AtomicBool,
}

impl Contest<'_> {
    /// Runs the searches. The leading list comes first, then the rest by weight.
    pub fn rivals(&self, searches: usize) -> Result<Vec<Rival>> {
        let scorer = self.scorer;
        let found = (0..searches).into_par_iter().map(|nth| self.rival(nth, searches));
        let mut found: Vec<List> = found.collect::<Result<_>>()?;
        sort(&mut found, |list| scorer.length(list, WEIGHING_THRIFT));
        let strict = ListScorer::new(scorer.pool, scorer.rows, &self.without_blanks(&found[0]));
        let mut lists = Contest { scorer: &strict, ..*self }.leaders(&found[..searches.div_ceil(10)], searches)?;
        lists.append(&mut found);

        let search = self.search(2 * searches, 0.0, LEADER_THRIFT);
        let (leader, rest) = lists.split_at_mut(1);
        let leader = &leader[0];
        // Offer the leader's rules for rare outcomes to the other lists. Missing a few examples barely lowers a list's
        // weight, so the lists without such a rule would outvote it.
        for (rule, share) in leader.iter().zip(scorer.shares(leader, &scorer.training)) {
            if self.is_rare(scorer.majority(&scorer.counts(&share))) {
                self.budget.check()?;
                rest.par_iter_mut().for_each(|list| search.borrow(list, rule));
            }
        }
        sort(rest, |list| scorer.length(list, WEIGHING_THRIFT));
        Ok(self.weigh(lists))
    }

    /// The training rows with no blank in anything that `list` tests, or all the training rows if too few would be
    /// left. Training on rows with blanks grows rules whose only purpose is to route those blanks.
    fn without_blanks(&self, list: &List) -> Bits {
        let (scorer, mut complete) = (self.scorer, self.scorer.training.clone());
        let tests = list.iter().flat_map(|rule| &rule.tests);
        tests.for_each(|&test| rows::remove(&mut complete, &scorer.pool.group_of(test).unsure));
        let counts = scorer.counts(&complete);
        let are_plenty = (0..scorer.outcomes()).all(|outcome| counts[outcome] * 3 >= scorer.totals[outcome] * 2);
        if are_plenty && scorer.rows.count_labelled(&complete) >= 100 { complete } else { scorer.training.clone() }
    }

    /// Candidates for the leading list: `lists` rebuilt with a higher penalty on size, the best first.
    fn leaders(&self, lists: &[List], seed: usize) -> Result<Vec<List>> {
        // The penalty grows with the number of examples. Otherwise thousands of them would justify ever smaller rules.
        let examples = self.scorer.rows.count_labelled(&self.scorer.training);
        let size_penalty = LEADER_THRIFT * (examples as f32 / 400.0).max(1.0).sqrt();
        let rebuilt = lists.into_par_iter().enumerate().map(|(nth, list)| self.rebuilt(list, seed + nth, size_penalty));
        let mut lists: Vec<List> = rebuilt.collect::<Result<_>>()?;
        sort(&mut lists, |list| self.scorer.length(list, size_penalty));
        self.finish(&mut self.search(2 * seed, 0.0, LEADER_THRIFT), &mut lists[0])?;
        Ok(lists)
    }

    fn search(&self, seed: usize, withheld: f32, size_penalty: f32) -> ListSearch<'_> {
        let mut rng = Rng::with_seed((self.fold * 1000 + seed) as u64);
        let view = TestSample::new(self.scorer, self.fold, withheld, CUTS, &mut rng);
        self.capped.fetch_or(view.is_capped, Ordering::Relaxed);
        ListSearch { scorer: self.scorer, view, rng, size_penalty, budget: self.budget }
    }

    fn rival(&self, nth: usize, searches: usize) -> Result<List> {
        let mut search = self.search(nth, MOST_WITHHELD * nth as f32 / searches as f32, RIVAL_THRIFT);
        let mut sample = self.scorer.training.clone();
        for &(_, bit) in self.scorer.rows.labelled() {
            sample[bit / 64] &= !(u64::from(search.rng.f32() < UNSEEN) << (bit % 64));
        }
        let mut list = List::new();
        search.cover(&mut list, &sample)?;
        search.prune(&mut list)?;
        search.polish(&mut list)?;
        search.sharpen(&mut list)?;
        Ok(list)
    }

    /// Repeatedly takes the list apart and rebuilds it, with no path withheld. Returns the variant of least description
    /// length.
    fn rebuilt(&self, list: &List, seed: usize, size_penalty: f32) -> Result<List> {
        let mut search = self.search(seed, 0.0, size_penalty);
        let (mut shortest, mut best) = (f32::MAX, list.clone());
        for round in 0..=if self.fold == 0 { ROUNDS } else { ROUNDS / 2 } {
            let mut list = best.clone();
            if round > 0 {
                search.view = TestSample::new(self.scorer, self.fold, 0.0, CUTS, &mut search.rng);
                if search.rng.bool() {
                    list.retain(|_| search.rng.f32() < 0.7);
                } else {
                    list.truncate(search.rng.usize(..=list.len()));
                }
                search.cover(&mut list, &self.scorer.training)?;
                search.prune(&mut list)?;
            }
            let at = if search.rng.bool() { 0 } else { search.rng.usize(..=list.len()) };
            search.patch(&mut list, at, None)?;
            for _ in 0..list.len().min(8) {
                search.widen(&mut list)?;
            }
            search.polish(&mut list)?;
            let length = search.sharpen(&mut list)?;
            if length < shortest {
                (shortest, best) = (length, list);
            }
        }
        Ok(best)
    }

    /// Tries to add a rule for each rare outcome, and drops the rules that only memorise an example.
    fn finish(&self, search: &mut ListSearch, leader: &mut List) -> Result<()> {
        let scorer = self.scorer;
        for outcome in (0..scorer.outcomes()).filter(|&outcome| self.is_rare(outcome)) {
            // Use finer thresholds, as a rare outcome's few examples may lie between two of the usual ones.
            search.view = TestSample::new(scorer, self.fold, 0.0, 6 * CUTS, &mut search.rng);
            search.patch(leader, 0, Some(outcome))?;
            search.patch(leader, leader.len(), Some(outcome))?;
        }
        search.sharpen(leader)?;
        let memorises = |share: &Bits| {
            let counts = scorer.counts(share);
            let outcome = scorer.majority(&counts);
            counts[outcome] < scorer.totals[outcome].min(2)
        };
        // If the rows left over are a lone example, the last rule is there only to single it out.
        while let Some(at) = scorer.shares(leader, &scorer.training).iter().position(memorises)
            && !leader.is_empty()
        {
            leader.remove(at.min(leader.len() - 1));
        }
        Ok(())
    }

    fn is_rare(&self, outcome: usize) -> bool {
        let totals = &self.scorer.totals[..self.scorer.outcomes()];
        (totals[outcome] as f32) < RARE * totals.iter().sum::<u32>() as f32 && totals[outcome] * 4 < totals[0]
    }

    fn weigh(&self, mut lists: Vec<List>) -> Vec<Rival> {
        let scorer = self.scorer;
        let mut seen: Vec<Vec<Bits>> = Vec::new();
        lists.retain(|list| {
            let mut rules: Vec<Bits> = list.iter().map(|rule| rule.passing.clone()).collect();
            rules.sort();
            let is_new = !seen.contains(&rules);
            seen.push(rules);
            is_new
        });
        lists.truncate(MOST_RIVALS);
        let lengths: Vec<f32> = lists.iter().map(|list| scorer.length(list, WEIGHING_THRIFT)).collect();
        let shortest = lengths.iter().copied().fold(f32::MAX, f32::min);
        // Temper the weights: the more that even the best list leaves unexplained, the less a lead of a few nats means.
        let unexplained = lists.iter().map(|list| scorer.length(list, 0.0)).fold(f32::MAX, f32::min).max(0.0);
        let temperature = 0.5 + (0.8 * unexplained).min(4.0 * unexplained.sqrt());
        let likelihoods: Vec<f32> = lengths.iter().map(|length| ((shortest - length) / temperature).exp()).collect();
        let all: f32 = likelihoods.iter().sum();
        let rivals = lists.into_iter().zip(likelihoods).map(|(list, likelihood)| {
            let probabilities = scorer.shares(&list, &scorer.training).into_iter().map(|share| {
                let counts = scorer.counts(&share);
                (0..scorer.outcomes()).map(|outcome| scorer.chance(&counts, outcome)).collect()
            });
            let saving = scorer.length(&[], 1.0) - scorer.length(&list, 1.0);
            Rival { probabilities: probabilities.collect(), saving, weight: (likelihood / all).max(1e-4), list }
        });
        let matters = |(nth, rival): &(usize, Rival)| *nth == 0 || rival.weight >= 1e-3;
        rivals.enumerate().filter(matters).map(|(_, rival)| rival).collect()
    }
}

fn sort(lists: &mut [List], length: impl Fn(&List) -> f32) {
    lists.sort_by_cached_key(|list| (f64::from(length(list)) * 1000.0) as i64);
}

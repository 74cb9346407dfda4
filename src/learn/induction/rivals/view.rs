//! A view: the random sample of tests that one rival may use, laid out so that all can be counted in one pass.

use std::ops::Range;

use fastrand::Rng;

use super::list::ListScorer;
use crate::learn::induction::probes::pool::GroupKind;

/// About how many thresholds of each scale a view has, and how many pairs of columns.
pub const CUTS: usize = 8;
const PAIRS: usize = 30;
/// The most bitset words that one counting pass may read. A larger view keeps only the simpler tests.
const MOST_WORDS: usize = 60_000;
const FEWEST_TESTS: usize = 600;

pub struct TestSample {
    pub tests: Vec<u32>,
    pub costs: Vec<f32>,
    /// Whether it had to leave tests out to stay quick.
    pub is_capped: bool,
    /// The rows that pass each test, transposed: word 0 of every test, then word 1 of every test, and so on.
    bits: Vec<u64>,
}

impl TestSample {
    /// Withholds each path with the chance `withheld`. Keeps some pairs of columns, and `cuts` thresholds a scale.
    pub fn new(scorer: &ListScorer, fold: usize, withheld: f32, cuts: usize, rng: &mut Rng) -> TestSample {
        let pool = scorer.pool;
        let pairs = pool.groups.iter().filter(|group| group.kind == GroupKind::Pair).count();
        let salt = rng.u64(..);
        let mut tests: Vec<u32> = Vec::new();
        for group in &pool.groups {
            if Rng::with_seed(salt ^ group.subject).f32() < withheld {
                continue;
            }
            let all = group.tests.start as u32..group.tests.end as u32;
            match group.kind {
                GroupKind::Sets { fold: other } if other != fold => {}
                GroupKind::Pair if rng.usize(..pairs) >= PAIRS => {}
                GroupKind::Scale => {
                    let stride = group.tests.len().div_ceil(cuts);
                    tests.extend(all.skip(rng.usize(..stride)).step_by(stride));
                }
                _ => tests.extend(all),
            }
        }
        let most = (MOST_WORDS / scorer.rows.words().max(12)).max(FEWEST_TESTS);
        let is_capped = tests.len() > most;
        if is_capped {
            tests.sort_by_cached_key(|&test| ((pool.tests[test as usize].cost + 4.0 * rng.f32()) * 100.0) as u32);
            tests.truncate(most);
        }
        let mut bits = vec![0; tests.len() * scorer.rows.words()];
        for (column, &test) in tests.iter().enumerate() {
            for (word, &passing) in pool.bits(test).iter().enumerate() {
                bits[word * tests.len() + column] = passing;
            }
        }
        let costs = tests.iter().map(|&test| pool.tests[test as usize].cost).collect();
        TestSample { tests, costs, is_capped, bits }
    }

    /// For each test, how many of `rows` within `words` pass it.
    pub fn count(&self, rows: &[u64], words: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut counts = vec![0; self.tests.len()];
        for word in words.filter(|&word| rows[word] != 0) {
            let (mask, passing) = (rows[word], &self.bits[word * self.tests.len()..]);
            counts.iter_mut().zip(passing).for_each(|(count, passing)| *count += (passing & mask).count_ones());
        }
        counts
    }
}

/// The step between the thresholds that a view takes from a scale.
pub fn stride(scale: &Range<usize>) -> usize {
    scale.len().div_ceil(CUTS)
}

//! Ordered rule lists, and their description length.

use smallvec::{SmallVec, smallvec};

use crate::learn::induction::evidence::cost;
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows};
use crate::learn::induction::probes::pool::Pool;

/// The pseudo-count of the Dirichlet prior on a rule's outcomes. Below 1, it expects rules to be pure.
const PRIOR: f64 = 0.5;
/// Up to this many examples, the size principle (see `size_length`) has its full weight.
const FEW_EXAMPLES: f32 = 20.0;

pub type Tests = SmallVec<[u32; 6]>;
/// Counts of rows: one for each outcome, and last one for the undecided objects.
pub type Counts = SmallVec<[u32; 12]>;

/// A decision list: the first rule whose tests all hold decides. The remaining rows get their majority outcome.
pub type List = Vec<Conjunction>;

#[derive(Clone)]
pub struct Conjunction {
    pub tests: Tests,
    /// The rows that pass, whether or not an earlier rule takes them.
    pub passing: Bits,
}

/// Scores lists on one set of training rows.
pub struct ListScorer<'a> {
    pub pool: &'a Pool,
    pub rows: &'a ExampleRows,
    pub everyone: Bits,
    /// The training rows. They include the undecided objects if the size principle applies.
    pub training: Bits,
    pub totals: Counts,
    /// `ln(n)`, for counts of rows.
    pub ln: Vec<f32>,
    /// The weight of the size principle, which prefers rules that give an outcome to fewer objects.
    pub size_weight: f32,
    /// `ln Γ(n + α) - ln Γ(α)` for one outcome's prior α, and for the sum over all outcomes.
    rising: Vec<(f64, f64)>,
    prior: f32,
}

impl<'a> ListScorer<'a> {
    pub fn new(pool: &'a Pool, rows: &'a ExampleRows, training: &Bits) -> ListScorer<'a> {
        let outcomes = rows.outcomes.len() as f64;
        let prior = PRIOR / outcomes;
        let mut rising = vec![(0.0, 0.0)];
        for n in 0..rows.objects.len() {
            let (one, all) = rising[n];
            rising.push((one + (n as f64 + prior).ln(), all + (n as f64 + prior * outcomes).ln()));
        }
        let labels = rows.count_labelled(training) as f32;
        let undecided = rows::count(&training[rows.undecided_span()]) as f32;
        // The size principle suits only relational data, whose examples were picked to illustrate a concept. A table's
        // rows were not picked.
        let counts_size = pool.is_relational && undecided >= 20.0;
        let mut training = training.clone();
        if !counts_size {
            training[rows.undecided_span()].fill(0);
        }
        let mut scorer = ListScorer {
            pool,
            rows,
            everyone: rows.select(|_| true),
            training,
            totals: Counts::new(),
            ln: (0..=rows.objects.len() + 1).map(|n| (n.max(1) as f32).ln()).collect(),
            size_weight: if counts_size { (FEW_EXAMPLES / labels).min(1.0) } else { 0.0 },
            rising,
            prior: prior as f32,
        };
        scorer.totals = scorer.counts(&scorer.training);
        scorer
    }

    pub fn outcomes(&self) -> usize {
        self.rows.outcomes.len()
    }

    pub fn conjunction(&self, tests: Tests) -> Conjunction {
        let mut passing = self.everyone.clone();
        tests.iter().for_each(|&test| rows::keep(&mut passing, self.pool.bits(test)));
        Conjunction { tests, passing }
    }

    pub fn counts(&self, bits: &[u64]) -> Counts {
        (0..=self.outcomes()).map(|outcome| rows::count(&bits[self.rows.span(outcome)]) as u32).collect()
    }

    /// The commonest outcome in `counts`. A tie goes to the outcome that is commoner overall.
    pub fn majority(&self, counts: &Counts) -> usize {
        (0..self.outcomes()).rev().max_by_key(|&outcome| counts[outcome]).unwrap_or(0)
    }

    /// The rows of `among` that each rule decides, and last those that none does.
    pub fn shares(&self, list: &[Conjunction], among: &Bits) -> Vec<Bits> {
        let mut left = among.clone();
        let mut shares = Vec::with_capacity(list.len() + 1);
        for rule in list {
            shares.push(rows::both(&left, &rule.passing));
            rows::remove(&mut left, &rule.passing);
        }
        shares.push(left);
        shares
    }

    /// How likely each outcome is for the next row that a rule with these counts decides.
    pub fn chance(&self, counts: &[u32], outcome: usize) -> f32 {
        let all: u32 = counts[..self.outcomes()].iter().sum();
        (counts[outcome] as f32 + self.prior) / (all as f32 + self.prior * self.outcomes() as f32)
    }

    fn cost(&self, tests: &[u32]) -> f32 {
        cost::RULE + tests.iter().map(|&test| self.pool.tests[test as usize].cost).sum::<f32>()
    }

    /// The description length in nats: that of the list, times `size_penalty`, plus that of the labels given the list.
    pub fn length(&self, list: &[Conjunction], size_penalty: f32) -> f32 {
        let outcomes = self.outcomes();
        let mut left = self.training.clone();
        let mut counts: Counts = smallvec![0; outcomes + 1];
        let mut sizes: SmallVec<[f32; 12]> = smallvec![0.0; outcomes];
        let mut length = 0.0;
        for rule in list.iter().map(Some).chain([None]) {
            let passing = rule.map_or(&self.everyone, |rule| &rule.passing);
            for (outcome, count) in counts.iter_mut().enumerate() {
                let span = self.rows.span(outcome);
                *count = 0;
                for (left, passing) in left[span.clone()].iter_mut().zip(&passing[span]) {
                    *count += (*left & passing).count_ones();
                    *left &= !passing;
                }
            }
            let labelled: u32 = counts[..outcomes].iter().sum();
            length += self.rising[labelled as usize].1;
            length -= counts[..outcomes].iter().map(|&count| self.rising[count as usize].0).sum::<f64>();
            length += f64::from(rule.map_or(0.0, |rule| size_penalty * self.cost(&rule.tests)));
            if self.size_weight > 0.0 {
                let smooth = 0.05;
                for (outcome, size) in sizes.iter_mut().enumerate() {
                    let share = (counts[outcome] as f32 + smooth) / (labelled as f32 + smooth * outcomes as f32);
                    *size += (counts[outcomes] + labelled) as f32 * share;
                }
            }
        }
        length as f32 + self.size_length(&sizes)
    }

    /// The size principle, in nats: given examples are likelier to be drawn from a small set of objects than from a
    /// large one. The likelihood is `(1 / covered) ^ examples`, for the outcomes that are rarer among all objects than
    /// among the examples.
    fn size_length(&self, sizes: &[f32]) -> f32 {
        if self.size_weight == 0.0 {
            return 0.0;
        }
        let all: f32 = sizes.iter().sum();
        let labels: u32 = self.totals[..sizes.len()].iter().sum();
        let each = sizes.iter().zip(&self.totals).filter(|&(_, &examples)| examples > 0).map(|(size, &examples)| {
            let (share_of_all, share_of_examples) = (size / all, examples as f32 / labels as f32);
            examples as f32 * (share_of_all / share_of_examples).ln().min(0.0)
        });
        self.size_weight * each.sum::<f32>()
    }
}

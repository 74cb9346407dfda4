//! Two teachers made of decision trees: a random forest, and gradient boosting.

use fastrand::Rng;

use super::blend::{Probabilities, softmax};
use crate::learn::induction::bins::column::{BINS, BinnedColumn, below};
use crate::learn::induction::bins::table::{BinTest, BinnedTable};
use crate::learn::induction::evidence::rows::{self, ones};
use crate::model::{Budget, Result};

/// A tree is grown on at most so many examples.
const MOST_DRAWN: usize = 4_000;
/// The sum of the learning rates of all the rounds.
const BOOSTING_STRIDE: f32 = 15.0;

/// The mean of deep trees, each grown on a bootstrap sample.
pub fn forest(table: &BinnedTable, trees: usize, budget: &Budget) -> Result<Probabilities> {
    let (examples, outcomes) = (table.labels.len(), table.outcomes);
    let mut targets = vec![0.0; examples * outcomes];
    table.labels.iter().enumerate().for_each(|(row, &label)| targets[row * outcomes + label] = 1.0);
    let mut grower = TreeGrower::new(
        table,
        (table.columns.len() as f32).sqrt().ceil() as usize,
        2.max(examples.min(MOST_DRAWN) / 500),
    );
    let (mut sums, everyone) = (vec![0.0; table.len * outcomes], table.select(|_| true));
    for _ in 0..trees {
        budget.check()?;
        let mut sample: Vec<usize> = (0..examples.min(MOST_DRAWN)).map(|_| grower.rng.usize(..examples)).collect();
        grower.grow(&targets, &mut sample, everyone.clone(), 20, &mut |sample, rows| {
            let share = 1.0 / (sample.len() * trees) as f32;
            for (outcome, sum) in
                totals(&targets, sample, outcomes).into_iter().enumerate().filter(|&(_, sum)| sum > 0.0)
            {
                ones(rows).for_each(|row| sums[row * outcomes + outcome] += sum * share);
            }
        });
    }
    Ok(Probabilities { outcomes, cells: sums })
}

/// A sum of shallow trees, each fitted to what those before it leave unexplained.
pub fn boosting(table: &BinnedTable, rounds: usize, budget: &Budget) -> Result<Probabilities> {
    let (examples, outcomes) = (table.labels.len(), table.outcomes);
    let mut grower = TreeGrower::new(table, table.columns.len().div_ceil(3), 4);
    let depth = ((examples as f32).log2() * 0.4).max(1.0) as usize;
    let rate = BOOSTING_STRIDE / rounds as f32;
    let (mut scores, everyone) = (vec![0.0; table.len * outcomes], table.select(|_| true));
    for _ in 0..rounds {
        budget.check()?;
        let mut residuals = scores[..examples * outcomes].to_vec();
        for (residuals, &label) in residuals.chunks_mut(outcomes).zip(&table.labels) {
            softmax(residuals);
            residuals.iter_mut().for_each(|chance| *chance = -*chance);
            residuals[label] += 1.0;
        }
        let mut sample: Vec<usize> = (0..examples)
            .filter(|_| grower.rng.usize(..examples) < (examples * 3).div_ceil(5).min(MOST_DRAWN))
            .collect();
        grower.grow(&residuals, &mut sample, everyone.clone(), depth, &mut |sample, rows| {
            for outcome in 0..outcomes {
                let own = || sample.iter().map(|&row| residuals[row * outcomes + outcome]);
                let curvature: f32 = own().map(|residual| residual.abs() * (1.0 - residual.abs())).sum();
                let step = rate * own().sum::<f32>() / (curvature + 1.0) * (1.0 - 1.0 / outcomes as f32);
                ones(rows).for_each(|row| scores[row * outcomes + outcome] += step);
            }
        });
    }
    scores.chunks_mut(outcomes).for_each(softmax);
    Ok(Probabilities { outcomes, cells: scores })
}

fn totals(targets: &[f32], sample: &[usize], outcomes: usize) -> Vec<f32> {
    (0..outcomes).map(|outcome| sample.iter().map(|&row| targets[row * outcomes + outcome]).sum()).collect()
}

/// Grows regression trees, with one target for each outcome. A tree is applied as it grows, and never kept.
struct TreeGrower<'a> {
    table: &'a BinnedTable<'a>,
    rng: Rng,
    /// How many columns compete for each split.
    tries: usize,
    /// The fewest examples that a node needs to be split.
    least: usize,
    order: Vec<usize>,
    /// For each bin, the sum of each target and then the number of examples. Zero between uses.
    histogram: Vec<f32>,
}

impl<'a> TreeGrower<'a> {
    fn new(table: &'a BinnedTable<'a>, tries: usize, least: usize) -> TreeGrower<'a> {
        let (order, histogram) = ((0..table.columns.len()).collect(), vec![0.0; BINS * (table.outcomes + 1)]);
        TreeGrower { table, rng: Rng::with_seed(least as u64), tries, least, order, histogram }
    }

    /// Calls `leaf` with the part of `sample`, and of `rows`, that reaches each leaf.
    fn grow(
        &mut self,
        targets: &[f32],
        sample: &mut [usize],
        mut rows: Vec<u64>,
        depth: usize,
        leaf: &mut impl FnMut(&[usize], &[u64]),
    ) {
        let may_split = depth > 0 && sample.len() >= self.least;
        let Some(test) = may_split.then(|| self.split(targets, sample)).flatten() else { return leaf(sample, &rows) };
        let mut passed = 0;
        for at in 0..sample.len() {
            let passes = self.table.passes(sample[at], test);
            sample.swap(at, passed);
            passed += usize::from(passes);
        }
        let mut passing = rows.clone();
        self.table.keep(&mut passing, test);
        rows::remove(&mut rows, &passing);
        let (left, right) = sample.split_at_mut(passed);
        self.grow(targets, left, passing, depth - 1, leaf);
        self.grow(targets, right, rows, depth - 1, leaf);
    }

    /// The test that most reduces the squared error, among those on a few random columns.
    fn split(&mut self, targets: &[f32], sample: &[usize]) -> Option<BinTest> {
        let (outcomes, all) = (self.table.outcomes, sample.len() as f32);
        let of = |row: usize| &targets[row * outcomes..][..outcomes];
        if sample.iter().all(|&row| of(row) == of(sample[0])) {
            return None;
        }
        let totals = totals(targets, sample, outcomes);
        let (mut best, mut most, mut tried) = (None, -1.0, 0);
        let mut side = vec![0.0; outcomes + 1];
        for nth in 0..self.order.len() {
            let other = self.rng.usize(nth..self.order.len());
            self.order.swap(nth, other);
            let column = self.order[nth];
            let (cells, mut filled) = (&self.table.cells[column], 0u64);
            for &row in sample {
                filled |= 1 << cells[row];
                let sums = &mut self.histogram[usize::from(cells[row]) * (outcomes + 1)..][..=outcomes];
                sums.iter_mut().zip(of(row)).for_each(|(sum, target)| *sum += target);
                sums[outcomes] += 1.0;
            }
            let is_scale = matches!(self.table.columns[column], BinnedColumn::Scale { .. });
            side.fill(0.0);
            for bin in ones(&[filled]) {
                let sums = &mut self.histogram[bin * (outcomes + 1)..][..=outcomes];
                let kept = if is_scale { 1.0 } else { 0.0 };
                side.iter_mut().zip(sums).for_each(|(side, sum)| *side = *side * kept + std::mem::take(sum));
                let count = side[outcomes];
                let gaps = side.iter().zip(&totals).map(|(side, total)| (side * all - total * count).powi(2));
                let gain = gaps.sum::<f32>() / (count * (all - count));
                if count < all && gain > most {
                    // Place the threshold at random within the gap to the next example.
                    let gap = || (filled >> bin >> 1).trailing_zeros() as usize;
                    let bins = if is_scale { below(bin + 1 + self.rng.usize(..=gap())) } else { 1 << bin };
                    (best, most) = (Some(BinTest { column, bins }), gain);
                }
            }
            tried += usize::from(!filled.is_power_of_two());
            if tried == self.tries {
                break;
            }
        }
        best
    }
}

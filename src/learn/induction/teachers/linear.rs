//! A teacher that adds up points for each column: multinomial logistic regression.

use fastrand::Rng;

use super::blend::{Probabilities, softmax};
use crate::learn::induction::bins::column::{BINS, BLANK, BinnedColumn};
use crate::learn::induction::bins::table::BinnedTable;
use crate::model::{Budget, Result};

/// About how many examples the descent visits, unless that makes too few passes or too many.
const STEPS: usize = 8_000;
/// The range to which a scale's ranks are mapped, so that its variance is about that of a one-hot category.
const SPAN: f32 = 3.0;

/// For each bin of a column: which weight it uses, and what it multiplies that by.
type Encoding = [(usize, f32); BINS];

/// Fits by stochastic gradient descent. `ridge` is the precision of the prior on each weight.
pub fn logistic(table: &BinnedTable, ridge: f32, budget: &Budget) -> Result<Probabilities> {
    let (examples, outcomes) = (table.labels.len(), table.outcomes);
    // The first weight is the intercept.
    let mut count = 1;
    let encodings: Vec<Encoding> = (0..table.columns.len()).map(|column| encoding(table, column, &mut count)).collect();
    let inputs = |row: usize| {
        encodings
            .iter()
            .zip(&table.cells)
            .map(move |(encoding, cells)| encoding[usize::from(cells[row])])
            .chain([(0, 1.0)])
    };
    let predict = |weights: &[f32], row: usize, probabilities: &mut [f32]| {
        for (chance, weights) in probabilities.iter_mut().zip(weights.chunks(count)) {
            *chance = inputs(row).map(|(at, input)| weights[at] * input).sum();
        }
        softmax(probabilities);
    };
    let (mut weights, mut probabilities) = (vec![0.0; count * outcomes], vec![0.0; outcomes]);
    let (mut order, mut rng) = (Vec::from_iter(0..examples), Rng::with_seed(0));
    let epochs = (STEPS / examples).clamp(8, 60);
    let pace = 2.0 / (table.columns.len() + 4) as f32;
    for epoch in 0..epochs {
        budget.check()?;
        let rate = pace * (1.0 - epoch as f32 / epochs as f32);
        rng.shuffle(&mut order);
        for batch in order.chunks(16) {
            for &row in batch {
                predict(&weights, row, &mut probabilities);
                probabilities[table.labels[row]] -= 1.0;
                for (error, weights) in probabilities.iter().zip(weights.chunks_mut(count)) {
                    inputs(row).for_each(|(at, input)| weights[at] -= rate * error * input);
                }
            }
            let decay = (-rate * ridge * batch.len() as f32 / examples as f32).exp();
            weights.chunks_mut(count).flat_map(|weights| &mut weights[1..]).for_each(|weight| *weight *= decay);
        }
    }
    let mut cells = vec![0.0; table.len * outcomes];
    cells.chunks_mut(outcomes).enumerate().for_each(|(row, probabilities)| predict(&weights, row, probabilities));
    Ok(Probabilities { outcomes, cells })
}

/// A scale has one weight, times its rank among the examples. Any other column has one for each bin.
fn encoding(table: &BinnedTable, column: usize, count: &mut usize) -> Encoding {
    let (mut encoding, bins) = ([(0, 0.0); BINS], table.columns[column].bins());
    if let BinnedColumn::Scale { .. } = table.columns[column] {
        let mut shares = [0.0; BINS];
        table.cells[column][..table.labels.len()].iter().for_each(|&bin| shares[usize::from(bin)] += 1.0);
        let (all, mut under) = (shares[..bins].iter().sum::<f32>(), 0.0);
        for (input, share) in encoding.iter_mut().zip(&shares[..bins]) {
            *input = (*count, SPAN * ((under + share / 2.0) / all - 0.5));
            under += share;
        }
        *count += 1;
    } else {
        (0..bins).for_each(|bin| encoding[bin] = (*count + bin, 1.0));
        *count += bins;
    }
    encoding[usize::from(BLANK)] = (*count, 1.0);
    *count += 1;
    encoding
}

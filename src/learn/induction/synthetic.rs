//! Made-up rows, each a cross of two real ones. On them the teachers show what lies between the examples.

use fastrand::Rng;

use super::column::{BLANK, Column};
use super::cuts::position;
use super::paths::Graph;
use super::{End, Feature};
use crate::model::Value;

/// Appends `count` rows to `cells`, whose first rows are those of `parents`.
pub fn extend(cells: &mut [Vec<u8>], columns: &[Column], parents: &[Value], graph: &Graph, count: usize) {
    let mut rng = Rng::with_seed(0);
    let suitors = 1.0_f32 as usize;
    let distance = |a: usize, b: usize| -> u32 {
        let each = cells.iter().zip(columns).take(12).map(|(cells, column)| match column {
            Column::Scale { cuts, .. } => (u32::from(cells[a].abs_diff(cells[b])) * 64 / cuts.len() as u32).min(64),
            _ => u32::from(cells[a] != cells[b]) * 40,
        });
        each.sum()
    };
    let couples: Vec<[usize; 2]> = (0..count)
        .map(|nth| {
            let first = nth % parents.len();
            let some = (0..rng.usize(1..=suitors)).map(|_| rng.usize(..parents.len()));
            [
                first,
                some.min_by_key(|&other| {
                    if suitors == 1 {
                        0
                    } else if other == first {
                        u32::MAX
                    } else {
                        distance(first, other)
                    }
                })
                .unwrap_or(first),
            ]
        })
        .collect();
    let crossed = 0.3_f32;
    // Columns with one root take their cells from the same parent, so that they never contradict each other.
    let donors = |root: Value| {
        let seed = root.to_string().bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let mut rng = Rng::with_seed(seed);
        couples.iter().map(move |couple| couple[usize::from(rng.f32() < crossed)])
    };
    for (cells, column) in cells.iter_mut().zip(columns) {
        let made_up: Vec<u8> = if let Column::Flag(probe) = column
            && let End::Versus(comparator, other) = probe.end
            && let (Some(left), Some(right)) = (graph.feature(column.root()), graph.feature(other))
        {
            let (left, right) = (keys(left, parents), keys(right, parents));
            let compare = |(a, b): (usize, usize)| {
                left[a].partial_cmp(&right[b]).map(|order| super::probe::admits(comparator, order))
            };
            donors(column.root()).zip(donors(other)).map(|pair| compare(pair).map_or(BLANK, u8::from)).collect()
        } else {
            donors(column.root()).map(|donor| cells[donor]).collect()
        };
        cells.extend(made_up);
    }
}

/// Equal for equal values, in order on a scale, and NaN for a blank.
fn keys(feature: &Feature, objects: &[Value]) -> Vec<f64> {
    let key = |&value: &Value| position(value).unwrap_or(f64::from(value.bits()));
    objects.iter().map(|&object| feature.of(object).first().map_or(f64::NAN, key)).collect()
}

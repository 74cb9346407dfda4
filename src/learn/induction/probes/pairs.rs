//! Tests that compare two columns of one object.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::paths::PathEnds;
use super::pool::{Batch, GroupKind};
use crate::learn::induction::evidence::cost;
use crate::learn::induction::evidence::cuts::position;
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows, either};
use crate::learn::induction::{End, Probe};
use crate::model::{Budget, Comparator, Kind, Result, Value};

/// In a wide table, each column is compared only with its neighbours.
const MOST_PAIRS: usize = 2_000;

/// Tests that compare two columns of the same kind. Each batch comes with the rows in which either value is missing.
pub fn pairs(reaches: &[PathEnds], rows: &ExampleRows, budget: &Budget) -> Result<Vec<(Batch, Bits)>> {
    struct OrderedColumn<'a> {
        reach: &'a PathEnds,
        scale: Option<Kind>,
        /// Equal for equal values, in order on a scale, and NaN for a blank.
        keys: Vec<f64>,
    }
    let columns: Vec<OrderedColumn> = (reaches.iter().filter(|reach| reach.is_column()))
        .map(|reach| {
            let scale = reach.scale(rows);
            let key = |&end: &Value| match scale {
                Some(kind) => position(end).filter(|_| end.kind() == kind),
                None => Some(f64::from(end.bits())),
            };
            let keys = (0..rows.objects.len()).map(|row| reach.ends(row).first().and_then(key).unwrap_or(f64::NAN));
            OrderedColumn { reach, scale, keys: keys.collect() }
        })
        .collect();
    let alike = (1..columns.len())
        .flat_map(|gap| columns.iter().zip(&columns[gap..]))
        .filter(|(a, b)| a.scale == b.scale)
        .take(MOST_PAIRS);
    let alike: Vec<_> = alike.collect();
    let cost = cost::PAIR + (reaches.len() as f32 * (reaches.len() as f32 - 1.0)).ln();
    let batches = alike.par_iter().map(|(a, b)| {
        budget.check()?;
        let other = b.reach.path[0].name();
        let select = |passes: fn(&f64, &f64) -> bool| rows.select(|row| passes(&a.keys[row], &b.keys[row]));
        let (less, equal, greater) = (select(f64::lt), select(f64::eq), select(f64::gt));
        let is_common = |bits: &Bits| rows.count_labelled(bits) * 20 > rows.labelled().len();
        let mut tests = Vec::new();
        if is_common(&equal) {
            tests.extend([(Comparator::NotEqual, either(&less, &greater)), (Comparator::Equal, equal.clone())]);
        }
        if a.scale.is_some() && is_common(&less) && is_common(&greater) {
            tests.extend([(Comparator::AtMost, either(&less, &equal)), (Comparator::Greater, greater.clone())]);
            if rows::count(&equal) > 0 {
                tests.extend([(Comparator::AtLeast, either(&greater, &equal)), (Comparator::Less, less)]);
            }
        }
        let tests = tests.into_iter().map(|(comparator, bits)| {
            (Probe { path: a.reach.path.clone(), end: End::Versus(comparator, other), negated: false }, cost, bits)
        });
        Ok((Batch { kind: GroupKind::Pair, tests: tests.collect() }, either(&a.reach.unsure, &b.reach.unsure)))
    });
    batches.collect()
}

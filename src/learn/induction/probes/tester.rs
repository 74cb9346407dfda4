//! The tests on one path: that it leads somewhere, and to which values.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::paths::PathEnds;
use super::pool::{Batch, GroupKind};
use crate::learn::induction::evidence::cost;
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows};
use crate::learn::induction::{End, Probe};
use crate::model::Value;

/// Only the commonest values of a feature are tested.
pub const MOST_VALUES: usize = 60;

pub struct Tester<'a> {
    pub reach: &'a PathEnds,
    pub rows: &'a ExampleRows,
    /// The rows for which the path meets no missing value.
    pub known: Bits,
}

impl<'a> Tester<'a> {
    pub fn new(reach: &'a PathEnds, rows: &'a ExampleRows) -> Tester<'a> {
        Tester { reach, rows, known: rows::without(&rows.select(|_| true), &reach.unsure) }
    }

    pub fn test(&self, end: End, negated: bool, cost: f32, holds: &[u64]) -> (Probe, f32, Bits) {
        let bits = if negated { rows::without(&self.known, holds) } else { Bits::from_slice(holds) };
        (Probe { path: self.reach.path.clone(), end, negated }, self.reach.cost + cost, bits)
    }

    pub fn either_way(&self, end: End, cost: f32, holds: &[u64]) -> [(Probe, f32, Bits); 2] {
        let negation = if self.reach.at_objects { cost::NEGATION } else { 0.0 };
        [self.test(end.clone(), false, cost, holds), self.test(end, true, cost + negation, holds)]
    }

    /// The tests on the path's shape: whether it leads anywhere, back to the start, or to several values.
    pub fn shapes(&self) -> Batch {
        let (reach, rows) = (self.reach, self.rows);
        let mut tests = Vec::new();
        let anything = rows.select(|row| !reach.ends(row).is_empty());
        // "Has a value" is a useful test only if some row is known to have none, rather than having it missing.
        if rows::count(&rows::without(&self.known, &anything)) > 0 {
            tests.extend(self.either_way(End::Anything, cost::ANYTHING, &anything));
        }
        let returns = rows.select(|row| reach.ends(row).contains(&rows.objects[row].0));
        if reach.path.iter().any(|hop| !hop.narrows()) && rows::count(&returns) > 0 {
            let leaves = rows.select(|row| reach.ends(row).iter().any(|&end| end != rows.objects[row].0));
            tests.extend(self.either_way(End::NotStart, cost::START, &leaves));
            tests.extend(self.either_way(End::Start, cost::START, &returns));
        }
        if reach.path.len() <= 2 {
            for least in [2, 3, 4, 5, 10, 20, 50] {
                let several = rows.select(|row| reach.ends(row).len() >= least);
                if rows::count(&several) == 0 {
                    break;
                }
                let cost = cost::COUNT + (least as f32).ln();
                tests.extend(self.either_way(End::AtLeast(least), cost, &several));
            }
        }
        Batch { kind: GroupKind::Plain, tests }
    }

    /// The values that the examples reach, commonest first, each with its rows.
    fn common_values(&self) -> Vec<(Value, Bits)> {
        let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
        for row in 0..self.rows.labelled().len() {
            self.reach.ends(row).iter().for_each(|&end| *counts.entry(end).or_default() += 1);
        }
        // A test for one particular object overfits easily, so it needs more examples.
        let least = match (self.reach.at_objects, self.reach.path.len()) {
            (false, _) => 1,
            (true, 1) => 3,
            (true, _) => (self.rows.labelled().len() / 10).max(5),
        };
        let mut values: Vec<(Value, usize)> = counts.into_iter().filter(|&(_, count)| count >= least).collect();
        values.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        values.truncate(MOST_VALUES);
        let holders = |value| self.rows.select(|row| self.reach.ends(row).contains(&value));
        values.into_iter().map(|(value, _)| (value, holders(value))).collect()
    }

    pub fn values(&self, folds: &[Bits]) -> Vec<Batch> {
        let values = self.common_values();
        let count = values.len() as f32;
        let is_either_or =
            values.len() == 2 && self.reach.is_column() && self.known == rows::either(&values[0].1, &values[1].1);
        let cost = if self.reach.at_objects { cost::ONE_OBJECT + (2.0 * count).ln() } else { (2.0 * count).ln() };
        let mut singles = Vec::new();
        for (value, holds) in &values {
            let end = End::OneOf(vec![*value]);
            if is_either_or {
                singles.push(self.test(end, false, count.ln(), holds));
            } else {
                singles.extend(self.either_way(end, cost, holds));
            }
        }
        let mut batches = vec![Batch { kind: GroupKind::Plain, tests: singles }];
        if values.len() >= 4 && (self.reach.is_column() || !self.reach.at_objects) {
            batches.extend(folds.iter().enumerate().map(|(fold, training)| self.sets(&values, fold, training)));
        }
        batches
    }

    /// For each outcome, the sets of the values that most often go with it.
    fn sets(&self, values: &[(Value, Bits)], fold: usize, training: &[u64]) -> Batch {
        let trained: Vec<Bits> = values.iter().map(|(_, holds)| rows::both(holds, training)).collect();
        let totals: Vec<usize> = trained.iter().map(|bits| self.rows.count_labelled(bits)).collect();
        let mut sets = BTreeMap::new();
        for outcome in 0..self.rows.outcomes.len() {
            let rate =
                |&value: &usize| rows::count(&trained[value][self.rows.span(outcome)]) as f32 / totals[value] as f32;
            let mut order: Vec<usize> = (0..values.len()).filter(|&value| totals[value] > 0).collect();
            order.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
            for size in (2..order.len().saturating_sub(1)).filter(|&size| rate(&order[size - 1]) > rate(&order[size])) {
                let smaller = if 2 * size <= order.len() { &order[..size] } else { &order[size..] };
                let mut set: Vec<Value> = smaller.iter().map(|&value| values[value].0).collect();
                set.sort();
                let holds =
                    smaller.iter().fold(self.rows.none(), |holds, &value| rows::either(&holds, &values[value].1));
                sets.insert(set, holds);
            }
        }
        let tests = sets.into_iter().flat_map(|(set, holds)| {
            let choices: f32 = (0..set.len()).map(|nth| ((values.len() - nth) as f32 / (nth + 1) as f32).ln()).sum();
            self.either_way(End::OneOf(set), cost::SET + choices, &holds)
        });
        Batch { kind: GroupKind::Sets { fold }, tests: tests.collect() }
    }
}

//! The tests on a path that ends in numbers or dates.

use super::pool::{Batch, GroupKind};
use super::tester::Tester;
use crate::learn::induction::End;
use crate::learn::induction::evidence::cost;
use crate::learn::induction::evidence::cuts::{position, roundest};
use crate::learn::induction::evidence::rows::{self, Bits};
use crate::model::{Comparator, Kind, Value};

/// A feature with at most this many distinct numbers may hold codes rather than amounts.
pub const MOST_CODES: usize = 8;

impl Tester<'_> {
    /// A threshold between each two neighbouring values of the examples. If there are too many, `most_cuts` evenly
    /// spread.
    pub fn thresholds(&self, kind: Kind, most_cuts: usize) -> Vec<Batch> {
        let mut points: Vec<(f64, Value, usize)> = Vec::new();
        for row in 0..self.rows.objects.len() {
            let ends = self.reach.ends(row).iter().filter(|end| end.kind() == kind);
            points.extend(ends.filter_map(|&end| Some((position(end)?, end, row))));
        }
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut seen: Vec<Value> =
            points.iter().filter(|point| point.2 < self.rows.labelled().len()).map(|point| point.1).collect();
        seen.dedup();
        let stride = seen.len().div_ceil(most_cuts);
        let choice = cost::of_threshold(seen.len());
        // Each cut with its cost, its two comparisons, and how many points lie below it.
        let cuts: Vec<_> = (0..seen.len() - 1)
            .step_by(stride)
            .map(|low| {
                let high = seen[(low + stride).min(seen.len() - 1)];
                let (cut, digits) = roundest(seen[low], high);
                let is_above = cut == high || kind == Kind::Date && cut != seen[low];
                let (under, over) = match is_above {
                    true => (Comparator::Less, Comparator::AtLeast),
                    false => (Comparator::AtMost, Comparator::Greater),
                };
                let below = points.partition_point(|point| if is_above { point.1 < cut } else { point.1 <= cut });
                let cost = choice + cost::DIGIT * digits as f32;
                (cost, End::Compares(under, cut), End::Compares(over, cut), below)
            })
            .collect();

        let mark = |holds: &mut Bits, points: &[(f64, Value, usize)]| {
            points.iter().for_each(|point| rows::insert(holds, self.rows.objects[point.2].1));
        };
        let (mut lows, mut holds, mut done) = (Vec::new(), self.rows.none(), 0);
        for (cost, under, _, below) in &cuts {
            mark(&mut holds, &points[done..*below]);
            done = *below;
            lows.push((under.clone(), *cost, holds.clone()));
        }
        let (mut highs, mut holds, mut done) = (Vec::new(), self.rows.none(), points.len());
        for (cost, _, over, below) in cuts.iter().rev() {
            mark(&mut holds, &points[*below..done]);
            done = *below;
            highs.push((over.clone(), *cost, holds.clone()));
        }

        // If every row has exactly one value, "not above" equals "at most", so negated tests are not needed.
        let is_total = (self.rows.objects.iter().enumerate())
            .all(|(row, &(_, bit))| self.reach.ends(row).len() == usize::from(rows::contains(&self.known, bit)));
        let mut batches = Vec::new();
        for side in [&lows, &highs] {
            for negated in [false, true].into_iter().filter(|&negated| !negated || !is_total) {
                let extra = if negated { cost::NEGATION } else { 0.0 };
                let tests = side.iter().map(|(end, cost, holds)| self.test(end.clone(), negated, cost + extra, holds));
                batches.push(Batch { kind: GroupKind::Scale, tests: tests.collect() });
            }
        }
        // A few distinct numbers may be codes, so also test the inner ones for equality.
        if (3..=MOST_CODES).contains(&seen.len()) {
            let inner = seen[1..seen.len() - 1].iter().flat_map(|&value| {
                let holds = self.rows.select(|row| self.reach.ends(row).contains(&value));
                self.either_way(End::OneOf(vec![value]), choice + cost::CODE, &holds)
            });
            batches.push(Batch { kind: GroupKind::Plain, tests: inner.collect() });
        }
        batches
    }
}

//! A fast path for tests that read one single-valued feature. Objects with equal values get the same answer, so the
//! engine is asked once for each value. For a threshold, a binary search over the sorted values asks fewer still.

use rustc_hash::FxHashMap;

use super::truths::{Truth, given};
use crate::engine::{Evaluator, Reading};
use crate::model::{Atom, Binding, Comparator, Expr, Instant, Literal, Outcome, Predicate, Result, Term, Value, Var};

/// Objects sorted by their value of one feature. Each object is identified by its position in the caller's list.
pub struct SortedColumn {
    /// The objects that have a value, sorted by that value.
    filled: Vec<u32>,
    /// The index in `filled` at which each distinct value starts, followed by `filled.len()`.
    starts: Vec<usize>,
    /// Whether the values are all numbers, all dates, or all instants of one zone.
    is_scale: bool,
    missing: Vec<u32>,
    absent: Vec<u32>,
}

impl SortedColumn {
    pub fn new(
        evaluator: &Evaluator,
        feature: Value,
        all: &[Value],
        positions: &FxHashMap<Value, usize>,
    ) -> Result<SortedColumn> {
        let mut by_value: FxHashMap<Value, Vec<u32>> = FxHashMap::default();
        let mut is_filled = vec![false; all.len()];
        for row in evaluator.rows_including(Predicate::feature(feature), all)?.iter() {
            if let Some(&position) = positions.get(&row[0]) {
                by_value.entry(row[1]).or_default().push(position as u32);
                is_filled[position] = true;
            }
        }
        let mut by_value = Vec::from_iter(by_value);
        by_value.sort_unstable_by_key(|&(value, _)| value);
        let scale = |value: Value| (value.kind(), value.as_instant().map(Instant::offset));
        let is_scale = by_value.iter().all(|&(value, _)| value.is_ordered() && scale(value) == scale(by_value[0].0));
        let mut column =
            SortedColumn { filled: Vec::new(), starts: vec![0], is_scale, missing: Vec::new(), absent: Vec::new() };
        for (_, objects) in by_value {
            column.filled.extend(objects);
            column.starts.push(column.filled.len());
        }
        let has_value = [Literal::Atom(Atom::new(feature, [Outcome::subject(), Var::named("value")].map(Term::Var)))];
        for position in (0..all.len()).filter(|&position| !is_filled[position]) {
            let is_missing = evaluator.holds(&has_value, &given(all[position]), Reading::Possible)?;
            if is_missing { &mut column.missing } else { &mut column.absent }.push(position as u32);
        }
        Ok(column)
    }

    pub fn blanks(&self) -> impl Iterator<Item = usize> {
        self.missing.iter().chain(&self.absent).map(|&object| object as usize)
    }

    /// Evaluates `body` for every object. `body` must read nothing but this column.
    pub fn truth(&self, evaluator: &Evaluator, body: &[Literal], all: &[Value]) -> Result<Truth> {
        let binding = |objects: &[u32]| -> Option<Binding> { Some(given(all[*objects.first()? as usize])) };
        let holds =
            |objects: &[u32], reading| binding(objects).map_or(Ok(false), |one| evaluator.holds(body, &one, reading));
        let passes = |value: usize| holds(&self.filled[self.starts[value]..], Reading::Certain);
        let mark = |bits: &mut [u64], objects: &[u32]| {
            objects.iter().for_each(|&object| bits[object as usize / 64] |= 1 << (object % 64));
        };
        let (mut certain, values) = (vec![0; all.len().div_ceil(64)], self.starts.len() - 1);
        if self.is_scale && is_threshold(body) && values > 0 {
            let (first, mut low, mut high) = (passes(0)?, 1, values);
            while low < high {
                let middle = low.midpoint(high);
                if passes(middle)? == first { low = middle + 1 } else { high = middle }
            }
            let (below, above) = self.filled.split_at(self.starts[low]);
            mark(&mut certain, if first { below } else { above });
        } else {
            for value in 0..values {
                if passes(value)? {
                    mark(&mut certain, &self.filled[self.starts[value]..self.starts[value + 1]]);
                }
            }
        }
        let mut possible = certain.clone();
        for blank in [&self.missing, &self.absent] {
            for (bits, reading) in [(&mut certain, Reading::Certain), (&mut possible, Reading::Possible)] {
                if holds(blank, reading)? {
                    mark(bits, blank);
                }
            }
        }
        Ok(Truth { certain, possible })
    }
}

fn is_threshold(body: &[Literal]) -> bool {
    match body {
        [Literal::Not(inner)] => is_threshold(inner),
        [Literal::Atom(_), Literal::Compare(Expr::Term(_), comparator, Expr::Term(Term::Value(_)))] => {
            !matches!(comparator, Comparator::Equal | Comparator::NotEqual)
        }
        _ => false,
    }
}

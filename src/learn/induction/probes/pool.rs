//! All the tests that the search may use, each with the rows that pass it and the cost of naming it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use super::clusters::drop_coincidences;
use super::pairs::pairs;
use super::paths::PathEnds;
use super::tester::Tester;
use crate::learn::induction::Probe;
use crate::learn::induction::evidence::rows::{Bits, ExampleRows};
use crate::model::{Budget, Result};

/// The bytes that all thresholds together may take. Past it, they are spaced more widely.
const THRESHOLD_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Pool {
    pub tests: Vec<PooledTest>,
    pub groups: Vec<Group>,
    /// Whether any test looks beyond the object's own values.
    pub is_relational: bool,
    words: usize,
    bits: Vec<u64>,
}

pub struct PooledTest {
    pub probe: Probe,
    /// The test's description length, in nats.
    pub cost: f32,
    pub group: u32,
}

/// Tests of one kind on one path.
pub struct Group {
    pub tests: Range<usize>,
    /// Groups that read the same path share this key, so that they are withheld from a rival together.
    pub subject: u64,
    pub kind: GroupKind,
    /// The rows for which its tests meet a missing value.
    pub unsure: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupKind {
    Plain,
    /// Thresholds, in their order.
    Scale,
    /// Comparisons of two columns.
    Pair,
    /// Sets of values, chosen using only the training labels of this fold.
    Sets {
        fold: usize,
    },
}

/// A group under construction.
pub struct Batch {
    pub kind: GroupKind,
    /// Each with its cost, and the rows that pass.
    pub tests: Vec<(Probe, f32, Bits)>,
}

impl Pool {
    /// `folds` are the sets of rows that will be learned from.
    pub fn new(reaches: &[PathEnds], rows: &ExampleRows, folds: &[Bits], budget: &Budget) -> Result<Pool> {
        let scales = reaches.iter().filter(|reach| reach.scale(rows).is_some()).count();
        let test_bytes = rows.words() * 8 + size_of::<(Probe, Bits)>();
        let most_cuts = (THRESHOLD_BYTES / (2 * test_bytes * scales.max(1))).max(8);
        let bytes = AtomicUsize::new(0);
        let batches = reaches.par_iter().map(|reach| {
            budget.check()?;
            let tester = Tester::new(reach, rows);
            let mut batches = vec![tester.shapes()];
            match reach.scale(rows) {
                Some(kind) => batches.extend(tester.thresholds(kind, most_cuts)),
                None => batches.extend(tester.values(folds)),
            }
            let tests: usize = batches.iter().map(|batch| batch.tests.len()).sum();
            budget.check_memory(bytes.fetch_add(tests * test_bytes, Ordering::Relaxed))?;
            Ok(batches)
        });
        let mut batches: Vec<Vec<Batch>> = batches.collect::<Result<_>>()?;
        drop_coincidences(reaches, &mut batches, rows);

        let is_relational = reaches.iter().any(|reach| reach.at_objects && !reach.is_narrowed());
        let mut pool = Pool { words: rows.words(), is_relational, ..Pool::default() };
        let mut seen = FxHashSet::default();
        for (subject, (reach, batches)) in reaches.iter().zip(batches).enumerate() {
            for mut batch in batches {
                if is_relational && batch.kind == GroupKind::Plain {
                    batch.tests.retain(|(_, _, bits)| seen.insert(bits.clone()) || reach.path.len() == 1);
                }
                pool.add(batch, subject, &reach.unsure, rows);
            }
        }
        for (pair, (batch, unsure)) in pairs(reaches, rows, budget)?.into_iter().enumerate() {
            pool.add(batch, reaches.len() + pair, &unsure, rows);
        }
        Ok(pool)
    }

    pub fn bits(&self, test: u32) -> &[u64] {
        &self.bits[test as usize * self.words..][..self.words]
    }

    pub fn group_of(&self, test: u32) -> &Group {
        &self.groups[self.tests[test as usize].group as usize]
    }

    fn add(&mut self, batch: Batch, subject: usize, unsure: &Bits, rows: &ExampleRows) {
        let first = self.tests.len();
        for (probe, cost, bits) in batch.tests {
            if (1..rows.labelled().len()).contains(&rows.count_labelled(&bits)) {
                self.tests.push(PooledTest { probe, cost, group: self.groups.len() as u32 });
                self.bits.extend(bits);
            }
        }
        if self.tests.len() > first {
            self.groups.push(Group {
                tests: first..self.tests.len(),
                subject: subject as u64,
                kind: batch.kind,
                unsure: unsure.clone(),
            });
        }
    }
}

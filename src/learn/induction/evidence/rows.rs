//! The objects of a search as bit positions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::learn::induction::Evidence;
use crate::model::Value;

/// More labels than this are sampled.
pub const MOST_LABELS: usize = 20_000;
/// The most undecided objects that are sampled.
const UNDECIDED_SAMPLE: usize = 256;

/// A set of rows.
pub type Bits = SmallVec<[u64; 12]>;

/// Assigns each object a bit. Each outcome's examples fill 64-bit words of their own, so one pass over a bitset counts
/// every outcome. A sample of the undecided objects comes last.
pub struct ExampleRows {
    /// The commonest first.
    pub outcomes: Vec<Value>,
    /// Each object with its bit.
    pub objects: Vec<(Value, usize)>,
    /// The range of words for each outcome, and last for the undecided objects.
    spans: Vec<Range<usize>>,
    labels: usize,
}

impl ExampleRows {
    pub fn new(evidence: &Evidence) -> ExampleRows {
        let mut by_outcome: BTreeMap<Value, Vec<Value>> = BTreeMap::new();
        for &(object, outcome) in &evidence.labels {
            by_outcome.entry(outcome).or_default().push(object);
        }
        let mut by_outcome = Vec::from_iter(by_outcome);
        by_outcome.sort_by_key(|(_, objects)| Reverse(objects.len()));
        let mut rows = ExampleRows { outcomes: Vec::new(), objects: Vec::new(), spans: Vec::new(), labels: 0 };
        for (outcome, objects) in by_outcome {
            rows.outcomes.push(outcome);
            // A rare outcome keeps all its examples.
            let share = (objects.len() * MOST_LABELS / evidence.labels.len()).max(100);
            rows.append(&objects, share);
        }
        rows.labels = rows.objects.len();
        rows.append(&evidence.undecided, UNDECIDED_SAMPLE);
        rows
    }

    fn append(&mut self, objects: &[Value], most: usize) {
        let objects = sample(objects, most);
        let first = self.words();
        self.spans.push(first..first + objects.len().div_ceil(64));
        self.objects.extend(objects.into_iter().zip(first * 64..));
    }

    pub fn words(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// The objects that have a label, which come first in `objects`.
    pub fn labelled(&self) -> &[(Value, usize)] {
        &self.objects[..self.labels]
    }

    pub fn span(&self, outcome: usize) -> Range<usize> {
        self.spans[outcome].clone()
    }

    pub fn undecided_span(&self) -> Range<usize> {
        self.span(self.outcomes.len())
    }

    pub fn outcome_at(&self, bit: usize) -> usize {
        self.spans.partition_point(|span| span.end <= bit / 64)
    }

    pub fn none(&self) -> Bits {
        smallvec![0; self.words()]
    }

    /// The rows whose position in `objects` passes.
    pub fn select(&self, mut passes: impl FnMut(usize) -> bool) -> Bits {
        let mut bits = self.none();
        for (row, &(_, bit)) in self.objects.iter().enumerate() {
            bits[bit / 64] |= u64::from(passes(row)) << (bit % 64);
        }
        bits
    }

    pub fn count_labelled(&self, bits: &[u64]) -> usize {
        count(&bits[..self.undecided_span().start])
    }
}

/// A generator seeded by the value's contents, not its handle, so that results are the same in every run.
pub fn rng_of(value: Value) -> Rng {
    Rng::with_seed(FxBuildHasher.hash_one(value.datum()))
}

/// A key that sorts values at random, but in the same order in every run.
pub fn shuffle_key(value: Value) -> u64 {
    rng_of(value).u64(..)
}

/// Up to `most` of the objects, in a random order that does not depend on the one they came in.
pub fn sample(objects: &[Value], most: usize) -> Vec<Value> {
    let mut drawn = Vec::from_iter(objects.iter().map(|&object| (shuffle_key(object), object)));
    drawn.sort_unstable();
    drawn.into_iter().take(most).map(|(_, object)| object).collect()
}

pub fn count(bits: &[u64]) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}

pub fn contains(bits: &[u64], bit: usize) -> bool {
    bits[bit / 64] >> (bit % 64) & 1 == 1
}

pub fn insert(bits: &mut [u64], bit: usize) {
    bits[bit / 64] |= 1 << (bit % 64);
}

pub fn keep(bits: &mut [u64], other: &[u64]) {
    bits.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

pub fn remove(bits: &mut [u64], other: &[u64]) {
    bits.iter_mut().zip(other).for_each(|(word, other)| *word &= !other);
}

pub fn either(bits: &[u64], other: &[u64]) -> Bits {
    bits.iter().zip(other).map(|(word, other)| word | other).collect()
}

pub fn both(bits: &[u64], other: &[u64]) -> Bits {
    let mut both = Bits::from_slice(bits);
    keep(&mut both, other);
    both
}

pub fn without(bits: &[u64], other: &[u64]) -> Bits {
    let mut rest = Bits::from_slice(bits);
    remove(&mut rest, other);
    rest
}

/// The positions of the rows in a set, in order.
pub fn ones(bits: &[u64]) -> impl Iterator<Item = usize> {
    bits.iter().enumerate().flat_map(|(at, &word)| {
        let mut left = word;
        std::iter::from_fn(move || {
            let bit = (left != 0).then(|| at * 64 + left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            bit
        })
    })
}

//! The rows that a running program has derived so far, for rules that join them more than once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::rules::mask::{Mask, columns};
use crate::engine::storage::index::hash;
use crate::model::Value;

/// One local relation. Each index stores the rows of a key contiguously, because they are read many times.
pub struct LocalRelation {
    pub width: usize,
    indexes: Vec<(Mask, FxHashMap<u32, Bucket>)>,
}

/// The rows whose keys have the same hash. Their keys may differ, so a reader must compare each.
#[derive(Default)]
pub struct Bucket {
    pub values: SmallVec<[Value; 4]>,
    pub rows: usize,
}

impl LocalRelation {
    pub fn new(width: usize, masks: &[Mask]) -> LocalRelation {
        LocalRelation { width, indexes: masks.iter().map(|&mask| (mask, FxHashMap::default())).collect() }
    }

    /// Adds the row to every index, and returns about how many bytes that took.
    pub fn push(&mut self, row: &[Value]) -> usize {
        let mut bytes = 0;
        for (mask, groups) in &mut self.indexes {
            let group = groups.entry(hash(columns(*mask).map(|column| row[column])) as u32).or_default();
            bytes += 2 * if group.rows == 0 { size_of::<Bucket>() } else { size_of_val(row) };
            group.values.extend_from_slice(row);
            group.rows += 1;
        }
        bytes
    }

    #[inline]
    pub fn group(&self, index: usize, key: impl Iterator<Item = Value>) -> Option<&Bucket> {
        self.indexes[index].1.get(&(hash(key) as u32))
    }
}

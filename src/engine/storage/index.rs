//! Immutable rows, with hash indexes that are built when first used.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::rows::Rows;
use crate::engine::rules::mask::{Mask, all_columns, columns};
use crate::model::Value;

/// Ends a chain of rows.
const END: u32 = u32::MAX;

/// Up to this many rows, a scan is as fast as an index.
const FEW_ROWS: usize = 8;

pub struct IndexedRows {
    pub rows: Rows,
    /// One index for each set of key columns, at the position given by its mask.
    indexes: Box<[OnceLock<Box<Index>>]>,
    /// The estimated number of distinct values in each column.
    distinct: Box<[OnceLock<f64>]>,
}

/// Chains together the rows whose keys have the same fingerprint. Different keys may share a chain,
/// so a reader compares each row with its key.
struct Index {
    mask: Mask,
    /// A fingerprint, and the last row that has it.
    heads: HashTable<(u32, u32)>,
    /// For each row, the one before it in its chain.
    links: Vec<u32>,
}

/// The numbers of the rows that may match a key.
pub struct CandidateRows<'a> {
    next: u32,
    /// The index's chain of rows. Empty for a full scan, which goes from the last row to the first.
    links: &'a [u32],
}

impl IndexedRows {
    pub fn new(rows: Rows) -> IndexedRows {
        let masks = if rows.len() > FEW_ROWS { 1 << rows.width() } else { 0 };
        IndexedRows {
            indexes: (0..masks).map(|_| OnceLock::new()).collect(),
            distinct: (0..rows.width()).map(|_| OnceLock::new()).collect(),
            rows,
        }
    }

    /// `key` has a value for each column of `mask`, from left to right.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn candidates(&self, mask: Mask, key: impl Iterator<Item = Value>) -> CandidateRows<'_> {
        match self.indexes.get(mask as usize) {
            Some(index) if mask != 0 => {
                let index = index.get_or_init(|| Box::new(Index::over(&self.rows, mask)));
                CandidateRows { next: index.first(key), links: &index.links }
            }
            _ => CandidateRows { next: (self.rows.len() as u32).wrapping_sub(1), links: &[] },
        }
    }

    /// About how many different values a column has, by linear counting.
    pub fn distinct(&self, column: usize) -> f64 {
        *self.distinct[column].get_or_init(|| {
            let bits = (2 * self.rows.len()).next_power_of_two().max(64);
            let mut seen = FixedBitSet::with_capacity(bits);
            for row in self.rows.iter() {
                seen.insert(fingerprint([row[column]].into_iter()) as usize & (bits - 1));
            }
            let unset = seen.count_zeroes(..);
            (bits as f64 * (bits as f64 / unset as f64).ln()).min(self.rows.len() as f64)
        })
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + self.indexes.iter().filter_map(OnceLock::get).map(|index| index.bytes()).sum::<usize>()
    }
}

impl Index {
    pub fn new(mask: Mask) -> Index {
        Index { mask, heads: HashTable::new(), links: Vec::new() }
    }

    fn over(rows: &Rows, mask: Mask) -> Index {
        let mut index = Index { links: Vec::with_capacity(rows.len()), ..Index::new(mask) };
        if mask == all_columns(rows.width()) {
            index.heads = HashTable::with_capacity(rows.len());
        }
        rows.iter().for_each(|row| index.push(row));
        index
    }

    /// Adds the next row to the index.
    #[inline]
    pub fn push(&mut self, row: &[Value]) {
        let print = fingerprint(columns(self.mask).map(|column| row[column]));
        let number = self.links.len() as u32;
        self.links.push(match self.heads.entry(widen(print), |head| head.0 == print, |head| widen(head.0)) {
            Entry::Occupied(mut head) => std::mem::replace(&mut head.get_mut().1, number),
            Entry::Vacant(head) => {
                head.insert((print, number));
                END
            }
        });
    }

    #[inline]
    pub fn first(&self, key: impl Iterator<Item = Value>) -> u32 {
        let print = fingerprint(key);
        self.heads.find(widen(print), |head| head.0 == print).map_or(END, |head| head.1)
    }

    pub fn bytes(&self) -> usize {
        self.heads.allocation_size() + self.links.capacity() * size_of::<u32>()
    }
}

impl Iterator for CandidateRows<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let row = self.next;
        if row == END {
            return None;
        }
        self.next = self.links.get(row as usize).copied().unwrap_or(row.wrapping_sub(1));
        Some(row as usize)
    }
}

#[inline]
pub fn hash(values: impl Iterator<Item = Value>) -> u64 {
    values.fold(0, |hash, value| {
        let product = u128::from(hash ^ u64::from(value.bits()) ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}

#[inline]
fn fingerprint(key: impl Iterator<Item = Value>) -> u32 {
    (hash(key) >> 16) as u32
}

/// Fills both halves of a 64-bit hash, because hashbrown uses both the top and the bottom bits.
#[inline]
fn widen(print: u32) -> u64 {
    u64::from(print) << 32 | u64::from(print)
}

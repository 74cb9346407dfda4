//! Immutable rows, with indexes that are built when first used.

use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::rows::Rows;
use crate::engine::rules::mask::{Mask, columns};
use crate::model::{Lease, Value};

/// Up to this many rows, a scan is as fast as an index.
const FEW_ROWS: usize = 8;

/// A column is dense if its handles span at most this many for each row.
const DENSE_SPAN: usize = 3;

pub struct IndexedRows {
    pub rows: Rows,
    /// One index for each set of key columns, at the position given by its mask.
    indexes: Box<[OnceLock<Box<KeyIndex>>]>,
    columns: Box<[ColumnIndexes]>,
    lease: OnceLock<Lease>,
}

#[derive(Default)]
struct ColumnIndexes {
    /// The least and the greatest handle.
    span: OnceLock<[u32; 2]>,
    /// The estimated number of distinct values.
    distinct: OnceLock<f64>,
    /// The first row with each value. `None` if that would leave out few rows.
    firsts: OnceLock<Option<Vec<u32>>>,
    /// Each value's [`Value::position`] in order, and its row. `None` if some value has none.
    ordered: OnceLock<Option<(Vec<f64>, Vec<u32>)>>,
}

/// The numbers of the rows, grouped into buckets by their key or its hash. Different keys may share a bucket, so a
/// reader compares each row with its key.
pub(super) struct KeyIndex {
    /// If the key is one column of handles that lie close together, each has a bucket, starting with this one. Objects
    /// that were read together are then found together in memory.
    least: Option<u32>,
    /// Where each bucket starts in `entries`, and where the last one ends.
    starts: Vec<u32>,
    /// A row's number, with more of the hash in the bits that no number needs. That tag rules out most other keys.
    entries: Vec<u32>,
    number_bits: u32,
}

/// The numbers of the rows that may match a key.
#[derive(Clone)]
pub struct CandidateRows<'a> {
    places: Range<u32>,
    /// Empty for a full scan, in which each place is the row's number.
    entries: &'a [u32],
    tag: u32,
    number_bits: u32,
}

impl IndexedRows {
    pub fn new(rows: Rows) -> IndexedRows {
        let masks = if rows.len() > FEW_ROWS { 1 << rows.width() } else { 0 };
        IndexedRows {
            indexes: (0..masks).map(|_| OnceLock::new()).collect(),
            columns: (0..rows.width()).map(|_| ColumnIndexes::default()).collect(),
            lease: OnceLock::new(),
            rows,
        }
    }

    /// `key` has a value for each column of `mask`, from left to right.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn candidates(&self, mask: Mask, key: impl Iterator<Item = Value>) -> CandidateRows<'_> {
        match self.indexes.get(mask as usize) {
            Some(index) if mask != 0 => index.get_or_init(|| self.index(mask)).find_key(key),
            _ => self.listed(None),
        }
    }

    /// The least and the greatest handle in the column.
    pub fn span(&self, column: usize) -> [u32; 2] {
        let widen = |[least, most]: [u32; 2], handle: u32| [least.min(handle), most.max(handle)];
        *self.columns[column].span.get_or_init(|| self.rows.column(column).map(Value::bits).fold([u32::MAX, 0], widen))
    }

    /// The numbers of the rows that have one of the values in any column, in order. No index is built for this.
    pub fn numbers_with(&self, values: &[Value]) -> Vec<usize> {
        let mut numbers = Vec::new();
        for (column, &value) in (0..self.rows.width()).flat_map(|column| values.iter().map(move |it| (column, it))) {
            let [least, most] = self.span(column);
            if !(least..=most).contains(&value.bits()) {
                continue;
            }
            let Some(index) = self.indexes.get(1 << column).and_then(OnceLock::get) else {
                return self.rows.numbers_with(values).collect();
            };
            numbers
                .extend(index.find_key([value].into_iter()).filter(|&number| self.rows.row(number)[column] == value));
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// At least one row for each value of the column.
    pub fn one_for_each(&self, column: usize) -> CandidateRows<'_> {
        let find = || {
            let [least, most] = self.span(column);
            let span = most.checked_sub(least).filter(|&span| span as usize / 64 < self.rows.len())?;
            let (mut seen, mut firsts) = (FixedBitSet::with_capacity(span as usize + 1), Vec::new());
            for (number, value) in (0..).zip(self.rows.column(column)) {
                let place = (value.bits() - least) as usize;
                if !seen.contains(place) {
                    seen.insert(place);
                    firsts.push(number);
                    if firsts.len() >= self.rows.len() / 2 {
                        return None;
                    }
                }
            }
            Some(firsts)
        };
        self.listed(self.columns[column].firsts.get_or_init(find).as_deref())
    }

    /// At least the rows whose value in the column has a [`Value::position`] from `least` to `most`.
    pub fn between(&self, column: usize, [least, most]: [f64; 2]) -> CandidateRows<'_> {
        let sort = || {
            let placed = self.rows.iter().zip(0..).map(|(row, number)| Some((row[column].position()?, number)));
            let mut placed = placed.collect::<Option<Vec<(f64, u32)>>>()?;
            placed.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
            Some(placed.into_iter().unzip())
        };
        self.listed(self.columns[column].ordered.get_or_init(sort).as_ref().map(|(positions, numbers)| {
            let first = positions.partition_point(|&position| position < least);
            &numbers[first..][..positions[first..].partition_point(|&position| position <= most)]
        }))
    }

    /// About how many different values a column has, by linear counting.
    pub fn distinct(&self, column: usize) -> f64 {
        *self.columns[column].distinct.get_or_init(|| {
            let bits = (2 * self.rows.len()).next_power_of_two().max(64);
            let mut seen = FixedBitSet::with_capacity(bits);
            for value in self.rows.column(column) {
                seen.insert((hash([value.bits()]) >> 16) as usize & (bits - 1));
            }
            let unset = seen.count_zeroes(..);
            (bits as f64 * (bits as f64 / unset as f64).ln()).min(self.rows.len() as f64)
        })
    }

    /// Keeps the rows' values alive for as long as the rows are. They would otherwise go with the request that made them.
    pub fn lease(&self) -> &Lease {
        self.lease.get_or_init(|| Lease::on(self.rows.iter().flatten().copied()))
    }

    fn index(&self, mask: Mask) -> Box<KeyIndex> {
        let column = mask.trailing_zeros() as usize;
        if mask.is_power_of_two()
            && let [least, most] = self.span(column)
            && ((most - least) as usize) < DENSE_SPAN * self.rows.len()
        {
            let buckets = self.rows.iter().map(|row| (row[column].bits() - least) as usize);
            let entries = buckets.enumerate().rev().map(|(number, bucket)| (bucket, number as u32));
            let index = KeyIndex::sorting(entries, self.rows.len(), (most - least) as usize + 1, u32::MAX);
            return Box::new(KeyIndex { least: Some(least), ..index });
        }
        let hashes = self.rows.iter().map(|row| hash(columns(mask).map(|column| row[column].bits())));
        Box::new(KeyIndex::over(hashes.enumerate().rev(), self.rows.len()))
    }

    /// These rows, or else all.
    #[inline]
    fn listed<'a>(&self, numbers: Option<&'a [u32]>) -> CandidateRows<'a> {
        let all = CandidateRows::all(numbers.map_or(self.rows.len(), <[u32]>::len));
        CandidateRows { entries: numbers.unwrap_or_default(), ..all }
    }
}

impl KeyIndex {
    /// For `count` numbers with their hashes, in as many buckets. The numbers are below `count`.
    pub fn over(hashes: impl Iterator<Item = (usize, u64)> + Clone, count: usize) -> KeyIndex {
        let number_bits = (count.next_power_of_two() - 1) as u32;
        let entries = hashes.map(|(number, hash)| (bucket(hash, count), number as u32 | hash as u32 & !number_bits));
        KeyIndex::sorting(entries, count, count, number_bits)
    }

    /// A counting sort of `count` entries by their buckets. Each bucket has its entries in reverse order.
    fn sorting(
        all: impl Iterator<Item = (usize, u32)> + Clone,
        count: usize,
        buckets: usize,
        number_bits: u32,
    ) -> Self {
        let (mut starts, mut entries) = (vec![0; buckets + 1], vec![0; count]);
        all.clone().for_each(|(bucket, _)| starts[bucket] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        all.for_each(|(bucket, entry)| {
            starts[bucket] -= 1;
            entries[starts[bucket] as usize] = entry;
        });
        KeyIndex { least: None, starts, entries, number_bits }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_key(&self, mut key: impl Iterator<Item = Value>) -> CandidateRows<'_> {
        let Some(least) = self.least else { return self.find(hash(key.map(Value::bits))) };
        let bucket = key.next().map_or(0, |value| value.bits().wrapping_sub(least) as usize);
        let places = self.starts.get(bucket..bucket + 2).map_or(0..0, |ends| ends[0]..ends[1]);
        CandidateRows { places, entries: &self.entries, tag: 0, number_bits: u32::MAX }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&self, hash: u64) -> CandidateRows<'_> {
        let (bucket, number_bits) = (bucket(hash, self.entries.len()), self.number_bits);
        let places = self.starts[bucket]..self.starts[bucket + 1];
        CandidateRows { places, entries: &self.entries, tag: hash as u32 & !number_bits, number_bits }
    }

    pub fn bytes(&self) -> usize {
        (self.starts.len() + self.entries.len()) * size_of::<u32>()
    }
}

impl CandidateRows<'_> {
    #[inline]
    pub(super) fn all(count: usize) -> Self {
        CandidateRows { places: 0..count as u32, entries: &[], tag: 0, number_bits: u32::MAX }
    }

    pub fn most(&self) -> usize {
        self.places.len()
    }
}

impl Iterator for CandidateRows<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let number = |place: u32| self.entries.get(place as usize).map_or(place, |entry| entry ^ self.tag);
        self.places.by_ref().map(number).find(|&number| number <= self.number_bits).map(|number| number as usize)
    }
}

/// Hashes the [`Value::bits`] of some values.
#[inline]
pub fn hash(handles: impl IntoIterator<Item = u32>) -> u64 {
    handles.into_iter().fold(0, |hash, handle| {
        let product = u128::from(hash ^ u64::from(handle) ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}

#[inline]
fn bucket(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

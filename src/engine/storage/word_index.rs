//! Immutable words, with indexes that are built when first used. An index of a dense table is far smaller than its rows.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::index::{CandidateRows, KeyIndex, hash};
use super::words::{ValueSet, WITHIN_WORD, Word, Words};
use crate::engine::rules::mask::{Mask, all_columns, columns, has_column};
use crate::model::{Lease, Value};

pub struct IndexedWords {
    pub words: Words,
    pub rows: usize,
    /// One for each set of key columns, at the position given by its mask.
    indexes: Box<[Indexes]>,
    /// The values in each column, and how many they are.
    values: Box<[OnceLock<(ValueSet, usize)>]>,
    /// With the memory of its values.
    lease: OnceLock<(Lease, usize)>,
}

/// A lookup by word that gives the packed column and leaves another free also reads the words of the value's neighbours.
/// Once that has cost as much as indexing each row would add, each row is indexed.
#[derive(Default)]
struct Indexes {
    by_word: OnceLock<Box<KeyIndex>>,
    words_read: AtomicUsize,
    by_row: OnceLock<Box<KeyIndex>>,
}

impl IndexedWords {
    pub fn new(words: Words) -> IndexedWords {
        IndexedWords {
            rows: words.count_rows(),
            indexes: (0..1 << words.width).map(|_| Indexes::default()).collect(),
            values: (0..words.width).map(|_| OnceLock::new()).collect(),
            lease: OnceLock::new(),
            words,
        }
    }

    /// The numbers of the words that may match `key`, and the bits in them that may. `key` has a value for each column
    /// of `mask`, from left to right.
    #[inline]
    pub fn candidates(&self, mask: Mask, key: impl Iterator<Item = Value>) -> (CandidateRows<'_>, u64) {
        let (packed, mut wanted, indexes) = (self.words.packed, u64::MAX, &self.indexes[mask as usize]);
        if mask == 0 {
            return (CandidateRows::all(self.words.bits.len()), wanted);
        }
        let splits_words = has_column(mask, packed) && mask != all_columns(self.words.width);
        let is_by_row = splits_words && indexes.words_read.load(Ordering::Relaxed) + self.words.bits.len() >= self.rows;
        let handles = columns(mask).zip(key).map(|(column, value)| {
            if column == packed {
                wanted = 1 << (value.bits() & WITHIN_WORD);
            }
            if column == packed && !is_by_row { value.bits() & !WITHIN_WORD } else { value.bits() }
        });
        let found = if is_by_row { self.by_row(mask) } else { self.by_word(mask) }.find(hash(handles));
        if splits_words && !is_by_row {
            indexes.words_read.fetch_add(found.most(), Ordering::Relaxed);
        }
        (found, wanted)
    }

    /// The numbers of the words with this key.
    #[inline]
    pub fn with_key(&self, key: &[u32]) -> impl Iterator<Item = usize> {
        let found = self.by_word(all_columns(key.len())).find(hash(key.iter().copied()));
        found.filter(|&number| self.words.has_key(number, key))
    }

    /// False if the packed column has none of the values of these rows, as with a new object.
    #[inline]
    pub fn may_have(&self, key: &[u32], bits: u64) -> bool {
        let packed = self.words.packed;
        key.get(packed).is_none_or(|&handle| self.values(packed).0.near(handle) & bits != 0)
    }

    /// How many different values a column has.
    pub fn distinct(&self, column: usize) -> usize {
        self.values(column).1
    }

    /// Keeps the rows' values alive for as long as the rows are.
    pub fn lease(&self) -> &Lease {
        let values = self.words.iter().flat_map(|word| word.places().flat_map(move |place| word.row(place)));
        let lease = || {
            let lease = Lease::on(values);
            let bytes = lease.bytes();
            (lease, bytes)
        };
        &self.lease.get_or_init(lease).0
    }

    pub fn bytes(&self) -> usize {
        let indexes = self.indexes.iter().flat_map(|indexes| [&indexes.by_word, &indexes.by_row]);
        let indexes: usize = indexes.filter_map(OnceLock::get).map(|index| index.bytes()).sum();
        let values: usize = self.values.iter().filter_map(OnceLock::get).map(|it| it.0.bytes()).sum();
        self.words.bytes() + indexes + values + self.lease.get().map_or(0, |lease| lease.1)
    }

    #[inline]
    fn values(&self, column: usize) -> &(ValueSet, usize) {
        self.values[column].get_or_init(|| {
            let values = self.words.column(column);
            let count = values.count();
            (values, count)
        })
    }

    #[inline]
    fn by_word(&self, mask: Mask) -> &KeyIndex {
        self.indexes[mask as usize].by_word.get_or_init(|| {
            let hashes = self.words.iter().map(|word| hash(columns(mask).map(|column| word.key[column])));
            Box::new(KeyIndex::over(hashes.enumerate().rev(), self.words.bits.len()))
        })
    }

    fn by_row(&self, mask: Mask) -> &KeyIndex {
        self.indexes[mask as usize].by_row.get_or_init(|| {
            let hash_of = |word: Word, place| hash(columns(mask).map(|column| word.value(place, column).bits()));
            let words = self.words.iter().enumerate().rev();
            let hashes =
                words.flat_map(|(number, word)| word.places().map(move |place| (number, hash_of(word, place))));
            Box::new(KeyIndex::over(hashes, self.rows))
        })
    }
}

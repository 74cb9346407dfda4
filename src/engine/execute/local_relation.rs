//! Indexes on the rows that a running program has derived so far, for rules that join them more than once.

use std::cell::Ref;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::plan::program::RelationPlan;
use crate::engine::rules::mask::{Mask, columns, has_column};
use crate::engine::storage::index::hash;
use crate::engine::storage::words::{WITHIN_WORD, Word};
use crate::model::Value;

const NOWHERE: u32 = u32::MAX;

pub struct LocalRelation {
    width: usize,
    packed: usize,
    indexes: Vec<LocalIndex>,
}

struct LocalIndex {
    mask: Mask,
    buckets: FxHashMap<u32, Bucket>,
    /// The place of each of the relation's words in its bucket. `None` if the index has a word for each row, because the
    /// rows of a word differ in their key.
    places: Option<Vec<u32>>,
}

/// The words whose keys have the same hash, side by side because they are read many times. A reader compares each.
#[derive(Default)]
struct Bucket {
    keys: SmallVec<[u32; 4]>,
    words: SmallVec<[u64; 2]>,
}

/// The words of a bucket that have not been read yet.
pub struct LocalRows<'a> {
    bucket: Ref<'a, Bucket>,
    width: usize,
    packed: usize,
    /// The bits that can match the key.
    wanted: u64,
    next: usize,
    /// The unread rows of the word before `next`.
    left: u64,
}

impl LocalRelation {
    pub fn new(relation: &RelationPlan) -> LocalRelation {
        let &RelationPlan { width, packed, .. } = relation;
        let index = |&mask: &Mask| {
            let keeps_words = !has_column(mask, packed) || mask.count_ones() as usize == width;
            LocalIndex { mask, buckets: FxHashMap::default(), places: keeps_words.then(Vec::new) }
        };
        LocalRelation { width, packed, indexes: relation.indexes.iter().map(index).collect() }
    }

    /// Adds new rows of the word with this number to every index. Returns about how many bytes that took.
    pub fn push(&mut self, number: usize, word: Word) -> usize {
        let mut bytes = 0;
        for LocalIndex { mask, buckets, places } in &mut self.indexes {
            let hash_of = |place| hash(columns(*mask).map(|column| word.value(place, column).bits())) as u32;
            let mut append = |bucket: &mut Bucket, bits| {
                bytes += 2 * if bucket.words.is_empty() { size_of::<Bucket>() } else { size_of_val(word.key) + 8 };
                bucket.keys.extend_from_slice(word.key);
                bucket.words.push(bits);
            };
            let Some(places) = places else {
                word.places().for_each(|place| append(buckets.entry(hash_of(place)).or_default(), 1 << place));
                continue;
            };
            let bucket = buckets.entry(hash_of(0)).or_default();
            places.resize(places.len().max(number + 1), NOWHERE);
            if places[number] == NOWHERE {
                places[number] = bucket.words.len() as u32;
                append(bucket, 0);
            }
            bucket.words[places[number] as usize] |= word.bits;
        }
        bytes
    }

    /// At least the rows that have `key` in the columns of that index.
    #[inline]
    pub fn find<'a>(this: Ref<'a, Self>, index: usize, key: impl Iterator<Item = Value>) -> Option<LocalRows<'a>> {
        let (width, packed, mut wanted) = (this.width, this.packed, u64::MAX);
        let bucket = Ref::filter_map(this, |this| {
            let LocalIndex { mask, buckets, places } = &this.indexes[index];
            let handles = columns(*mask).zip(key).map(|(column, value)| {
                if column != packed || places.is_none() {
                    return value.bits();
                }
                wanted = 1 << (value.bits() & WITHIN_WORD);
                value.bits() & !WITHIN_WORD
            });
            buckets.get(&(hash(handles) as u32))
        });
        Some(LocalRows { bucket: bucket.ok()?, width, packed, wanted, next: 0, left: 0 })
    }
}

impl LocalRows<'_> {
    #[inline]
    pub fn next_word(&mut self) -> Option<Word<'_>> {
        let bits = *self.bucket.words.get(self.next)? & self.wanted;
        self.next += 1;
        Some(self.latest(bits))
    }

    /// A word of one row.
    #[inline]
    pub fn next_row(&mut self) -> Option<Word<'_>> {
        while self.left == 0 {
            self.left = self.next_word()?.bits;
        }
        let lowest = self.left & self.left.wrapping_neg();
        self.left ^= lowest;
        Some(self.latest(lowest))
    }

    #[inline]
    fn latest(&self, bits: u64) -> Word<'_> {
        Word { key: &self.bucket.keys[(self.next - 1) * self.width..][..self.width], packed: self.packed, bits }
    }
}

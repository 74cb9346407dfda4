//! The distinct rows that a run has derived for one relation.
//!
//! The handles of objects that were read together lie close together. So rows that differ only in the last six bits of
//! one column, the *packed* one, are held as the bits of one word. A dense relation then fits the processor's cache, and
//! a rule that merely passes that column on handles 64 rows at a time.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use crate::engine::plan::program::RelationPlan;
use crate::engine::storage::index::hash;
use crate::engine::storage::rows::Rows;
use crate::model::Value;

/// The bits of a handle that choose its bit in a word.
pub const WITHIN_WORD: u32 = u64::BITS - 1;

/// The handles that the rows of a word share.
pub type WordKey = SmallVec<[u32; 8]>;

pub struct RowSet {
    width: usize,
    packed: usize,
    /// For each word, `width` handles. In the packed column, the bits [`WITHIN_WORD`] are zero.
    keys: Vec<u32>,
    words: Vec<u64>,
    /// For each word, the rows that have not triggered their rules yet. `None` if the relation triggers none.
    fresh: Option<Vec<u64>>,
    /// A fingerprint of each word's key, and its number.
    numbers: HashTable<(u32, u32)>,
    len: usize,
}

/// Some rows that share a key.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub key: &'a [u32],
    pub packed: usize,
    pub bits: u64,
}

impl RowSet {
    pub fn new(relation: &RelationPlan) -> RowSet {
        let (keys, words, numbers) = Default::default();
        let fresh = (!relation.triggers.is_empty()).then(Vec::new);
        RowSet { width: relation.width, packed: relation.packed, keys, words, fresh, numbers, len: 0 }
    }

    /// Adds the row with these handles, or else all the `bits` of its word. Returns the word's number if the word now has
    /// fresh rows, and had none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn insert(&mut self, key: &mut [u32], bits: Option<u64>) -> Option<u32> {
        let own = take_place(key, self.packed);
        let print = (hash(key.iter().copied()) >> 16) as u32;
        let is_same = |&(other, number): &(u32, u32)| {
            other == print && self.keys[number as usize * key.len()..].iter().zip(&*key).all(|(a, b)| a == b)
        };
        let number = match self.numbers.entry(widen(print), is_same, |entry| widen(entry.0)) {
            Entry::Occupied(entry) => entry.get().1,
            Entry::Vacant(entry) => {
                self.keys.extend_from_slice(key);
                self.words.push(0);
                self.fresh.iter_mut().for_each(|fresh| fresh.push(0));
                entry.insert((print, self.words.len() as u32 - 1)).get().1
            }
        };
        let word = &mut self.words[number as usize];
        let new = bits.unwrap_or(1 << own) & !*word;
        if new == 0 {
            return None;
        }
        *word |= new;
        self.len += new.count_ones() as usize;
        let fresh = &mut self.fresh.as_mut()?[number as usize];
        *fresh |= new;
        (*fresh == new).then_some(number)
    }

    /// The fresh rows of a word, which are then no longer fresh.
    pub fn take_fresh(&mut self, number: usize) -> u64 {
        self.fresh.as_mut().map_or(0, |fresh| std::mem::take(&mut fresh[number]))
    }

    #[inline]
    pub fn key(&self, number: usize) -> WordKey {
        self.keys[number * self.width..][..self.width].iter().copied().collect()
    }

    /// About what the set takes, and what [`RowSet::rows`] will.
    #[inline]
    pub fn bytes(&self) -> usize {
        let row = self.width * size_of::<Value>();
        self.words.len() * 2 * (row + 3 * size_of::<u64>()) + self.len * row
    }

    pub fn rows(&self) -> Rows {
        let mut rows = Rows::with_capacity(self.width, self.len);
        for (number, &bits) in self.words.iter().enumerate() {
            let word = Word { key: &self.keys[number * self.width..][..self.width], packed: self.packed, bits };
            word.places().for_each(|place| rows.push((0..self.width).map(|column| word.value(place, column))));
        }
        rows
    }
}

impl Word<'_> {
    /// The place of each row's bit.
    #[inline]
    pub fn places(self) -> impl Iterator<Item = u32> + use<> {
        crate::engine::rules::mask::columns(self.bits).map(|place| place as u32)
    }

    #[inline]
    pub fn value(self, place: u32, column: usize) -> Value {
        Value::from_bits(self.key[column] | if column == self.packed { place } else { 0 })
    }
}

/// Turns a row's handles into the key of its word, and returns the place of the row's bit.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn take_place(handles: &mut [u32], packed: usize) -> u32 {
    let mut place = 0;
    for (column, handle) in handles.iter_mut().enumerate() {
        let within = if column == packed { *handle & WITHIN_WORD } else { 0 };
        (*handle, place) = (*handle ^ within, place | within);
    }
    place
}

/// Fills both halves of a 64-bit hash, because hashbrown uses both the top and the bottom bits.
#[inline]
fn widen(print: u32) -> u64 {
    u64::from(print) << 32 | u64::from(print)
}

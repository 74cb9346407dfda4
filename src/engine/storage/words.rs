//! Rows that are held 64 at a time.
//!
//! The handles of objects that were read together lie close together. So rows that differ only in the last six bits of
//! one column, the *packed* one, are held as the bits of one word. A dense relation then fits the processor's cache, and
//! a rule that merely passes that column on handles 64 rows at a time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rows::Rows;
use crate::engine::rules::mask::columns;
use crate::model::Value;

/// The bits of a handle that choose its bit in a word.
pub const WITHIN_WORD: u32 = u64::BITS - 1;

/// The handles that the rows of a word share.
pub type WordKey = SmallVec<[u32; 8]>;

/// No row occurs twice.
#[derive(Default)]
pub struct Words {
    pub width: usize,
    pub packed: usize,
    /// For each word, `width` handles. In the packed column, the bits [`WITHIN_WORD`] are zero.
    keys: Vec<u32>,
    pub bits: Vec<u64>,
}

/// Some rows that share a key.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub key: &'a [u32],
    pub packed: usize,
    pub bits: u64,
}

/// The values of one column, packed in the same way.
#[derive(Default)]
pub struct ValueSet(FxHashMap<u32, u64>);

impl Words {
    pub fn new(width: usize, packed: usize) -> Words {
        Words { width, packed, ..Words::default() }
    }

    /// Leaves out the words without rows.
    pub fn of<'a>(width: usize, packed: usize, words: impl Iterator<Item = Word<'a>>) -> Words {
        let mut all = Words::new(width, packed);
        words.filter(|word| word.bits != 0).for_each(|word| all.push(word.key, word.bits));
        all
    }

    #[inline]
    pub fn get(&self, number: usize) -> Word<'_> {
        Word { key: &self.keys[number * self.width..][..self.width], packed: self.packed, bits: self.bits[number] }
    }

    /// With a `key` of known length, the compiler unrolls the comparison.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_key(&self, number: usize, key: &[u32]) -> bool {
        self.keys[number * key.len()..].iter().zip(key).all(|(own, other)| own == other)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Word<'_>> + ExactSizeIterator + Clone {
        (0..self.bits.len()).map(|number| self.get(number))
    }

    #[inline]
    pub fn push(&mut self, key: &[u32], bits: u64) {
        key.iter().for_each(|&handle| self.keys.push(handle));
        self.bits.push(bits);
    }

    pub fn leave_out(&mut self, unwanted: impl Fn(Word) -> u64) {
        for number in 0..self.bits.len() {
            self.bits[number] &= !unwanted(self.get(number));
        }
    }

    pub fn followed_by(mut self, later: Words) -> Words {
        self.keys.reserve_exact(later.keys.len());
        self.keys.extend(later.keys);
        self.bits.reserve_exact(later.bits.len());
        self.bits.extend(later.bits);
        self
    }

    pub fn count_rows(&self) -> usize {
        self.bits.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn column(&self, column: usize) -> ValueSet {
        let mut values = ValueSet::default();
        for word in self.iter().filter(|word| word.bits != 0) {
            match column == self.packed {
                true => values.insert_near(word.key[column], word.bits),
                false => values.insert(word.key[column]),
            }
        }
        values
    }

    pub fn rows(&self) -> Rows {
        let mut rows = Rows::with_capacity(self.width, self.count_rows());
        self.iter().for_each(|word| word.places().for_each(|place| rows.push(word.row(place))));
        rows
    }

    pub fn bytes(&self) -> usize {
        self.keys.capacity() * size_of::<u32>() + self.bits.capacity() * size_of::<u64>()
    }
}

impl<'a> Word<'a> {
    /// The place of each row's bit.
    #[inline]
    pub fn places(self) -> impl Iterator<Item = u32> + Clone + use<> {
        columns(self.bits).map(|place| place as u32)
    }

    #[inline]
    pub fn value(self, place: u32, column: usize) -> Value {
        Value::from_bits(self.key[column] | if column == self.packed { place } else { 0 })
    }

    #[inline]
    pub fn row(self, place: u32) -> impl Iterator<Item = Value> + use<'a> {
        (0..self.key.len()).map(move |column| self.value(place, column))
    }
}

impl ValueSet {
    #[inline]
    pub fn insert(&mut self, handle: u32) {
        self.insert_near(handle, 1 << (handle & WITHIN_WORD));
    }

    /// Adds these bits to the word that the handle lies in.
    #[inline]
    pub fn insert_near(&mut self, handle: u32, bits: u64) {
        *self.0.entry(handle / u64::BITS).or_default() |= bits;
    }

    /// The word that the handle lies in.
    #[inline]
    pub fn near(&self, handle: u32) -> u64 {
        self.0.get(&(handle / u64::BITS)).copied().unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        let of_word =
            |(&word, &bits)| columns(bits).map(move |place| Value::from_bits(word * u64::BITS + place as u32));
        self.0.iter().flat_map(of_word)
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u32, u64)>()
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

//! The distinct rows that a run has derived for one relation.

use std::sync::Arc;

use hashbrown::HashTable;

use crate::engine::plan::program::RelationPlan;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::index::hash;
use crate::engine::storage::words::{WordKey, Words, take_place};
use crate::model::Value;

const SMALL: usize = 1 << 14;

#[derive(Default)]
pub struct RowSet {
    /// Each key occurs once. A word also has the `known` rows that were derived again.
    pub words: Words,
    /// Rows that count as derived before the run, and so trigger nothing. Also which of them each word has.
    known: Option<(Arc<DerivedTable>, Vec<u64>)>,
    /// For each word, the rows that have not triggered their rules yet. `None` if the relation triggers none.
    fresh: Option<Vec<u64>>,
    /// A fingerprint of each word's key, and its number.
    numbers: HashTable<(u32, u32)>,
    len: usize,
}

impl RowSet {
    pub fn new(relation: &RelationPlan) -> RowSet {
        RowSet {
            words: Words::new(relation.width, relation.packed),
            known: relation.known.clone().map(|table| (table, Vec::new())),
            fresh: (!relation.triggers.is_empty()).then(Vec::new),
            ..RowSet::default()
        }
    }

    /// Adds the row with these handles, or else all the `bits` of its word. Returns the word's number if the word now has
    /// fresh rows, and had none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn insert(&mut self, key: &mut [u32], bits: Option<u64>) -> Option<u32> {
        let own = take_place(key, self.words.packed);
        let print = (hash(key.iter().copied()) >> 16) as u32;
        let is_same = |&(other, number): &(u32, u32)| other == print && self.words.has_key(number as usize, key);
        let number = match self.numbers.find(widen(print), is_same) {
            Some(&(_, number)) => number,
            None => self.add_word(key, print),
        };
        let word = &mut self.words.bits[number as usize];
        let mut new = bits.unwrap_or(1 << own) & !*word;
        if new == 0 {
            return None;
        }
        *word |= new;
        if let Some((table, known)) = &mut self.known {
            known[number as usize] |= table.among(key, new);
            new = Some(new & !known[number as usize]).filter(|&new| new != 0)?;
        }
        self.len += new.count_ones() as usize;
        let fresh = &mut self.fresh.as_mut()?[number as usize];
        *fresh |= new;
        (*fresh == new).then_some(number)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_word(&mut self, key: &[u32], print: u32) -> u32 {
        let number = self.words.bits.len() as u32;
        self.words.push(key, 0);
        self.known.iter_mut().for_each(|(_, known)| known.push(0));
        self.fresh.iter_mut().for_each(|fresh| fresh.push(0));
        if self.numbers.len() == self.numbers.capacity() {
            self.grow();
        }
        self.numbers.insert_unique(widen(print), (print, number), |entry| widen(entry.0));
        number
    }

    /// While the table is small, moving its entries costs more than spare room does.
    #[cold]
    fn grow(&mut self) {
        let len = self.numbers.len();
        self.numbers.reserve(if len < SMALL { 7 * len } else { len }, |entry| widen(entry.0));
    }

    /// The rows that were not known.
    pub fn into_words(mut self) -> Words {
        if let Some((_, known)) = self.known {
            self.words.bits.iter_mut().zip(known).for_each(|(bits, known)| *bits &= !known);
        }
        self.words
    }

    /// The fresh rows of a word, which are then no longer fresh.
    pub fn take_fresh(&mut self, number: usize) -> u64 {
        self.fresh.as_mut().map_or(0, |fresh| std::mem::take(&mut fresh[number]))
    }

    #[inline]
    pub fn key(&self, number: usize) -> WordKey {
        self.words.get(number).key.iter().copied().collect()
    }

    /// About what the set takes, and what its rows would if they were written out one by one.
    #[inline]
    pub fn bytes(&self) -> usize {
        let row = self.words.width * size_of::<Value>();
        self.words.bits.len() * 2 * (row + 3 * size_of::<u64>()) + self.len * row
    }
}

/// Fills both halves of a 64-bit hash, because hashbrown uses both the top and the bottom bits.
#[inline]
fn widen(print: u32) -> u64 {
    u64::from(print) << 32 | u64::from(print)
}

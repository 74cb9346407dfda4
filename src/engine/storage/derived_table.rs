//! All the rows of a derived predicate. Like stated facts they lie in segments, so that a few can change cheaply.

use std::ops::Range;
use std::sync::Arc;

use super::relation::take_mergeable;
use super::rows::Rows;
use super::word_index::IndexedWords;
use super::words::{Word, WordKey, Words, take_place};
use crate::engine::rules::mask::columns;
use crate::model::Value;

/// No row occurs twice.
#[derive(Clone, Default)]
pub struct DerivedTable {
    pub segments: Vec<WordSegment>,
    /// The packed column of every segment.
    pub packed: usize,
}

#[derive(Clone)]
pub struct WordSegment {
    pub table: Arc<IndexedWords>,
    /// For each word, its removed rows. Empty until the first is removed.
    dead: Arc<Vec<u64>>,
    pub live: usize,
}

impl DerivedTable {
    pub fn of(words: Words) -> DerivedTable {
        DerivedTable { packed: words.packed, segments: Vec::from_iter(WordSegment::of(words)) }
    }

    pub fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.live).sum()
    }

    pub fn words(&self) -> impl Iterator<Item = Word<'_>> {
        self.segments.iter().flat_map(WordSegment::words)
    }

    pub fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.table.bytes()).sum()
    }

    pub fn written_out_bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.live * segment.table.words.width * size_of::<Value>()).sum()
    }

    /// Which of the rows of a word the table has.
    pub fn among(&self, key: &[u32], bits: u64) -> u64 {
        let holders = self.segments.iter().filter(|segment| segment.table.may_have(key, bits));
        let own = |segment: &WordSegment| segment.table.with_key(key).fold(0, |bits, at| bits | segment.bits(at));
        bits & holders.fold(0, |bits, segment| bits | own(segment))
    }

    /// Whether fewer than `count` rows have one of the values in the column.
    pub fn has_fewer_with(&self, column: usize, values: impl Iterator<Item = Value>, count: usize) -> bool {
        let mut rows = values.flat_map(|value| {
            self.segments.iter().flat_map(move |segment| {
                let (numbers, wanted) = segment.table.candidates(1 << column, [value].into_iter());
                numbers.flat_map(move |number| columns(segment.bits(number) & wanted))
            })
        });
        count.checked_sub(1).is_some_and(|last| rows.nth(last).is_none())
    }

    /// The words must be packed as the table is, and have none of its rows.
    pub fn add(&mut self, words: &Words) {
        let (merged, _) = take_mergeable(&mut self.segments, words.count_rows(), |segment| segment.live);
        let all = words.iter().chain(merged.iter().flat_map(WordSegment::words));
        self.segments.extend(WordSegment::of(Words::of(words.width, self.packed, all)));
    }

    /// The words must be packed as the table is.
    pub fn remove(&mut self, words: &Words) {
        let mut left = words.bits.clone();
        // A row that came lately is the most likely to go.
        for segment in self.segments.iter_mut().rev() {
            let table = segment.table.clone();
            for (word, left) in words.iter().zip(&mut left).filter(|(_, left)| **left != 0) {
                table.with_key(word.key).for_each(|number| *left &= !segment.kill(number, *left));
            }
        }
        let compacted = std::mem::take(&mut self.segments).into_iter().filter_map(|segment| {
            if 2 * segment.live >= segment.table.rows {
                return Some(segment);
            }
            WordSegment::of(Words::of(words.width, words.packed, segment.words()))
        });
        self.segments = compacted.collect();
    }

    /// The rows that only this table has, and those that only the other has. Segments that both share are not read. `None`
    /// if that takes reading more than `most` rows of one.
    pub fn difference(&self, other: &DerivedTable, width: usize, most: usize) -> Option<[Rows; 2]> {
        Some([self.rows_beyond(other, width, most)?, other.rows_beyond(self, width, most)?])
    }

    fn rows_beyond(&self, other: &DerivedTable, width: usize, mut most: usize) -> Option<Rows> {
        let mut rows = Rows::new(width);
        for word in self.segments.iter().flat_map(|segment| segment.words_beyond(other)) {
            most = most.checked_sub(word.bits.count_ones() as usize)?;
            word.places().filter(|&place| !other.has(word.row(place))).for_each(|place| rows.push(word.row(place)));
        }
        Some(rows)
    }

    fn has(&self, row: impl Iterator<Item = Value>) -> bool {
        let mut key = WordKey::from_iter(row.map(Value::bits));
        let place = take_place(&mut key, self.packed);
        self.among(&key, 1 << place) != 0
    }
}

impl WordSegment {
    fn of(words: Words) -> Option<WordSegment> {
        let table = (!words.bits.is_empty()).then(|| Arc::new(IndexedWords::new(words)))?;
        Some(WordSegment { live: table.rows, table, dead: Arc::default() })
    }

    /// The live rows of a word.
    #[inline]
    pub fn bits(&self, number: usize) -> u64 {
        self.table.words.bits[number] & !self.dead.get(number).unwrap_or(&0)
    }

    #[inline]
    pub fn word(&self, number: usize) -> Word<'_> {
        Word { bits: self.bits(number), ..self.table.words.get(number) }
    }

    /// Those of these words that have live rows.
    pub fn words_in(&self, numbers: Range<usize>) -> impl Iterator<Item = Word<'_>> {
        numbers.map(|number| self.word(number)).filter(|word| word.bits != 0)
    }

    fn words(&self) -> impl Iterator<Item = Word<'_>> {
        self.words_in(0..self.table.words.bits.len())
    }

    /// The live rows, without those that are live in the other table's copy of this segment.
    fn words_beyond<'a>(&'a self, other: &'a DerivedTable) -> impl Iterator<Item = Word<'a>> {
        let copy = other.segments.iter().find(|copy| Arc::ptr_eq(&copy.table, &self.table));
        let is_same = copy.is_some_and(|copy| copy.dead.is_empty() || Arc::ptr_eq(&copy.dead, &self.dead));
        (0..if is_same { 0 } else { self.table.words.bits.len() }).filter_map(move |number| {
            let bits = self.bits(number) & !copy.map_or(0, |copy| copy.bits(number));
            (bits != 0).then(|| Word { bits, ..self.table.words.get(number) })
        })
    }

    /// Returns those of the rows that were live.
    fn kill(&mut self, number: usize, bits: u64) -> u64 {
        let killed = self.bits(number) & bits;
        if killed != 0 {
            let dead = Arc::make_mut(&mut self.dead);
            dead.resize(self.table.words.bits.len(), 0);
            dead[number] |= killed;
            self.live -= killed.count_ones() as usize;
        }
        killed
    }
}

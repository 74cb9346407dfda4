//! A row's *signature* holds all that the rules can tell of it: the class of each cell, or else its text, and how each
//! calculation comes out.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::columns::{BLANK, StreamColumn};
use crate::exchange::BlockRow;
use crate::kb::history::State;
use crate::model::{Result, Value};
use crate::reduce::Calculation;

/// How many different cells are remembered of a lone column. Of many columns, fewer are.
const MOST_REMEMBERED: usize = 1 << 16;
const LONGEST_REMEMBERED: usize = 64;
/// Marks off a text, as no text has this byte.
const END_OF_TEXT: u8 = 0xFF;

/// A cell's class, and its value if a calculation reads it.
type ReadCell = (u32, Option<Value>);

/// Most of its parts are small numbers. As far as they fit they are packed, which spares comparing them in memory.
#[derive(Clone, Default, Eq)]
pub struct Signature {
    /// Its highest set bit marks where the numbers start.
    packed: u128,
    rest: Vec<u8>,
}

pub struct Signer<'a> {
    columns: &'a [StreamColumn],
    calculations: &'a [(Calculation, Vec<usize>)],
    state: &'a State,
    /// For each column, cells that took long to read.
    remembered: Vec<FxHashMap<Box<str>, ReadCell>>,
    /// For each column, the row's value if a calculation reads it.
    values: Vec<Option<Value>>,
    results: Vec<Value>,
}

impl Signature {
    #[inline]
    pub fn restart(&mut self) {
        self.packed = 1;
        self.rest.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of::<Signature>() + self.rest.len()
    }

    #[inline]
    pub fn push(&mut self, number: u32, bits: u32) {
        match self.packed.leading_zeros() >= bits {
            true => self.packed = self.packed << bits | u128::from(number),
            false => self.rest.extend_from_slice(&number.to_le_bytes()),
        }
    }

    fn push_text(&mut self, text: &str) {
        self.rest.extend_from_slice(text.as_bytes());
        self.rest.push(END_OF_TEXT);
    }
}

impl PartialEq for Signature {
    #[inline]
    fn eq(&self, other: &Signature) -> bool {
        self.packed == other.packed && (self.rest.is_empty() && other.rest.is_empty() || self.rest == other.rest)
    }
}

impl Hash for Signature {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(self.packed);
        if !self.rest.is_empty() {
            state.write(&self.rest);
        }
    }
}

impl<'a> Signer<'a> {
    /// Each calculation comes with the positions of its features in `columns`.
    pub fn new(
        columns: &'a [StreamColumn],
        calculations: &'a [(Calculation, Vec<usize>)],
        state: &'a State,
    ) -> Signer<'a> {
        let (remembered, values) = (vec![FxHashMap::default(); columns.len()], vec![None; columns.len()]);
        Signer { columns, calculations, state, remembered, values, results: Vec::new() }
    }

    /// Forgets the values that went with the last block's scope.
    pub fn start_block(&mut self) {
        for (_, cells) in self.columns.iter().zip(&mut self.remembered).filter(|(column, _)| column.is_calculated) {
            cells.retain(|_, (_, value)| value.is_none_or(|value| value.slot().is_none()));
        }
    }

    #[inline]
    pub fn sign(&mut self, row: &BlockRow, signature: &mut Signature) -> Result<()> {
        for (at, column) in self.columns.iter().enumerate() {
            if !column.has_classes() {
                signature.push_text(&row.cell(column.position));
            }
            if column.has_classes() || column.is_calculated {
                let class;
                (class, self.values[at]) = self.read(at, &row.cell(column.position), row.number)?;
                signature.push(class, column.class_bits);
            }
        }
        for (calculation, positions) in self.calculations {
            let note = |outcome| signature.push(outcome, Calculation::OUTCOME_BITS);
            let is_calculated = calculation.sign(|at| self.values[positions[at]], &mut self.results, note);
            // With a blank or an error, the engine may go another way, on which any of the values may matter.
            if !is_calculated {
                signature.push(Calculation::NO_OUTCOME, Calculation::OUTCOME_BITS);
                positions.iter().for_each(|&at| signature.push_text(&row.cell(self.columns[at].position)));
            }
        }
        Ok(())
    }

    #[inline]
    fn read(&mut self, at: usize, text: &str, row: u32) -> Result<ReadCell> {
        let (column, remembered) = (&self.columns[at], &mut self.remembered[at]);
        let quickly = if text.is_empty() { Some((BLANK, None)) } else { column.quick_class(text) };
        if let Some(read) = quickly.or_else(|| remembered.get(text).copied()) {
            return Ok(read);
        }
        let value = column.value(text, row, self.state)?;
        let read = (column.class_of(value), value.filter(|_| column.is_calculated));
        if remembered.len() < MOST_REMEMBERED / self.columns.len().isqrt() && text.len() <= LONGEST_REMEMBERED {
            remembered.insert(text.into(), read);
        }
        Ok(read)
    }
}

//! Finds suspects that still hold, so that "delete and rederive" need not go on from them.
//!
//! Without this, removing an edge inside a large circle would make nearly all of a closure suspect. But the first suspects
//! then differ only in the packed column, and one goal-directed query on the new facts settles them all. This is the
//! backward step of Motik, Nenov, Piro and Horrocks (2015), for many rows at once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluator::Evaluator;
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::rules::mask::{Mask, all_columns, columns};
use crate::engine::storage::words::{ValueSet, Word};
use crate::model::{Result, Value, Values};

/// A query must be able to settle this many suspects.
const LEAST_SUSPECTS: u64 = 32;
/// If more are needed, much is truly lost, and queries would save little.
const MOST_QUERIES: usize = 16;

pub struct Survivors<'a> {
    /// For the new facts.
    evaluator: &'a Evaluator,
    derived: Rc<DerivedPredicate>,
    /// All columns but the packed one.
    mask: Mask,
    /// For the values in those columns, all that now hold in the packed one.
    answers: RefCell<FxHashMap<Values, ValueSet>>,
    queries_left: Cell<usize>,
    /// The work that the queries may still take.
    fuel: Cell<u64>,
}

impl<'a> Survivors<'a> {
    pub fn new(evaluator: &'a Evaluator, derived: Rc<DerivedPredicate>, packed: usize, fuel: u64) -> Survivors<'a> {
        let mask = all_columns(derived.predicate.arity.into()) & !(1 << packed);
        let queries_left = Cell::new(if mask == 0 { 0 } else { MOST_QUERIES });
        Survivors { evaluator, derived, mask, answers: RefCell::default(), queries_left, fuel: fuel.into() }
    }

    /// Makes the queries that are worth making for these suspects.
    pub fn look_for<'w>(&self, suspects: impl Iterator<Item = Word<'w>>) -> Result<()> {
        let mut counts = FxHashMap::<Values, u64>::default();
        for word in suspects.take_while(|_| self.queries_left.get() > 0).filter(|word| word.bits.count_ones() > 1) {
            *counts.entry(self.key(word)).or_default() += u64::from(word.bits.count_ones());
        }
        for (key, count) in counts {
            if count >= LEAST_SUSPECTS && self.queries_left.get() > 0 && !self.answers.borrow().contains_key(&key) {
                self.ask(key)?;
            }
        }
        Ok(())
    }

    /// The rows of the word that are known to hold.
    pub fn among(&self, word: Word) -> u64 {
        let answers = self.answers.borrow();
        let values = (!answers.is_empty()).then(|| answers.get(&self.key(word))).flatten();
        values.map_or(0, |values| word.bits & values.near(word.key[word.packed]))
    }

    fn ask(&self, key: Values) -> Result<()> {
        let (evaluator, left, before) = (self.evaluator, self.queries_left.take(), self.evaluator.meter.work());
        let query = || {
            evaluator.calls(&self.derived, self.mask)?.map(|it| evaluator.run_for_rows(&it.program, &key)).transpose()
        };
        if let Some(rows) = evaluator.meter.attempt(self.fuel.get(), query)?.flatten() {
            let mut values = ValueSet::default();
            rows.iter().for_each(|row| values.insert(row[0].bits()));
            self.answers.borrow_mut().insert(key, values);
            self.queries_left.set(left - 1);
            self.fuel.update(|fuel| fuel.saturating_sub(evaluator.meter.work() - before));
        }
        Ok(())
    }

    fn key(&self, word: Word) -> Values {
        columns(self.mask).map(|column| Value::from_bits(word.key[column])).collect()
    }
}

//! Answers calls of derived predicates. At first only the rows that a call asks for are derived. Once the calls have
//! cost about as much as the whole table might, the whole table is derived instead.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::evaluator::Evaluator;
use crate::engine::compile::magic_sets;
use crate::engine::plan::derived::{CallCache, DerivedPredicate};
use crate::engine::rules::mask::Mask;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::rows::Rows;
use crate::model::{Result, Value, Values};

/// Past this size, the remembered answers to one kind of call are dropped.
const MOST_ANSWER_BYTES: usize = 32 << 20;

pub enum CallResult<'a> {
    /// All rows of the predicate.
    Whole(&'a DerivedTable),
    /// The matching rows, without the columns that were given.
    Free(Rc<Rows>),
}

impl Evaluator {
    /// Returns at least the rows that have `key` in the columns of `mask`. A whole table still has to be filtered.
    pub(super) fn call<'d>(&self, derived: &'d DerivedPredicate, mask: Mask, key: &[Value]) -> Result<CallResult<'d>> {
        if let Some(table) = derived.whole.get() {
            return Ok(CallResult::Whole(table));
        }
        let Some(calls) = self.calls(derived, mask)? else { return self.derive_whole(derived).map(CallResult::Whole) };
        if let Some(rows) = calls.answers.borrow().get(key) {
            return Ok(CallResult::Free(rows.clone()));
        }
        let meter = &self.meter;
        // A table with unknown values in it cannot be searched by key.
        if derived.reading != Reading::Possible && derived.spent.get() >= derived.retry_at.get() {
            derived.retry_at.set(2 * derived.spent.get());
            if let Some(table) = meter.attempt(derived.spent.get(), || self.derive_whole(derived))? {
                return Ok(CallResult::Whole(table));
            }
        }
        let before = meter.work();
        let rows = Rc::new(self.run_for_rows(&calls.program, key)?);
        derived.spent.set(derived.spent.get() + meter.work() - before);
        self.remember(&calls, key, rows.clone());
        Ok(CallResult::Free(rows))
    }

    pub(super) fn calls(&self, derived: &DerivedPredicate, mask: Mask) -> Result<Option<Rc<CallCache>>> {
        if let Some(calls) = derived.calls.borrow().get(&mask) {
            return Ok(calls.clone());
        }
        self.database().check_stratified()?;
        if self.database().schema().node(derived.predicate).seeks_best {
            return Ok(None);
        }
        let rule_set = magic_sets::for_call(&self.catalog, derived.predicate, mask, derived.reading);
        let program = rule_set.map(|rule_set| rule_set.compile(&self.catalog, derived.reading)).transpose()?;
        let calls =
            program.map(|program| Rc::new(CallCache { program, answers: RefCell::default(), bytes: Cell::new(0) }));
        derived.calls.borrow_mut().insert(mask, calls.clone());
        Ok(calls)
    }

    fn remember(&self, calls: &CallCache, key: &[Value], rows: Rc<Rows>) {
        if calls.bytes.get() > MOST_ANSWER_BYTES {
            self.forget(calls);
        }
        let bytes = rows.bytes() + 2 * size_of::<(Values, Rc<Rows>)>();
        calls.bytes.set(calls.bytes.get() + bytes);
        self.meter.hold(bytes);
        calls.answers.borrow_mut().insert(key.into(), rows);
    }

    pub(super) fn forget(&self, calls: &CallCache) {
        calls.answers.take();
        self.meter.release(calls.bytes.take());
    }
}

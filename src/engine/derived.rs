//! Predicates that rules define. Each is derived call by call, for the values asked about, until
//! that has cost as much as deriving all of it might.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::order::Statistics;
use super::program::Program;
use super::table::{Mask, Table};
use super::{Evaluator, Reading, Rows, demand};
use crate::model::{Predicate, Result, Value, Values};

/// The least work that calls must cost before the whole table is tried.
const LEAST_FUEL: u64 = 10_000;

/// Past this size, the remembered answers to one kind of call are dropped.
const MOST_ANSWER_BYTES: usize = 32 << 20;

pub struct Derived {
    pub predicate: Predicate,
    reading: Reading,
    /// The latest change to anything that it depends on.
    version: u64,
    /// How many stated facts it depends on.
    facts: usize,
    whole: OnceCell<Arc<Table>>,
    /// By the columns that are given; `None` if giving them saves nothing.
    calls: RefCell<FxHashMap<Mask, Option<Rc<Calls>>>>,
    /// The work that calls have cost.
    spent: Cell<u64>,
    /// When `spent` reaches this, the whole table is tried with as much fuel.
    patience: Cell<u64>,
}

pub enum Answer<'a> {
    /// All rows of the predicate.
    Whole(&'a Table),
    /// The matching rows, without the columns that were given.
    Free(Rc<Rows>),
}

struct Calls {
    program: Program,
    answers: RefCell<FxHashMap<Values, Rc<Rows>>>,
    bytes: Cell<usize>,
}

impl Derived {
    pub fn new(evaluator: &Evaluator, predicate: Predicate, reading: Reading) -> Derived {
        let (database, scenario) = (&evaluator.database, evaluator.scenario);
        let (mut version, mut facts) = (0, 0);
        for used in database.schema().dependencies(predicate) {
            version = version.max(database.version(scenario, used));
            facts += scenario.layers().filter_map(|layer| Some(database.stored(layer, used)?.len())).sum::<usize>();
        }
        let cached = (reading == Reading::Closed).then(|| database.cache.get(scenario, predicate, version)).flatten();
        Derived {
            predicate,
            reading,
            version,
            facts,
            whole: cached.map(OnceCell::from).unwrap_or_default(),
            calls: RefCell::default(),
            spent: Cell::new(0),
            patience: Cell::new(LEAST_FUEL.max(facts as u64 / 4)),
        }
    }

    /// Counting distinct values reads the table, so it is done only where it is `worthwhile`.
    pub fn statistics(&self, worthwhile: bool) -> Statistics {
        match self.whole.get() {
            _ if self.reading == Reading::Possible => Statistics::Open,
            Some(table) if worthwhile => Statistics::Counted {
                rows: table.rows.len() as f64,
                distinct: (0..table.rows.width()).map(|column| table.distinct(column)).collect(),
            },
            _ => Statistics::Guessed { rows: (10 * self.facts + 10) as f64 },
        }
    }

    /// The rows that have `key` in the columns of `mask`, and perhaps others.
    pub fn answer(&self, evaluator: &Evaluator, mask: Mask, key: &[Value]) -> Result<Answer<'_>> {
        if let Some(table) = self.whole.get() {
            return Ok(Answer::Whole(table));
        }
        let Some(calls) = self.calls(evaluator, mask)? else { return self.derive_whole(evaluator).map(Answer::Whole) };
        if let Some(rows) = calls.answers.borrow().get(key) {
            return Ok(Answer::Free(rows.clone()));
        }
        let meter = &evaluator.meter;
        // A table with unknown values in it cannot be searched by key.
        if self.reading != Reading::Possible && self.spent.get() >= self.patience.get() {
            self.patience.set(2 * self.spent.get());
            if let Some(table) = meter.attempt(self.spent.get(), || self.derive_whole(evaluator))? {
                return Ok(Answer::Whole(table));
            }
        }
        let before = meter.work();
        let rows = Rc::new(calls.program.rows(evaluator, key)?);
        self.spent.set(self.spent.get() + meter.work() - before);
        calls.remember(evaluator, key, rows.clone());
        Ok(Answer::Free(rows))
    }

    fn calls(&self, evaluator: &Evaluator, mask: Mask) -> Result<Option<Rc<Calls>>> {
        if let Some(calls) = self.calls.borrow().get(&mask) {
            return Ok(calls.clone());
        }
        evaluator.database.check_stratified()?;
        let draft = demand::for_call(evaluator, self.predicate, mask, self.reading);
        let program = draft.map(|draft| draft.compile(evaluator, self.reading)).transpose()?;
        let calls = program.map(|program| Rc::new(Calls { program, answers: RefCell::default(), bytes: Cell::new(0) }));
        self.calls.borrow_mut().insert(mask, calls.clone());
        Ok(calls)
    }

    /// Also gives their tables to the predicates that are recursive together with this one.
    fn derive_whole(&self, evaluator: &Evaluator) -> Result<&Table> {
        let (draft, predicates) = demand::for_all(evaluator, self.predicate, self.reading);
        let relations = draft.compile(evaluator, self.reading)?.run(evaluator, &[], predicates.len())?;
        for (predicate, rows) in predicates.into_iter().zip(relations) {
            if let Some(derived) = evaluator.derived(predicate, self.reading) {
                derived.keep(evaluator, rows);
            }
        }
        Ok(self.whole.get().expect("a predicate is among those derived with it"))
    }

    fn keep(&self, evaluator: &Evaluator, rows: Rows) {
        let table = self.whole.get_or_init(|| {
            evaluator.meter.hold(rows.bytes());
            Arc::new(Table::new(rows))
        });
        if self.reading == Reading::Closed {
            evaluator.database.cache.put(evaluator.scenario, self.predicate, self.version, table.clone());
        }
        self.calls.take().into_values().flatten().for_each(|calls| calls.forget(evaluator));
    }
}

impl Calls {
    fn remember(&self, evaluator: &Evaluator, key: &[Value], rows: Rc<Rows>) {
        if self.bytes.get() > MOST_ANSWER_BYTES {
            self.forget(evaluator);
        }
        let bytes = rows.bytes() + 2 * size_of::<(Values, Rc<Rows>)>();
        self.bytes.set(self.bytes.get() + bytes);
        evaluator.meter.hold(bytes);
        self.answers.borrow_mut().insert(key.into(), rows);
    }

    fn forget(&self, evaluator: &Evaluator) {
        self.answers.take();
        evaluator.meter.release(self.bytes.take());
    }
}

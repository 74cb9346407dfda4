//! A derived predicate, with the rows derived so far. Plans that read it share one of these.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::program::Program;
use crate::engine::rules::mask::Mask;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::database::Database;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::rows::Rows;
use crate::model::{Predicate, Scenario, Values};

/// The whole table is not tried until calls have cost at least this much work.
const LEAST_FUEL: u64 = 10_000;

pub struct DerivedPredicate {
    pub predicate: Predicate,
    pub reading: Reading,
    /// The version of the latest change to anything that the predicate depends on.
    pub version: u64,
    /// The same, leaving out changes to facts.
    pub version_of_rules: u64,
    /// How many stated facts it depends on.
    pub facts: usize,
    pub whole: OnceCell<Arc<DerivedTable>>,
    /// For each set of bound columns, a program and its cached answers. `None` if binding those columns saves no work.
    pub calls: RefCell<FxHashMap<Mask, Option<Rc<CallCache>>>>,
    /// The work that calls have cost.
    pub spent: Cell<u64>,
    /// When `spent` reaches this, deriving the whole table is tried, with `spent` as its limit of work.
    pub retry_at: Cell<u64>,
}

pub struct CallCache {
    pub program: Program,
    pub answers: RefCell<FxHashMap<Values, Rc<Rows>>>,
    pub bytes: Cell<usize>,
}

impl DerivedPredicate {
    pub fn new(database: &Database, scenario: Scenario, predicate: Predicate, reading: Reading) -> DerivedPredicate {
        let (mut version, mut facts) = (database.same_objects(scenario).version, 0);
        let mut version_of_rules = version;
        for used in database.schema().dependencies(predicate) {
            version_of_rules = version_of_rules.max(database.version_of_rules(used));
            version = version.max(database.version(scenario, used));
            facts += scenario.layers().filter_map(|layer| Some(database.stored(layer, used)?.len())).sum::<usize>();
        }
        let cached = (reading == Reading::Closed).then(|| database.cache.get(scenario, predicate, version)).flatten();
        DerivedPredicate {
            predicate,
            reading,
            version,
            version_of_rules,
            facts,
            whole: cached.map(OnceCell::from).unwrap_or_default(),
            calls: RefCell::default(),
            spent: Cell::new(0),
            retry_at: Cell::new(LEAST_FUEL.max(facts as u64 / 4)),
        }
    }
}

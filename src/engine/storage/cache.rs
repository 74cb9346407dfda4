//! Derived tables, kept for later statements and shared by all snapshots of a database.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::derived_table::DerivedTable;
use super::relation::StoredRelation;
use crate::model::{Lease, Predicate, Scenario};

/// Past this size, the tables that were used longest ago are dropped.
const CAPACITY_BYTES: usize = 256 << 20;

type RelationKey = (Scenario, Predicate);

#[derive(Default)]
pub struct TableCache(Mutex<CachedTables>);

/// What a table was derived from. With this, it can be brought up to date when some of the facts have changed.
pub struct Basis {
    /// The latest version of any declaration that the table depends on.
    pub rules: u64,
    /// Each relation that it depends on. `None` for one that had no facts.
    pub relations: Vec<(RelationKey, Option<Arc<StoredRelation>>)>,
    /// The table itself, and the other derived tables that it depends on, as far as they were whole.
    pub tables: Vec<(Predicate, Arc<DerivedTable>)>,
    /// What it cost to derive the table from nothing.
    pub work: u64,
}

#[derive(Default)]
struct CachedTables {
    tables: FxHashMap<RelationKey, CachedTable>,
    clock: u64,
}

struct CachedTable {
    /// The latest version of anything that the table depends on. All versions come from one counter, so snapshots
    /// with the same number have the same inputs.
    version: u64,
    used: u64,
    table: Arc<DerivedTable>,
    basis: Arc<Basis>,
    /// On the values of its key.
    _lease: Lease,
}

impl TableCache {
    pub fn get(&self, scenario: Scenario, predicate: Predicate, version: u64) -> Option<Arc<DerivedTable>> {
        let entries = &mut *self.lock();
        let entry = entries.tables.get_mut(&(scenario, predicate)).filter(|entry| entry.version == version)?;
        entries.clock += 1;
        entry.used = entries.clock;
        borrow_values(&entry.table);
        Some(entry.table.clone())
    }

    /// Removes the table, of whatever version. Returns its basis if it was derived by the same `rules`.
    pub fn take(&self, scenario: Scenario, predicate: Predicate, rules: u64) -> Option<Arc<Basis>> {
        let basis = self.lock().tables.remove(&(scenario, predicate))?.basis;
        (basis.rules == rules).then(|| {
            basis.tables.iter().for_each(|(_, table)| borrow_values(table));
            basis
        })
    }

    pub fn put(&self, key: RelationKey, version: u64, table: Arc<DerivedTable>, basis: Arc<Basis>) {
        let stated = basis.relations.iter().flat_map(|(_, stored)| stored).flat_map(|stored| &stored.segments);
        let derived = basis.tables.iter().flat_map(|(_, table)| &table.segments);
        stated.for_each(|segment| _ = segment.table.lease());
        derived.for_each(|segment| _ = segment.table.lease());
        if table.bytes() > CAPACITY_BYTES {
            return;
        }
        let _lease = Lease::on([key.0.0, key.1.name]);
        let entries = &mut *self.lock();
        entries.clock += 1;
        entries.tables.insert(key, CachedTable { version, used: entries.clock, table, basis, _lease });
        let mut bytes: usize = entries.tables.values().map(|entry| entry.table.bytes()).sum();
        while bytes > CAPACITY_BYTES
            && let Some((&oldest, entry)) = entries.tables.iter().min_by_key(|(_, entry)| entry.used)
        {
            bytes = bytes.saturating_sub(entry.table.bytes());
            entries.tables.remove(&oldest);
        }
    }

    /// Drops the tables that depend on a relation, so that their bases do not keep its old rows in memory.
    pub fn drop_dependents(&self, relation: RelationKey) {
        self.lock().tables.retain(|_, entry| entry.basis.relations.iter().all(|(other, _)| *other != relation));
    }

    fn lock(&self) -> MutexGuard<'_, CachedTables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn borrow_values(table: &DerivedTable) {
    table.segments.iter().for_each(|segment| segment.table.lease().borrow());
}

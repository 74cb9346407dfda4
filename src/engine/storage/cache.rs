//! Derived tables, kept for later statements and shared by all snapshots of a database.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::index::IndexedRows;
use crate::model::{Lease, Predicate, Scenario};

/// Past this size, the tables that were used longest ago are dropped.
const CAPACITY_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct TableCache(Mutex<CachedTables>);

#[derive(Default)]
struct CachedTables {
    tables: FxHashMap<(Scenario, Predicate), CachedTable>,
    clock: u64,
}

struct CachedTable {
    /// The latest version of anything that the table depends on. All versions come from one counter, so snapshots
    /// with the same number have the same inputs.
    version: u64,
    used: u64,
    table: Arc<IndexedRows>,
    /// The calculated values in the table, which would otherwise go with the request that derived it.
    lease: Lease,
    lease_bytes: usize,
}

impl CachedTable {
    fn bytes(&self) -> usize {
        self.table.bytes() + self.lease_bytes
    }
}

impl TableCache {
    pub fn get(&self, scenario: Scenario, predicate: Predicate, version: u64) -> Option<Arc<IndexedRows>> {
        let entries = &mut *self.lock();
        let entry = entries.tables.get_mut(&(scenario, predicate))?;
        if entry.version < version {
            entries.tables.remove(&(scenario, predicate));
            return None;
        }
        entries.clock += 1;
        entry.used = entries.clock;
        (entry.version == version).then(|| {
            entry.lease.borrow();
            entry.table.clone()
        })
    }

    pub fn put(&self, scenario: Scenario, predicate: Predicate, version: u64, table: Arc<IndexedRows>) {
        let lease = Lease::on(table.rows.iter().flatten().copied().chain([scenario.0, predicate.name]));
        let cached = CachedTable { version, used: 0, table, lease_bytes: lease.bytes(), lease };
        if cached.bytes() > CAPACITY_BYTES {
            return;
        }
        let entries = &mut *self.lock();
        entries.clock += 1;
        entries.tables.insert((scenario, predicate), CachedTable { used: entries.clock, ..cached });
        let mut bytes: usize = entries.tables.values().map(CachedTable::bytes).sum();
        while bytes > CAPACITY_BYTES
            && let Some((&oldest, entry)) = entries.tables.iter().min_by_key(|(_, entry)| entry.used)
        {
            bytes = bytes.saturating_sub(entry.bytes());
            entries.tables.remove(&oldest);
        }
    }

    fn lock(&self) -> MutexGuard<'_, CachedTables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Derives all the rows of a predicate. If the cache has its table for other facts, only the difference is derived.

use std::rc::Rc;
use std::sync::Arc;

use super::evaluator::Evaluator;
use crate::engine::compile::component::Component;
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::cache::Basis;
use crate::engine::storage::database::Database;
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::{Predicate, Result};

impl Evaluator {
    /// Also derives the tables of the predicates that are mutually recursive with this one.
    pub(super) fn derive_whole<'d>(&self, derived: &'d DerivedPredicate) -> Result<&'d DerivedTable> {
        if let Some(table) = derived.whole.get() {
            return Ok(table);
        }
        let seeks_best = self.database().schema().node(derived.predicate).seeks_best;
        if seeks_best && derived.reading != Reading::Closed {
            self.check_nothing_missing(derived.predicate)?;
            let closed = self.catalog.derived(derived.predicate, Reading::Closed);
            let table = closed.map(|closed| self.derive_whole(&closed).cloned()).transpose()?;
            return Ok(derived.whole.get_or_init(|| Arc::new(table.unwrap_or_default())));
        }
        let members = if seeks_best { self.seeking_with(derived.predicate) } else { vec![derived.predicate] };
        let component = Component::of(&self.catalog, members, derived.reading);
        let is_cached = derived.reading == Reading::Closed;
        let basis =
            is_cached.then(|| self.database().cache.take(self.scenario(), derived.predicate, derived.version_of_rules));
        let updated = match basis.flatten() {
            _ if seeks_best => Some((self.settle_best(&component)?, 0)),
            None => None,
            Some(basis) => {
                let old = self.with_tables(&self.database().as_in(&basis), basis.tables.iter().cloned());
                let table_of = |&member| Some((*basis.tables.iter().find(|table| table.0 == member)?.1).clone());
                let tables = component.members.iter().map(table_of).collect::<Option<_>>();
                let tables = tables.map(|tables| self.follow(&component, &old, tables, basis.work)).transpose()?;
                tables.flatten().map(|tables| (tables, basis.work))
            }
        };
        let (tables, work) = updated.map_or_else(|| self.derive_anew(&component, derived.reading), Ok)?;
        let members = component.members.iter().filter_map(|&member| self.catalog.derived(member, derived.reading));
        let members = Vec::from_iter(members);
        // A query may write the rows out one by one, so there must be room for that, however the table has grown.
        let bytes = |table: &DerivedTable| table.bytes().max(table.written_out_bytes());
        self.meter.check_room_for_more(tables.iter().map(bytes).sum())?;
        for (member, table) in members.iter().zip(tables) {
            self.meter.hold(bytes(&table));
            member.whole.get_or_init(|| Arc::new(table));
            member.calls.take().into_values().flatten().for_each(|calls| self.forget(&calls));
        }
        if is_cached {
            self.cache(&members, work);
        }
        Ok(derived.whole.get().expect("a predicate is among those derived with it"))
    }

    /// The members' tables, and the work that they took.
    pub(super) fn derive_anew(&self, component: &Component, reading: Reading) -> Result<(Vec<DerivedTable>, u64)> {
        let before = self.meter.work();
        let relations = match self.derive_in_shares(component)? {
            Some(words) => [words].into(),
            None => {
                let program = component.for_all_rows().compile(&self.catalog, reading)?;
                self.run(&program, &[], &[], component.members.len(), None)?
            }
        };
        let work = self.meter.work() - before + relations.iter().map(|words| words.bits.len() as u64).sum::<u64>();
        Ok((relations.into_iter().map(DerivedTable::of).collect(), work))
    }

    /// An evaluator that shares this one's meter, and takes these tables for whole.
    pub(super) fn with_tables(
        &self,
        database: &Database,
        tables: impl Iterator<Item = (Predicate, Arc<DerivedTable>)>,
    ) -> Evaluator {
        Evaluator::metered(database, self.scenario(), self.meter.clone()).assuming(tables)
    }

    pub(super) fn assuming(self, tables: impl Iterator<Item = (Predicate, Arc<DerivedTable>)>) -> Evaluator {
        tables.for_each(|(predicate, table)| self.catalog.assume(predicate, table));
        self
    }

    fn cache(&self, members: &[Rc<DerivedPredicate>], work: u64) {
        let (database, scenario) = (self.database(), self.scenario());
        let dependencies = database.schema().dependencies(members[0].predicate);
        let keys = dependencies.iter().flat_map(|&used| scenario.layers().map(move |layer| (layer, used)));
        let relations = keys.map(|key| (key, database.shared_relation(key))).collect();
        let mut tables = self.catalog.whole_tables();
        tables.retain(|(predicate, _)| dependencies.contains(predicate));
        let basis = Arc::new(Basis { rules: members[0].version_of_rules, relations, tables, work });
        for member in members {
            let table = member.whole.get().cloned().unwrap_or_default();
            database.cache.put((scenario, member.predicate), member.version, table, basis.clone());
        }
    }
}

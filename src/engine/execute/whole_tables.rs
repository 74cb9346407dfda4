//! Derives all the rows of a predicate. If the cache has its table for other facts, only the difference is derived.

use std::rc::Rc;
use std::sync::Arc;

use super::evaluator::Evaluator;
use crate::engine::compile::component::Component;
use crate::engine::compile::delta_rules::{self, Input};
use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::cache::Basis;
use crate::engine::storage::database::Database;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::rows::Rows;
use crate::model::{Predicate, Result};

/// Following a change is given up after this much work, plus a share of what deriving the table from nothing took.
const LEAST_FUEL: u64 = 10_000;
const FUEL_SHARE: u64 = 8;

impl Evaluator {
    /// Also derives the tables of the predicates that are mutually recursive with this one.
    pub(super) fn derive_whole<'d>(&self, derived: &'d DerivedPredicate) -> Result<&'d DerivedTable> {
        if let Some(table) = derived.whole.get() {
            return Ok(table);
        }
        let (seeks_best, meter) = (self.database().schema().node(derived.predicate).seeks_best, &self.meter);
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
                let fuel = LEAST_FUEL + basis.work / FUEL_SHARE;
                let update = || meter.nested(|| self.update(&component, &basis, fuel as usize));
                meter.attempt(fuel, update)?.flatten().map(|tables| (tables, basis.work))
            }
        };
        let (tables, work) = updated.map_or_else(|| self.derive_anew(&component, derived.reading), Ok)?;
        let members = component.members.iter().filter_map(|&member| self.catalog.derived(member, derived.reading));
        let members = Vec::from_iter(members);
        for (member, table) in members.iter().zip(tables) {
            meter.hold(table.bytes());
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
            Some(rows) => [rows].into(),
            None => {
                let program = component.for_all_rows().compile(&self.catalog, reading)?;
                self.run(&program, &[], &[], component.members.len())?
            }
        };
        let work = self.meter.work() - before + relations.iter().map(|rows| rows.len() as u64).sum::<u64>();
        Ok((relations.into_iter().map(DerivedTable::of).collect(), work))
    }

    /// The members' tables, from those of the basis. `None` if more than `most` rows of an input have changed, or if
    /// it is not known which.
    fn update(&self, component: &Component, basis: &Basis, most: usize) -> Result<Option<Vec<DerivedTable>>> {
        let old = self.with_tables(&self.database().as_in(basis), basis.tables.iter().cloned());
        let (mut inputs, mut changes) = (Vec::new(), Vec::new());
        for input in delta_rules::inputs(&self.catalog, component) {
            let Some(rows) = self.changed_rows(&old, input, most)? else { return Ok(None) };
            if !rows.is_empty() {
                inputs.push(input);
                changes.push(rows);
            }
        }
        let (members, count) = (&component.members, component.members.len());
        let table_of = |member: &Predicate| Some((*basis.tables.iter().find(|table| table.0 == *member)?.1).clone());
        let mut tables: Option<Vec<DerivedTable>> = members.iter().map(table_of).collect();
        let Some(own) = tables.as_mut().filter(|_| !inputs.is_empty()) else { return Ok(tables) };

        let old_component = Component::of(&old.catalog, members.clone(), Reading::Closed);
        let program = delta_rules::for_suspects(&old.catalog, &old_component, &inputs);
        let suspects = old.run(&program.compile(&old.catalog, Reading::Closed)?, &[], &changes, count)?;
        own.iter_mut().zip(&suspects).for_each(|(table, suspects)| table.remove(suspects));

        let new = self.with_tables(self.database(), members.iter().copied().zip(own.iter().cloned().map(Arc::new)));
        let Some(program) = delta_rules::for_missing(&new.catalog, component, &inputs) else { return Ok(None) };
        changes.extend(suspects);
        let missing = new.run(&program.compile(&new.catalog, Reading::Closed)?, &[], &changes, count)?;
        own.iter_mut().zip(missing).for_each(|(table, missing)| table.add(missing));
        Ok(tables)
    }

    /// At least the rows that the input has only here or only in `old`.
    fn changed_rows(&self, old: &Evaluator, input: Input, most: usize) -> Result<Option<Rows>> {
        let (Input::Stored(predicate) | Input::Derived(predicate)) = input;
        let width = predicate.arity.into();
        let [was, is] = match (input, [old, self].map(|side| side.catalog.derived(predicate, Reading::Closed))) {
            (Input::Derived(_), [Some(was), Some(is)]) => match was.whole.get() {
                _ if was.version == is.version => return Ok(Some(Rows::new(width))),
                Some(table) => [Rc::new(table.view()), Rc::new(self.derive_whole(&is)?.view())],
                None => return Ok(None),
            },
            _ => [old, self].map(|side| side.catalog.view(predicate)),
        };
        Ok(was.difference(&is, width, most))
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

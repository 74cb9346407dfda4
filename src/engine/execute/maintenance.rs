//! Brings derived tables up to date with a few changed rows.

use super::evaluator::Evaluator;
use super::survivors::Survivors;
use crate::engine::compile::component::Component;
use crate::engine::compile::delta_rules::{self, ChangedInput, Input, Outdated};
use crate::engine::rules::reading::Reading;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::rows::Rows;
use crate::engine::storage::words::Words;
use crate::model::Result;

/// Following a change is given up after this much work, plus a share of what deriving the table from nothing took.
const LEAST_FUEL: u64 = 10_000;
const FUEL_SHARE: u64 = 8;

impl Evaluator {
    /// The members' tables, from those that `old` has derived with this much `work`. `None` if too much has changed, or
    /// if it is not known what.
    pub(super) fn follow(
        &self,
        component: &Component,
        old: &Evaluator,
        tables: Vec<DerivedTable>,
        work: u64,
    ) -> Result<Option<Vec<DerivedTable>>> {
        let fuel = LEAST_FUEL + work / FUEL_SHARE;
        let update = || self.meter.nested(|| self.update(component, old, tables, fuel));
        Ok(self.meter.attempt(fuel, update)?.flatten())
    }

    fn update(
        &self,
        component: &Component,
        old: &Evaluator,
        mut tables: Vec<DerivedTable>,
        fuel: u64,
    ) -> Result<Option<Vec<DerivedTable>>> {
        let (mut changed, mut given) = (Vec::new(), Vec::new());
        for input in delta_rules::inputs(&self.catalog, component) {
            let Some([mut rows, gained]) = self.changed_rows(old, input, fuel as usize)? else { return Ok(None) };
            if rows.len() + gained.len() > 0 {
                changed.push(ChangedInput { input, has_lost: !rows.is_empty(), has_gained: !gained.is_empty() });
                gained.iter().for_each(|row| rows.push(row.iter().copied()));
                given.push(rows);
            }
        }
        if changed.is_empty() {
            return Ok(Some(tables));
        }

        let mut columns = vec![None; tables.len()];
        let old_component = &Component::of(&old.catalog, component.members.clone(), Reading::Closed);
        let outdated = Outdated { component: old_component, tables: &tables, changed: &changed };
        if let Some(rules) = outdated.for_suspects(&old.catalog) {
            let derived = self.catalog.derived(component.members[0], Reading::Closed);
            let survivors = derived.map(|derived| Survivors::new(self, derived, tables[0].packed, fuel * 3 / 4));
            let program = rules.compile(&old.catalog, Reading::Closed)?;
            let mut suspects = old.run(&program, &[], &given, tables.len(), survivors.as_ref())?;
            survivors.iter().for_each(|survivors| suspects[0].leave_out(|word| survivors.among(word)));
            for (nth, suspects) in suspects.iter().enumerate().filter(|(_, suspects)| suspects.count_rows() > 0) {
                self.meter.spend(suspects.count_rows() as u64)?;
                tables[nth].remove(suspects);
                let slices = |pivot| Some((pivot..pivot + 1, thinned_slices(&tables[nth], suspects, pivot)?));
                let (own, rows) =
                    component.pivot().and_then(slices).unwrap_or_else(|| (0..suspects.width, suspects.rows()));
                columns[nth] = Some(own);
                given.push(rows);
            }
        }

        let outdated = Outdated { component, tables: &tables, changed: &changed };
        let Some(rules) = outdated.for_missing(&self.catalog, &columns) else { return Ok(None) };
        let missing = self.run(&rules.compile(&self.catalog, Reading::Closed)?, &[], &given, tables.len(), None)?;
        tables.iter_mut().zip(&missing).for_each(|(table, missing)| table.add(missing));
        Ok(Some(tables))
    }

    /// At least the rows that the input has only in `old`, and those that it has only here.
    fn changed_rows(&self, old: &Evaluator, input: Input, most: usize) -> Result<Option<[Rows; 2]>> {
        let (Input::Stored(predicate) | Input::Derived(predicate)) = input;
        let width = predicate.arity.into();
        let derived = [old, self].map(|side| side.catalog.derived(predicate, Reading::Closed));
        let (Input::Derived(_), [Some(was), Some(is)]) = (input, derived) else {
            return Ok(old.catalog.view(predicate).difference(&self.catalog.view(predicate), width, most));
        };
        Ok(match (was.whole.get(), is.whole.get()) {
            (Some(was), Some(is)) => was.difference(is, width, most),
            _ if was.version == is.version => Some([Rows::new(width), Rows::new(width)]),
            (Some(was), None) => was.difference(self.derive_whole(&is)?, width, most),
            (None, _) => None,
        })
    }
}

/// A suspect can only follow from rows of its own slice: those with its value in the pivot. If the suspects' slices have
/// fewer rows left than there are suspects, going on from those rows costs less than checking each suspect. This then
/// gives the slices' values.
fn thinned_slices(table: &DerivedTable, suspects: &Words, pivot: usize) -> Option<Rows> {
    let values = suspects.column(pivot);
    table.has_fewer_with(pivot, values.values(), suspects.count_rows()).then(|| {
        let mut rows = Rows::new(1);
        values.values().for_each(|value| rows.push([value]));
        rows
    })
}

//! Keeps a DMN engine from deciding on what is not known.
//!
//! To FEEL, a test on null just fails, and the next row decides. So the rows that give one value are followed by guards:
//! rows that give null where one of them might apply, but for a missing value or a category that was never seen.

use super::columns::{Argument, Cells, Content, both, covers};
use super::rows::{Row, Tabulated};
use crate::exchange::decision_tables::value_set::ValueSet;
use crate::model::Comparator;

pub struct GuardedRow<'g> {
    pub cells: Cells,
    pub row: &'g Row,
    /// For a guard, the column whose value is not known.
    pub doubted: Option<usize>,
}

pub fn guarded(table: &Tabulated) -> Vec<GuardedRow<'_>> {
    let is_same = |one: &Row, next: &Row| one.result == next.result && matches!(one.result, Argument::Constant(_));
    let (mut runs, mut rows) = (table.rows.chunk_by(is_same).peekable(), Vec::<GuardedRow>::new());
    while let Some(run) = runs.next() {
        for row in run {
            let seen = row.seen.clone().into_iter().filter(|(column, _)| row.cells.contains_key(column));
            rows.extend(both(&row.cells, &seen.collect()).map(|cells| GuardedRow { cells, row, doubted: None }));
        }
        // After the last row, the result is null anyway.
        let mut guards =
            Vec::from_iter(run.iter().filter(|_| runs.peek().is_some()).flat_map(|row| guards(row, table)));
        guards.sort_by_key(|guard| guard.cells.len());
        for guard in guards {
            if !rows.iter().any(|earlier| covers(&earlier.cells, &guard.cells)) {
                rows.push(guard);
            }
        }
    }
    rows
}

fn guards<'g>(row: &'g Row, table: &Tabulated) -> Vec<GuardedRow<'g>> {
    let doubt = |column: usize| {
        let known = row.seen.get(&column).unwrap_or(&table.columns[column].domain);
        table.columns[column].domain.or(&ValueSet::NULL).without(known)
    };
    let guard = |doubted: usize| {
        // FEEL finds null unequal to a value, so such a comparison does not show that it is not known.
        let tells = |&(&position, _): &(&usize, _)| {
            let column = &table.columns[position];
            !column.inputs.contains(&doubted)
                && !matches!(column.content, Content::Comparison(_, Comparator::Equal | Comparator::NotEqual, _))
        };
        let possible = row.cells.iter().filter(tells).map(|(&column, cell)| (column, cell.or(&doubt(column))));
        let tested = possible.filter(|(column, cell)| !(cell.has_null && cell.covers(&table.columns[*column].domain)));
        GuardedRow { cells: tested.chain([(doubted, doubt(doubted))]).collect(), row, doubted: Some(doubted) }
    };
    let is_doubted = |&column: &usize| table.columns[column].is_input() && !doubt(column).is_empty();
    row.cells.keys().copied().filter(is_doubted).map(guard).collect()
}

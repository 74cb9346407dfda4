//! Totals, which would pass for objects. One that is beyond doubt is left out with a note, and any other is refused.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{TableBody, TableColumn, skip};
use super::grid::{Grid, GridCell};
use super::numbers;
use super::totals::RowSurvey;
use crate::exchange::import::ImportJob;
use crate::model::{Field, Message, Result, message};

/// A row that looks like a total.
struct Suspect<'a> {
    first: GridCell<'a>,
    /// The column for which the user can give a role, to say that the row is data after all.
    column: &'a TableColumn<'a>,
    /// The cell that calls the row a total.
    label: Option<GridCell<'a>>,
    is_certain: bool,
}

/// The numbers of the rows that are totals, in rising order.
pub fn find<'a>(
    grid: &'a Grid,
    body: &'a TableBody<'a>,
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<Vec<u32>> {
    if body.columns.len() < 2 || body.rows.len() < 2 {
        return Ok(Vec::new());
    }
    let mut found = suspects(grid, body, &FxHashSet::default(), job);
    let categories = categories(&found, body);
    if !categories.is_empty() {
        found = suspects(grid, body, &categories, job);
    }
    let Some(&Suspect { first, column, .. }) = found.iter().find(|it| !it.is_certain).or(found.first()) else {
        return Ok(Vec::new());
    };
    let rows = Vec::from_iter(found.iter().map(|suspect| suspect.first.row));
    let is_key = body.key.is_some_and(|key| body.columns[key].name == column.name);
    let key = (is_key && job.options.key.is_none()).then(|| Field::Code(format!("key {}", column.typed())));
    let holds_numbers = !is_key && column.cells.iter().all(|cell| numbers::of_cell(cell).is_some());
    let as_data = column.option(if holds_numbers { "number" } else { "name" });
    let (row, text) = (first.row, first.text);
    if found.iter().all(|suspect| suspect.is_certain) {
        notes.push(message!(table_totals_left_out, rows = rows.clone(), text, key, option = as_data));
        return Ok(rows);
    }
    let option = skip(rows.iter().copied().take(100));
    Err(job.error(row, message!(table_row_is_total, row, text, rows, option, key, option_2 = as_data)))
}

/// The rows that look like totals. A cell that is in `categories` never counts as a total's label.
fn suspects<'a>(
    grid: &'a Grid,
    body: &'a TableBody<'a>,
    categories: &FxHashSet<(usize, &str)>,
    job: &ImportJob,
) -> Vec<Suspect<'a>> {
    let (mut survey, mut found) = (RowSurvey::of(grid, body, job), Vec::new());
    let (mut data, mut cells) = (body.rows.iter().peekable(), Vec::new());
    for row in grid.rows.iter().filter(|row| row.number >= body.rows[0]) {
        if data.next_if_eq(&&row.number).is_none() {
            survey.start_group();
            continue;
        }
        cells.clear();
        cells.extend(survey.cells(row));
        let Some(&first) = cells.first() else { continue };
        let column = if numbers::of_cell(&first).is_none() { survey.column_of(&first) } else { survey.leading };
        let label = survey.label(&cells).filter(|label| !categories.contains(&(label.column(), label.text)));
        if column.role.is_none() && survey.is_total(&cells, label) {
            found.push(Suspect { first, column, label, is_certain: survey.is_certain_total(&cells, label) });
            survey.start_group();
        } else {
            survey.add(&cells);
        }
    }
    found
}

/// The labels that are really categories, as `total` is beside `partial`: they occur in at least as many ordinary rows
/// as suspected totals. Each comes with its column.
fn categories<'a>(suspects: &[Suspect<'a>], body: &TableBody) -> FxHashSet<(usize, &'a str)> {
    let mut totals: FxHashMap<(usize, &str), usize> = FxHashMap::default();
    for label in suspects.iter().filter_map(|suspect| suspect.label) {
        *totals.entry((label.column(), label.text)).or_default() += 1;
    }
    if totals.is_empty() {
        return FxHashSet::default();
    }
    let mut uses: FxHashMap<(usize, &str), usize> = totals.keys().map(|&label| (label, 0)).collect();
    for cell in body.columns.iter().flat_map(|column| &column.cells) {
        uses.entry((cell.column(), cell.text)).and_modify(|count| *count += 1);
    }
    totals.into_iter().filter(|(label, count)| count * 2 <= uses[label]).map(|(label, _)| label).collect()
}

//! Totals and footnotes, which would pass for objects. Such a row is refused, never dropped.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{TableBody, TableColumn};
use super::grid::{Grid, GridCell, GridRow};
use super::numbers;
use super::totals::{RowSurvey, has_digit};
use crate::exchange::import::ImportJob;
use crate::model::{Field, Result, message};

const MOST_LISTED: usize = 100;

/// A row that is not data, such as a total or a footnote.
struct Suspect<'a> {
    first: GridCell<'a>,
    /// The column for which the user can give a role, to say that the row is data after all.
    column: &'a TableColumn<'a>,
    /// The cell that calls the row a total.
    label: Option<GridCell<'a>>,
    is_note: bool,
}

pub fn check<'a>(grid: &'a Grid, body: &'a TableBody<'a>, job: &ImportJob) -> Result<()> {
    if body.columns.len() < 2 || body.rows.len() < 2 {
        return Ok(());
    }
    let mut found = suspects(grid, body, &FxHashSet::default(), job);
    let categories = categories(&found, body);
    if !categories.is_empty() {
        found = suspects(grid, body, &categories, job);
    }
    let Some(&Suspect { first, column, is_note, .. }) = found.first() else { return Ok(()) };
    let rows = found.iter().take(MOST_LISTED).map(|suspect| suspect.first.row);
    let mut rows = Vec::from_iter(rows.chain(job.options.skip.iter().copied()));
    rows.sort_unstable();
    let is_key = body.key.is_some_and(|key| body.columns[key].name == column.name);
    let key = (is_key && job.options.key.is_none()).then(|| Field::Code(format!("key {}", column.typed())));
    let holds_numbers = !is_key && column.cells.iter().all(|cell| numbers::of_cell(cell).is_some());
    let option = Field::Code(format!("skip {}", Vec::from_iter(rows.iter().map(u32::to_string)).join(", ")));
    let option_2 = column.option(if holds_numbers { "number" } else { "name" });
    let (row, text) = (first.row, first.text);
    Err(job.error(
        row,
        match is_note {
            true => message!(table_row_is_note, row, text, rows, option, key, option_2),
            false => message!(table_row_is_total, row, text, rows, option, key, option_2),
        },
    ))
}

/// The rows that look like totals or footnotes. A cell that is in `categories` never counts as a total's label.
fn suspects<'a>(
    grid: &'a Grid,
    body: &'a TableBody<'a>,
    categories: &FxHashSet<(usize, &str)>,
    job: &ImportJob,
) -> Vec<Suspect<'a>> {
    let (mut survey, mut found) = (RowSurvey::of(grid, body, job), Vec::new());
    for row in grid.rows.iter().filter(|row| row.number >= body.rows[0]) {
        if body.rows.binary_search(&row.number).is_err() {
            survey.start_group();
            continue;
        }
        let cells = survey.cells(row);
        let Some(&first) = cells.first() else { continue };
        let column = if numbers::of_cell(&first).is_none() { survey.column_of(&first) } else { survey.leading };
        let label = survey.label(&cells).filter(|label| !categories.contains(&(label.column, label.text)));
        if column.role.is_none() && survey.is_total(&cells, label) {
            found.push(Suspect { first, column, label, is_note: false });
            survey.start_group();
        } else if column.role.is_none() && is_footnote(row, first.text, column, body) {
            found.push(Suspect { first, column, label: None, is_note: true });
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
        *totals.entry((label.column, label.text)).or_default() += 1;
    }
    if totals.is_empty() {
        return FxHashSet::default();
    }
    let mut uses: FxHashMap<(usize, &str), usize> = totals.keys().map(|&label| (label, 0)).collect();
    for cell in body.columns.iter().flat_map(|column| &column.cells) {
        uses.entry((cell.column, cell.text)).and_modify(|count| *count += 1);
    }
    totals.into_iter().filter(|(label, count)| count * 2 <= uses[label]).map(|(label, _)| label).collect()
}

/// Finds a footnote: a remark alone in the last row. An object whose name has several words and whose values are
/// blank is not one.
fn is_footnote(row: &GridRow, text: &str, column: &TableColumn, body: &TableBody) -> bool {
    let ([.., above, last], Some((_, others))) = (&body.rows[..], column.cells.split_last()) else { return false };
    if row.number != *last || row.filled() != 1 {
        return false;
    }
    let alone_has = |mark: &str| text.contains(mark) && !others.iter().any(|cell| cell.text.contains(mark));
    let words = text.split(' ').count();
    let is_prose = text.split(' ').filter(|word| !word.starts_with(char::is_uppercase)).count() * 2 > words
        && (words > 3 || text.ends_with('.'));
    let stands_apart = above + 1 < *last || others.iter().all(|cell| has_digit(cell.text));
    alone_has(": ") || words > 2 && alone_has(" ") && (is_prose || stands_apart || text.starts_with('*'))
}

//! Which row names the columns, and the names that they get.

use super::grid::{self, Grid, GridRow};
use super::{dates, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{Field, Message, Result, error, message};

/// The header is looked for in so many rows from the top.
const SEARCHED_ROWS: usize = 50;

pub struct Header<'a> {
    /// By column; empty where a column has no name.
    pub names: Vec<&'a str>,
    /// The header row. `None` for a format such as JSON that has none.
    pub row: Option<&'a GridRow>,
    /// The rows below it.
    pub below: &'a [GridRow],
}

/// The name of the feature that a column becomes: `Annual Income ($)` is `annual_income`.
pub fn column_name(header: &str) -> String {
    let header = comparable(header);
    let divides = |c: char| (c.is_ascii_punctuation() && c != '-') || numbers::is_currency(c);
    let words: Vec<&str> = header.split(divides).filter(|word| !word.trim_matches('-').is_empty()).collect();
    if words.is_empty() { header } else { words.join("_") }
}

/// In lower case, with one `_` for each gap.
pub fn comparable(header: &str) -> String {
    Vec::from_iter(grid::tidy(header).to_lowercase().split_whitespace()).join("_")
}

/// Whether `typed`, a column name in an import option, refers to this header.
pub fn is_named(header: &str, typed: &str) -> bool {
    // `ß` is `SS` in upper case, so `STRASSE` must match `Straße`.
    column_name(header).replace('ß', "ss") == column_name(typed).replace('ß', "ss")
}

pub fn find<'a>(grid: &'a Grid, job: &ImportJob, notes: &mut Vec<Message>) -> Result<Header<'a>> {
    if grid.rows.is_empty() {
        return Err(error!(file_empty));
    }
    if let Some(names) = &grid.headers {
        return Ok(Header { names: names.iter().map(String::as_str).collect(), row: None, below: &grid.rows });
    }
    let position = match job.options.header {
        Some(number) => grid
            .rows
            .iter()
            .position(|row| row.number == number)
            .ok_or_else(|| job.error(number, message!(table_header_empty, row = number)))?,
        None => likeliest(grid, job)?,
    };
    let row = &grid.rows[position];
    if let Some(title) = grid.rows[..position].first().and_then(|title| grid.cells(title).next()) {
        notes.push(message!(table_title_left_out, row = row.number, title = title.text));
    }
    let mut names = vec![""; grid.cells(row).map(|cell| cell.column + 1).max().unwrap_or(0)];
    grid.cells(row).for_each(|cell| names[cell.column] = cell.text);
    Ok(Header { names, row: Some(row), below: &grid.rows[position + 1..] })
}

fn likeliest(grid: &Grid, job: &ImportJob) -> Result<usize> {
    let top = &grid.rows[..grid.rows.len().min(SEARCHED_ROWS)];
    let widest = top.iter().map(GridRow::filled).max().unwrap_or(0);
    let wanted = |row: &GridRow| !job.options.skip.contains(&row.number);
    let has_key =
        |row: &GridRow| job.options.key.iter().any(|key| grid.cells(row).any(|cell| is_named(cell.text, key)));
    if let Some(position) = top.iter().position(|row| wanted(row) && row.filled() * 2 > widest && has_key(row)) {
        return Ok(position);
    }

    let first_wide = top.iter().position(|row| row.filled() * 2 > widest).unwrap_or(0);
    let left_edge = top.iter().filter_map(|row| grid.cells(row).next()).map(|cell| cell.column).min();
    let is_title = |(position, row): &(usize, &GridRow)| {
        let Some(first) = grid.cells(row).next() else { return true };
        // In two columns, a lone cell on the right may be a header whose first name is blank.
        let is_lone = row.filled() == 1 && (widest > 2 || Some(first.column) == left_edge);
        let is_set_off = *position < first_wide && top[first_wide].number - row.number > (first_wide - position) as u32;
        !wanted(row) || (row.filled() < widest && (is_lone || is_set_off || first.text.starts_with("# ")))
    };
    let (position, row) = top.iter().enumerate().find(|row| !is_title(row)).unwrap_or((0, &top[0]));
    let is_value = |text: &str| numbers::read(text).is_some() || dates::read(text).is_some();
    if let Some(value) = grid.cells(row).find(|cell| is_value(cell.text)) {
        return Err(job.error(
            row.number,
            message!(
                table_header_has_value,
                row = row.number,
                text = value.text,
                option = Field::Code(format!("header {}", row.number))
            ),
        ));
    }
    Ok(position)
}

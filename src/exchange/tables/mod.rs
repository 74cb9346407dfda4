//! Imports tables. Each row is an object, each column a single-valued open feature, and a blank cell is unknown.
//!
//! 1. A reader of `formats` gives a [`Grid`] of cells.
//! 2. `header` finds the names of the columns, `rows` the rows that are data, and `body` sorts their cells into columns.
//! 3. `summaries` takes out the rows that are `totals`, and `blanks` the cells that stand for no value.
//! 4. `roles` decides what each column holds: the kind that its feature has already, or else what `kinds` infers.
//! 5. `names` and `values` read the cells, and `facts` states them. A `worksheet` states answers only.
//!
//! `cells` reads a single value in the same way, for requests and compiled SQL. `blocks` reads a large file in parts.

mod blanks;
mod blocks;
mod body;
mod cells;
mod dates;
mod facts;
pub(super) mod formats;
pub(super) mod grid;
mod header;
mod kinds;
mod names;
pub(super) mod numbers;
mod roles;
mod rows;
mod summaries;
#[cfg(test)]
mod tests;
mod totals;
mod values;
mod worksheet;

pub use blanks::is_blank_marker;
pub use blocks::{Block, BlockEnd, BlockReader, BlockRow, ColumnShape, TableShape};
pub use body::id_headers;
pub use cells::{CellReading, KeyReading};
pub use formats::workbook::sheet_names;
pub use header::column_name;
pub(super) use names::is_numeric_key;
pub use names::{MOST_CATEGORIES, position_prefix, word};
pub use numbers::short as short_number;
pub use worksheet::{LARGEST_UNEXPECTED_WORKSHEET, worksheet_headers};

use self::formats::{delimited, frame, json, workbook};
use self::grid::Grid;
use super::import::{ImportJob, Imported, TableReading};
use crate::model::{Result, error};

pub(super) type Reader = fn(&[u8], &ImportJob) -> Result<Grid>;

/// The reader for a path's extension.
pub(super) fn reader(path: &str) -> Option<Reader> {
    Some(match super::extension(path).as_str() {
        extension if delimited::is_extension(extension) => delimited::read,
        "xlsx" | "xlsm" | "xls" | "xlsb" | "ods" => workbook::read,
        "json" | "jsonl" | "ndjson" | frame::FRAME_EXTENSION => json::read,
        _ => return None,
    })
}

pub fn is_table(path: &str) -> bool {
    reader(path).is_some()
}

pub fn is_same_format(path: &str, other: &str) -> bool {
    super::extension(path) == super::extension(other)
}

pub(super) fn read(bytes: &[u8], reader: Reader, job: &ImportJob) -> Result<Imported> {
    if job.options.base.is_some() {
        return Err(error!(table_given_base));
    }
    let grid = reader(bytes, job)?;
    let mut notes = grid.notes.clone();
    let header = header::find(&grid, job, &mut notes)?;
    let is_frame = super::extension(job.path) == frame::FRAME_EXTENSION;
    let rows = if is_frame { grid.rows.iter().collect() } else { rows::data(&grid, &header, job, &mut notes)? };
    let text = grid.text();
    let mut body = body::read((&grid, &text), &header, &rows, job, &mut notes)?;
    if worksheet::recognise(&mut body, job)? {
        return worksheet::read(body, job, notes);
    }
    let totals = if is_frame { Vec::new() } else { summaries::find(&grid, &body, job, &mut notes)? };
    body.leave_out(&totals);

    let former = &job.options.former;
    let is_chosen = |sum: &u32| job.options.header.is_some() || former.header == Some(*sum);
    let skipped = job.options.skip.iter().filter_map(|&number| Some((number, grid.checksum(grid.row(number)?))));
    let still_skipped =
        former.skipped.iter().filter(|(number, sum)| grid.row(*number).is_some_and(|row| grid.checksum(row) == *sum));
    let reading = TableReading {
        sheet: grid.sheet.clone(),
        header: header.row.map(|row| grid.checksum(row)).filter(is_chosen),
        skipped: skipped.chain(still_skipped.copied()).collect(),
    };
    drop(rows);
    drop(grid);
    Ok(Imported { reading, ..facts::state(body, job, notes)? })
}

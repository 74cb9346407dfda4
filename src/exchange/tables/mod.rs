//! Imports tables. Each row is an object, each column a single-valued open feature, and a blank cell is unknown.
//!
//! 1. A reader (`delimited`, `workbook` or `json`) gives a [`Grid`] of cells.
//! 2. `header` finds the row that names the columns, and `body` sorts the rows below it into columns.
//! 3. `summaries` refuses rows that are not data, such as `totals`.
//! 4. `roles` decides what each column holds: the kind that its feature has already, or else what `kinds` infers.
//! 5. `names` and `values` read the cells, and `facts` states them. A `worksheet` states answers only.

mod body;
mod dates;
pub(super) mod delimited;
mod facts;
pub(super) mod grid;
mod header;
mod json;
mod kinds;
mod masks;
mod names;
pub(super) mod numbers;
mod roles;
mod summaries;
#[cfg(test)]
mod tests;
mod totals;
mod values;
mod workbook;
mod worksheet;

pub use header::column_name;
pub(super) use names::is_numeric_key;
pub use names::{MOST_CATEGORIES, word};

use self::grid::Grid;
use super::import::{ImportJob, Imported};
use crate::model::{Result, error};

pub(super) type Reader = fn(&[u8], &ImportJob) -> Result<Grid>;

/// The reader for a path's extension.
pub(super) fn reader(path: &str) -> Option<Reader> {
    Some(match super::extension(path).as_str() {
        "csv" | "tsv" | "tab" | "txt" => delimited::read,
        "xlsx" | "xlsm" => workbook::read,
        "json" | "jsonl" | "ndjson" => json::read,
        _ => return None,
    })
}

pub fn is_table(path: &str) -> bool {
    reader(path).is_some()
}

pub(super) fn read(bytes: &[u8], reader: Reader, job: &ImportJob) -> Result<Imported> {
    if job.options.base.is_some() {
        return Err(error!(table_given_base));
    }
    let grid = reader(bytes, job)?;
    let mut notes = grid.notes.clone();
    let header = header::find(&grid, job, &mut notes)?;
    let mut body = body::read(&grid, &header, job, &mut notes)?;
    if worksheet::recognise(&mut body, job)? {
        return worksheet::read(body, job, notes);
    }
    summaries::check(&grid, &body, job)?;
    facts::state(&body, job, notes)
}

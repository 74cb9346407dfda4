//! Tables in: each row is an object, each column a single, open feature, and a blank cell unknown.
//!
//! A reader gives a [`Grid`] of cells. `header` finds the row that names the columns, `body` sorts the rows below
//! it, and `summaries` finds those that are no data, such as `totals`. `roles` decides what each column holds, by what
//! its feature has already or else by `kinds`, and `facts` states it.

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

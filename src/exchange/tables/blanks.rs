//! What people and programs write for a missing value, and when it means one.

use std::sync::LazyLock;

use super::body::{TableBody, TableColumn};
use super::kinds;
use crate::exchange::Naming;
use crate::exchange::import::ImportJob;
use crate::model::{ColumnRole, Field, Kind, Message, Result, Value, message};

/// Blanks among names too, if they are spelled just so.
pub const AMONG_NAMES: [&str; 11] = ["NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "NaT", "-", "?", "\\N"];
/// Blanks among numbers and dates, in any letter case.
const AMONG_VALUES: [&str; 21] = [
    "n.a.",
    "nil",
    "--",
    "---",
    "–",
    "—",
    ".",
    "..",
    "...",
    "…",
    ":",
    "tbd",
    "inf",
    "-inf",
    "infinity",
    "unknown",
    "not known",
    "missing",
    "not available",
    "not applicable",
    "*",
];
const SPREADSHEET_ERRORS: [&str; 9] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];
/// Columns in which `NA` is likely Namibia or North America.
const PLACE_WORDS: [&str; 7] = ["country", "continent", "region", "iso", "iso2", "market", "territory"];

/// Whether the text is a blank if it stands among numbers or dates.
pub fn is_marker(text: &str) -> bool {
    static BY_LENGTH: LazyLock<[Vec<&str>; 15]> =
        LazyLock::new(|| std::array::from_fn(|length| markers().filter(|marker| marker.len() == length).collect()));
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    // Statistical offices write such as `(X)` or `[c]` for a value that they hold back.
    let flag = text.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
    flag.is_some_and(|flag| flag.len() <= 2 && flag.chars().all(char::is_alphabetic))
        || BY_LENGTH.get(text.len()).is_some_and(|alike| alike.iter().any(|marker| marker.eq_ignore_ascii_case(text)))
}

/// Whether the text is a blank even among names, unless it is like them.
pub fn is_blank_marker(text: &str) -> bool {
    AMONG_NAMES.contains(&text) || SPREADSHEET_ERRORS.contains(&text)
}

/// The texts that are blanks among numbers and dates, in any letter case.
pub fn markers() -> impl Iterator<Item = &'static str> {
    AMONG_NAMES.into_iter().chain(AMONG_VALUES).chain(SPREADSHEET_ERRORS)
}

/// The texts that would be blanks in a column of names, given its other cells.
pub fn markers_among(column: &TableColumn) -> impl Iterator<Item = &'static str> {
    let is_kept = |marker: &&str| {
        column.role == Some(ColumnRole::Holds(Kind::Name))
            || column.cells.iter().any(|cell| cell.text == *marker)
            || fits_in(marker, column)
    };
    AMONG_NAMES.into_iter().filter(move |marker| !is_kept(marker)).chain(SPREADSHEET_ERRORS)
}

/// Takes the cells that stand for a blank out of their columns.
pub fn remove(body: &mut TableBody, objects: &[Value], job: &ImportJob, notes: &mut Vec<Message>) -> Result<()> {
    let (mut found, mut headers, mut count) = (Vec::new(), Vec::new(), 0);
    for (_, column) in body.columns.iter_mut().enumerate().filter(|(position, _)| body.key != Some(*position)) {
        let mut markers: Vec<&str> = Vec::new();
        for cell in column.cells.iter().filter(|cell| is_marker(cell.text) || cell.text == "None") {
            markers.extend((!markers.contains(&cell.text)).then_some(cell.text));
        }
        match column.role {
            _ if markers.is_empty() => continue,
            Some(ColumnRole::Ignored | ColumnRole::Holds(Kind::Text)) => continue,
            Some(ColumnRole::Holds(Kind::Name)) => markers.retain(|marker| SPREADSHEET_ERRORS.contains(marker)),
            Some(ColumnRole::Holds(_)) => {}
            None if kinds::infer(column, &mut Vec::new()) != Kind::Name => {}
            _ => {
                let held =
                    job.context.held(job.context.resolve(&column.name, Naming::Column)?, body.concept, objects)?;
                let is_in_use =
                    |marker| held.iter().flat_map(|held| &held.values).any(|it| it.as_str() == Some(marker));
                markers.retain(|marker| is_blank_marker(marker));
                for text in markers.extract_if(.., |marker| is_in_use(*marker) || fits_in(marker, column)) {
                    let option = super::body::missing([text]);
                    notes.push(message!(table_marker_read_as_name, text, column = &column.header, option));
                }
            }
        }
        let before = column.cells.len();
        column.cells.retain(|cell| !markers.contains(&cell.text));
        count += before - column.cells.len();
        headers.extend(markers.first().map(|_| column.header.clone()));
        found.extend(markers);
    }
    found.sort_unstable();
    found.dedup();
    notes.extend(
        (count > 0).then(|| message!(table_markers_blank, count, markers = Field::list(found), columns = headers)),
    );
    Ok(())
}

/// Whether the marker is like the column's other names: `NA` among codes of countries, or `-` among signs.
fn fits_in(marker: &str, column: &TableColumn) -> bool {
    let others = || column.cells.iter().map(|cell| cell.text).filter(|text| !is_marker(text));
    let mostly = |test: &dyn Fn(&str) -> bool| others().filter(|text| test(text)).count() * 2 > others().count();
    let is_code = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase());
    match marker {
        "NA" if kinds::has_word(column, &PLACE_WORDS) => mostly(&|text| is_code(text) && text.len() <= 5),
        "NA" => {
            mostly(&|text| is_code(text) && text.len() == 2)
                && others().any(|text| !["NO", "OK", "SI", "JA"].contains(&text))
        }
        "-" => mostly(&|text| !text.contains(char::is_alphanumeric)),
        _ => false,
    }
}

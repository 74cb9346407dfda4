//! Results written as CSV, TSV, xlsx, JSON or JSON Lines.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{BufWriter, Write};

use rust_decimal::Decimal;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};
use serde_json::Value as Json;

use crate::model::{Cell, Error, Field, Result, Table, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    Tsv,
    Xlsx,
    Json,
    JsonLines,
}

impl TableFormat {
    /// The format that a path's extension stands for, in any letter case.
    pub fn of_path(path: &str) -> Option<TableFormat> {
        Some(match super::extension(path).as_str() {
            "csv" => TableFormat::Csv,
            "tsv" | "tab" => TableFormat::Tsv,
            "xlsx" => TableFormat::Xlsx,
            "json" => TableFormat::Json,
            "jsonl" | "ndjson" => TableFormat::JsonLines,
            _ => return None,
        })
    }
}

pub fn write_table(table: &Table, format: TableFormat, out: impl Write) -> Result<()> {
    let mut out = BufWriter::new(out);
    match format {
        TableFormat::Csv => write_delimited(table, b',', &mut out).map_err(failed)?,
        TableFormat::Tsv => write_delimited(table, b'\t', &mut out).map_err(failed)?,
        TableFormat::Xlsx => out.write_all(&workbook(table)?).map_err(failed)?,
        TableFormat::Json => {
            out.write_all(b"[").map_err(failed)?;
            for (index, row) in table.rows.iter().enumerate() {
                write!(out, "{}\n  {}", if index == 0 { "" } else { "," }, row_json(table, row)).map_err(failed)?;
            }
            out.write_all(b"\n]\n").map_err(failed)?;
        }
        TableFormat::JsonLines => {
            table.rows.iter().try_for_each(|row| writeln!(out, "{}", row_json(table, row))).map_err(failed)?;
        }
    }
    out.flush().map_err(failed)
}

/// Numbers keep every digit. Names, text and dates are strings.
pub fn cell_json(cell: &Cell) -> Json {
    match cell {
        Cell::Null => Json::Null,
        Cell::Bool(truth) => Json::Bool(*truth),
        Cell::Number(number) => number.to_string().parse().map_or(Json::Null, Json::Number),
        Cell::Float(number) => Json::from(*number),
        Cell::Date(_) | Cell::Instant(_) => Json::String(cell.to_string()),
        Cell::Text(text) => Json::String(text.clone()),
        Cell::List(items) => items.iter().map(cell_json).collect(),
        Cell::Record(entries) => entries.iter().map(|(name, cell)| (name.clone(), cell_json(cell))).collect(),
    }
}

/// An array with one object for each row.
pub fn rows_json(table: &Table) -> Json {
    table.rows.iter().map(|row| row_json(table, row)).collect()
}

/// Takes off the apostrophe that [`write_table`] puts before text that looks like a formula.
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn row_json(table: &Table, row: &[Cell]) -> Json {
    table.columns.iter().cloned().zip(row.iter().map(cell_json)).collect()
}

fn failed(cause: impl Display) -> Error {
    error!(result_not_written, cause = Field::text(cause))
}

fn write_delimited(table: &Table, separator: u8, out: impl Write) -> csv::Result<()> {
    if table.columns.is_empty() {
        return Ok(());
    }
    let mut out = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    out.write_record(table.columns.iter().map(|column| guarded(column).into_owned()))?;
    for row in &table.rows {
        for cell in row {
            match cell {
                Cell::Text(text) => out.write_field(guarded(text).as_bytes())?,
                Cell::List(_) | Cell::Record(_) => out.write_field(guarded(&cell.to_string()).as_bytes())?,
                _ => out.write_field(cell.to_string())?,
            }
        }
        out.write_record(None::<&[u8]>)?;
    }
    Ok(out.flush()?)
}

/// A spreadsheet would run such text as a formula; with an apostrophe in front it stays text.
fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Whether the text looks like a formula. Leading apostrophes are ignored, so that [`unguarded`] gives back exactly
/// what was written.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    let harmless = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.starts_with(['=', '@']) || text.strip_prefix(['+', '-']).is_some_and(|rest| !harmless(rest))
}

fn workbook(table: &Table) -> Result<Vec<u8>> {
    const ROWS: usize = 1_048_575;
    const COLUMNS: usize = 16_384;
    if table.rows.len() > ROWS || table.columns.len() > COLUMNS {
        return Err(error!(Limit: result_too_large_for_sheet, rows = ROWS, columns = COLUMNS));
    }
    fill_workbook(table).map_err(failed)
}

fn fill_workbook(table: &Table) -> Result<Vec<u8>, XlsxError> {
    let (bold, day) = (Format::new().set_bold(), Format::new().set_num_format("yyyy-mm-dd"));
    let moment = Format::new().set_num_format("yyyy-mm-dd hh:mm:ss");
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (column, header) in (0..).zip(&table.columns) {
        sheet.write_string_with_format(0, column, header, &bold)?;
    }
    for (row, cells) in (1..).zip(&table.rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Null => continue,
                Cell::Bool(truth) => sheet.write_boolean(row, column, *truth)?,
                Cell::Number(number) if fits_a_cell(*number) => sheet.write_number(row, column, number.as_f64())?,
                Cell::Float(number) if number.is_finite() => sheet.write_number(row, column, *number)?,
                Cell::Date(date) if date.year() >= 1900 => {
                    let date = ExcelDateTime::from_ymd(date.year() as u16, date.month() as u8, date.day() as u8)?;
                    sheet.write_datetime_with_format(row, column, date, &day)?
                }
                // A sheet's times have no zone, and are not exact below a second.
                Cell::Instant(instant)
                    if instant.offset().is_zero()
                        && instant.day().year() >= 1900
                        && instant.clock().subsec_nanosecond() == 0 =>
                {
                    let clock = ExcelDateTime::parse_from_str(&instant.clock().to_string())?;
                    sheet.write_datetime_with_format(row, column, clock, &moment)?
                }
                _ => sheet.write_string(row, column, cell.to_string())?,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?.set_autofit_max_width(500).autofit();
    workbook.save_to_buffer()
}

/// A spreadsheet keeps 15 digits, so a longer whole part goes in as text.
fn fits_a_cell(number: Decimal) -> bool {
    number.abs() < Decimal::from(10_i64.pow(15))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(rows: Vec<Vec<Cell>>, format: TableFormat) -> String {
        let mut out = Vec::new();
        write_table(&Table { columns: vec!["a".into(), "b".into()], rows }, format, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn formulas_stay_text_and_negative_numbers_stay_numbers() {
        let rows = vec![
            vec![Cell::text("=1+1"), Cell::Number(Decimal::new(-25, 1))],
            vec![Cell::text("-2+A1"), Cell::text("-")],
            vec![Cell::list(["@x", "y"]), Cell::Null],
        ];
        assert_eq!(written(rows, TableFormat::Csv), "a,b\n'=1+1,-2.5\n'-2+A1,-\n\"'@x, y\",\n");
        for text in ["=1", "'=1", "'plain", " +a", "-", ""] {
            assert_eq!(unguarded(&guarded(text)), text);
        }
    }

    #[test]
    fn json_keeps_every_digit() {
        let long = "1234567890123456789.123456789";
        let rows = vec![vec![Cell::Number(long.parse().unwrap()), Cell::Date(jiff::civil::date(2024, 3, 1))]];
        assert_eq!(written(rows.clone(), TableFormat::JsonLines), format!("{{\"a\":{long},\"b\":\"2024-03-01\"}}\n"));
        let parsed: Json = serde_json::from_str(&written(rows, TableFormat::Json)).unwrap();
        assert_eq!(parsed[0]["a"].to_string(), long);
    }
}

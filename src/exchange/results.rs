//! Results written as CSV, TSV, xlsx, JSON or JSON Lines.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use rust_decimal::Decimal;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};
use serde_json::Value as Json;

use crate::model::{Cell, Error, Field, Result, Table, error};

pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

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

    /// Whether a file with these bytes needs a byte-order mark. Without one, Excel would read it in the machine's old
    /// code page.
    pub fn needs_mark(self, bytes: &[u8]) -> bool {
        matches!(self, TableFormat::Csv | TableFormat::Tsv) && !bytes.is_ascii()
    }
}

/// Writes a table in a format of text, a part at a time.
pub struct TableWriter<W> {
    format: TableFormat,
    out: W,
    has_rows: bool,
}

impl<W: Write> TableWriter<W> {
    pub fn new(format: TableFormat, columns: &[String], has_mark: bool, mut out: W) -> Result<TableWriter<W>> {
        out.write_all(if has_mark { BYTE_ORDER_MARK } else { b"" }).map_err(failed)?;
        match format {
            TableFormat::Csv | TableFormat::Tsv if !columns.is_empty() => {
                let header = Table { columns: columns.to_vec(), rows: vec![columns.iter().map(Cell::text).collect()] };
                encode_rows(&header, format, |line| out.write_all(line).map_err(failed))?
            }
            TableFormat::Json => out.write_all(b"[").map_err(failed)?,
            _ => {}
        }
        Ok(TableWriter { format, out, has_rows: false })
    }

    /// Adds rows that [`encode_rows`] gave.
    pub fn push(&mut self, rows: &[u8]) -> Result<()> {
        let is_first_item = self.format == TableFormat::Json && !self.has_rows;
        self.has_rows |= !rows.is_empty();
        self.out.write_all(rows.strip_prefix(b",").filter(|_| is_first_item).unwrap_or(rows)).map_err(failed)
    }

    pub fn finish(mut self) -> Result<()> {
        let end: &[u8] = if self.format == TableFormat::Json { b"\n]\n" } else { b"" };
        self.out.write_all(end).and_then(|()| self.out.flush()).map_err(failed)
    }
}

pub fn write_table(table: &Table, format: TableFormat, mut out: impl Write) -> Result<()> {
    if format == TableFormat::Xlsx {
        return out.write_all(&workbook(table)?).map_err(failed);
    }
    let mut writer = TableWriter::new(format, &table.columns, false, BufWriter::new(out))?;
    encode_rows(table, format, |row| writer.push(row))?;
    writer.finish()
}

/// Gives `take` the bytes of each row, in a format of text.
pub fn encode_rows(table: &Table, format: TableFormat, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let separator = if format == TableFormat::Tsv { b'\t' } else { b',' };
    let line = RefCell::new(Vec::new());
    let mut delimited = csv::WriterBuilder::new().delimiter(separator).from_writer(Shared(&line));
    for row in
        table.rows.iter().filter(|row| !row.is_empty() || matches!(format, TableFormat::Json | TableFormat::JsonLines))
    {
        match format {
            TableFormat::Json => write!(Shared(&line), ",\n  {}", row_json(table, row)).map_err(failed)?,
            TableFormat::JsonLines => writeln!(Shared(&line), "{}", row_json(table, row)).map_err(failed)?,
            _ => write_delimited(row, &mut delimited).map_err(failed)?,
        }
        take(&line.borrow())?;
        line.borrow_mut().clear();
    }
    Ok(())
}

/// Lets the bytes be taken while a CSV writer holds on to them.
struct Shared<'a>(&'a RefCell<Vec<u8>>);

impl Write for Shared<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
#[inline]
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn row_json(table: &Table, row: &[Cell]) -> Json {
    table.columns.iter().cloned().zip(row.iter().map(cell_json)).collect()
}

fn failed(cause: impl Display) -> Error {
    error!(result_not_written, cause = Field::text(cause))
}

fn write_delimited(row: &[Cell], out: &mut csv::Writer<impl Write>) -> csv::Result<()> {
    for cell in row {
        match cell {
            Cell::Text(text) => out.write_field(guarded(text).as_bytes())?,
            Cell::List(_) | Cell::Record(_) => out.write_field(guarded(&cell.to_string()).as_bytes())?,
            _ => out.write_field(cell.to_string())?,
        }
    }
    out.write_record(None::<&[u8]>)?;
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

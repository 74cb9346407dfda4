//! One sheet of an xlsx workbook.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxFormulaMetadata};
use rustc_hash::FxHashSet;

use super::grid::{CellForm, Grid};
use super::header::{comparable, is_named};
use super::masks::NumberFormat;
use crate::exchange::decimal;
use crate::exchange::import::{ImportJob, MAX_FILE_BYTES, excerpt, quoted};
use crate::model::{Error, Field, Message, Result, error, message};

/// How many times its own size a workbook may unpack to, beyond [`ALLOWANCE`].
const MAX_GROWTH: usize = 200;
const ALLOWANCE: usize = 16 << 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    let limit = (MAX_GROWTH * bytes.len() + ALLOWANCE).min(MAX_FILE_BYTES);
    check_unpacked_size(bytes, limit, job)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut grid = Grid::default();
    grid.has_numbers = true;
    let sheet = chosen_sheet(&mut workbook, job, &mut grid.notes)?;

    // A cell that is merged with those below it shows its value in each of their rows.
    let merged = workbook.merge_cells_by_sheet_name(&sheet).map_err(unreadable)?;
    let merged: BTreeMap<(u32, u32), u32> = merged.iter().map(|region| (region.start, region.end.0)).collect();
    let mut carried: BTreeMap<u32, (u32, String, CellForm)> = BTreeMap::new();
    let formulas = formula_cells(&mut workbook, &sheet, &mut grid.summing_rows)?;

    let mut cells = workbook.worksheet_cells_reader(&sheet).map_err(unreadable)?;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let masks = Vec::from_iter(formats.map(|format| NumberFormat::of(format.map_or("", |format| &format.format_code))));
    let (mut row, mut size) = (None, 0);
    let mut row_cells: BTreeMap<u32, (Cow<str>, CellForm)> = BTreeMap::new();
    loop {
        let next = cells.next_cell_with_style_id().map_err(unreadable)?;
        let next_row = next.as_ref().map(|(cell, _)| cell.get_position().0);
        if let Some(done) = row.filter(|_| next_row != row) {
            if next_row.is_some_and(|next_row| next_row < done) {
                return Err(error!(workbook_rows_unordered));
            }
            carried.retain(|_, (last, ..)| *last >= done);
            for (&column, (_, text, form)) in carried.iter().filter(|_| !row_cells.is_empty()).collect::<Vec<_>>() {
                row_cells.entry(column).or_insert_with(|| (text.clone().into(), *form));
            }
            let number = done.saturating_add(1);
            for (column, (text, form)) in std::mem::take(&mut row_cells) {
                size += text.len();
                grid.push(number, column as usize, &text, form, job)?;
            }
            grid.end_row(number, None, job)?;
            if size > limit {
                return Err(too_large(limit, job));
            }
        }
        row = next_row;
        let Some((cell, style)) = next else { return Ok(grid) };
        let position = cell.get_position();
        let (text, form) = match cell.get_value() {
            DataRef::Empty if formulas.contains(&position) => ("=…".into(), CellForm::Formula),
            DataRef::Empty => continue,
            value => spelled(value, masks.get(style)),
        };
        if let Some(&last) = merged.get(&position) {
            carried.insert(position.1, (last, text.to_string(), form));
        }
        row_cells.insert(position.1, (text, form));
    }
}

/// Refuses a zip bomb: a few kilobytes can unpack to gigabytes, whatever sizes the archive declares.
fn check_unpacked_size(bytes: &[u8], limit: usize, job: &ImportJob) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = limit as u64;
    for index in 0..archive.len() {
        job.budget.check()?;
        let part = archive.by_index(index).map_err(unreadable)?;
        if part.size() > room {
            return Err(too_large(limit, job));
        }
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(|| too_large(limit, job))?;
    }
    Ok(())
}

fn chosen_sheet(workbook: &mut Workbook, job: &ImportJob, notes: &mut Vec<Message>) -> Result<String> {
    let sheets: Vec<_> =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();

    if let Some(wanted) = &job.options.sheet {
        let names: Vec<String> = sheets.into_iter().map(|sheet| sheet.name).collect();
        let found = names.iter().find(|name| comparable(name) == comparable(wanted)).cloned();
        return found.ok_or_else(|| error!(sheet_unknown, sheet = wanted, sheets = names));
    }
    let mut filled = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        job.budget.check()?;
        filled.extend(likeness(workbook, &sheet.name, job)?.map(|likeness| (likeness, sheet.name)));
    }
    let best = filled.iter().map(|(likeness, _)| *likeness).max();
    let names = |is_best: bool| {
        Vec::from_iter(
            filled.iter().filter(|(likeness, _)| (Some(*likeness) == best) == is_best).map(|(_, name)| name.clone()),
        )
    };
    match (&names(true)[..], &names(false)[..]) {
        ([], _) => Err(error!(workbook_empty)),
        ([only], []) => Ok(only.clone()),
        ([only], others) => {
            notes.push(message!(sheet_chosen, sheet = only, others = others.to_vec()));
            Ok(only.clone())
        }
        (several, _) => Err(error!(
            sheet_ambiguous,
            sheets = several.to_vec(),
            option = Field::Code(format!("sheet {}", quoted(&several[0])))
        )),
    }
}

/// How much a sheet looks like the table: whether its top has the key's column, and whether it has several columns.
/// `None` if it is empty.
fn likeness(workbook: &mut Workbook, sheet: &str, job: &ImportJob) -> Result<Option<(bool, bool)>> {
    const SEARCHED_CELLS: usize = 10_000;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut has_key, mut is_wide, mut last_row, mut count) = (false, false, None, 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)?.filter(|_| count < SEARCHED_CELLS) {
        if *cell.get_value() != DataRef::Empty {
            let (row, (text, _)) = (cell.get_position().0, spelled(cell.get_value(), None));
            has_key |= text.len() < 200 && job.options.key.as_ref().is_some_and(|key| is_named(&text, key));
            is_wide |= last_row.replace(row) == Some(row);
            count += 1;
        }
    }
    Ok((count > 0).then_some((has_key, is_wide)))
}

/// The formula cells that were saved without a result, which must not pass for blanks. Also collects `summing_rows`.
fn formula_cells(workbook: &mut Workbook, sheet: &str, summing_rows: &mut Vec<u32>) -> Result<FxHashSet<(u32, u32)>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut found = FxHashSet::default();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            found.insert(cell.pos);
        }
        let row = cell.pos.0.saturating_add(1);
        if let Some(XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. }) =
            &cell.formula
            && summing_rows.last() != Some(&row)
            && sums_up_column(formula, cell.pos.1)
        {
            summing_rows.push(row);
        }
    }
    Ok(found)
}

/// Such as `SUM(C2:C9)` in column C, or the `SUBTOTAL(109,[amount])` of a table's totals row.
fn sums_up_column(formula: &str, column: u32) -> bool {
    let Some((function, arguments)) = formula.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return false;
    };
    let range = arguments.rsplit(',').next().unwrap_or_default().replace('$', "");
    let is_in_column = |cell: &str| {
        let letters = cell.trim_end_matches(|c: char| c.is_ascii_digit());
        let number =
            |sum: u32, letter: u8| Some(sum * 26 + letter.is_ascii_uppercase().then(|| u32::from(letter - b'@'))?);
        letters.len() <= 3 && letters.bytes().try_fold(0, number) == column.checked_add(1)
    };
    let is_own = range.split_once(':').is_some_and(|(top, bottom)| is_in_column(top) && is_in_column(bottom));
    let is_named = range.ends_with(']') && !range.contains(['@', ':']) && !arguments.contains("#This Row");
    match function {
        "SUBTOTAL" => is_own || is_named,
        "SUM" | "AVERAGE" | "COUNT" | "COUNTA" => is_own,
        _ => false,
    }
}

fn spelled<'a>(value: &DataRef<'a>, mask: Option<&NumberFormat>) -> (Cow<'a, str>, CellForm) {
    let text = match value {
        DataRef::Int(number) => return spelled_number(*number as f64, mask),
        DataRef::Float(number) => return spelled_number(*number, mask),
        DataRef::SharedString(text) => return ((*text).into(), CellForm::Text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(moment) => spelled_moment(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    };
    (text.into(), CellForm::Text)
}

fn spelled_number(number: f64, mask: Option<&NumberFormat>) -> (Cow<'static, str>, CellForm) {
    if number.fract() == 0.0 && number.abs() < 1e28 {
        let plain = format!("{number}");
        return match mask.and_then(|mask| mask.apply(number)).filter(|shown| *shown != plain) {
            Some(shown) => (shown.into(), CellForm::Text),
            None => (plain.into(), CellForm::Number),
        };
    }
    // A spreadsheet shows 15 digits; the rest is noise from binary arithmetic, as in 0.30000000000000004.
    let shown = format!("{number:.14e}");
    (decimal::exact(&shown).map_or(shown, |number| number.to_string()).into(), CellForm::Number)
}

fn spelled_moment(moment: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    if moment.is_duration() || !(1.0..=LAST_DAY).contains(&moment.as_f64()) {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

fn too_large(limit: usize, job: &ImportJob) -> Error {
    job.over_limit(0, message!(workbook_too_large, megabytes = limit >> 20))
}

fn unreadable(cause: impl Display) -> Error {
    let cause = excerpt(&cause.to_string(), 200);
    error!(workbook_unreadable, cause)
}

//! One sheet of a workbook: xlsx, xlsb, xls or ods.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{
    Data, DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Xlsx, XlsxFormulaMetadata,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::masks::NumberFormat;
use crate::exchange::decimal;
use crate::exchange::import::{ImportJob, MAX_FILE_BYTES, excerpt};
use crate::exchange::tables::grid::{CellForm, Grid};
use crate::exchange::tables::header::{comparable, is_named};
use crate::model::{Budget, Error, Field, Message, Result, error, message};
use crate::syntax::quote;

/// How many times its own size a workbook may unpack to, beyond [`ALLOWANCE`].
const MAX_GROWTH: usize = 200;
const ALLOWANCE: usize = 16 << 20;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// A row and a column, from 0.
type Position = (u32, u32);

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// None if the bytes are no workbook.
pub fn sheet_names(bytes: &[u8], budget: &Budget) -> Vec<String> {
    let names = is_workbook(bytes).then(|| with_workbook(bytes, budget, |workbook| Ok(workbook.sheet_names())));
    names.and_then(Result::ok).unwrap_or_default()
}

/// The sheets that have cells, and not a chart.
pub fn worksheet_names(bytes: &[u8], budget: &Budget) -> Result<Vec<String>> {
    with_workbook(bytes, budget, |workbook| {
        let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        Ok(sheets.map(|sheet| sheet.name.clone()).collect())
    })
}

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    with_workbook(bytes, job.budget, |workbook| read_sheet(workbook, bytes, job))
}

fn with_workbook<T>(bytes: &[u8], budget: &Budget, read: impl FnOnce(&mut Workbook) -> Result<T>) -> Result<T> {
    if !bytes.starts_with(COMPOUND_FILE) {
        check_unpacked_size(bytes, budget)?;
    }
    let open = || read(&mut calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?);
    // The readers of the binary formats index past the end of some damaged records.
    catch_unwind(AssertUnwindSafe(open)).unwrap_or_else(|_| Err(error!(workbook_unreadable, cause = Field::Null)))
}

fn read_sheet(workbook: &mut Workbook, bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    let mut grid = Grid::default();
    grid.has_numbers = true;
    let sheet = chosen_sheet(workbook, job, &mut grid.notes)?;
    let (merged, formulas): (Vec<Dimensions>, _) = match workbook {
        Sheets::Xlsx(book) => (
            book.merge_cells_by_sheet_name(&sheet).map_err(unreadable)?,
            formula_cells(book, &sheet, awaits_calculation(bytes), &mut grid.summing_rows)?,
        ),
        Sheets::Xlsb(book) => (book.merge_cells_by_sheet_name(&sheet).map_err(unreadable)?, FxHashSet::default()),
        Sheets::Xls(book) => (book.merge_cells_by_sheet_name(&sheet).map_err(unreadable)?, FxHashSet::default()),
        Sheets::Ods(_) => Default::default(),
    };
    // A cell that is merged with those below it shows its value in each of their rows.
    let merged: BTreeMap<Position, u32> = merged.iter().map(|region| (region.start, region.end.0)).collect();
    let mut carried: BTreeMap<u32, (u32, String, CellForm)> = BTreeMap::new();
    let (mut row, mut size) = (0, 0);
    let mut end_row = |row: u32, cells: BTreeMap<u32, (u32, String, CellForm)>| {
        for (column, (_, text, form)) in cells {
            size += text.len();
            grid.push(row.saturating_add(1), column as usize, &text, form, job)?;
        }
        grid.end_row(row.saturating_add(1), None, job)?;
        if size > size_limit(bytes) { Err(too_large(bytes)) } else { Ok(()) }
    };
    visit_cells(workbook, &sheet, &mut |position, value, mask| {
        let (text, form) = match value {
            _ if formulas.contains(&position) => ("=…".into(), CellForm::Formula),
            Data::Empty => return Ok(true),
            value => spelled(value, mask),
        };
        if position.0 < row {
            return Err(error!(workbook_rows_unordered));
        }
        if position.0 > row {
            let below = carried.iter().filter(|(_, (last, ..))| *last >= position.0);
            let below = below.map(|(&column, cell)| (column, cell.clone())).collect();
            end_row(row, std::mem::replace(&mut carried, below))?;
            row = position.0;
        }
        carried.insert(position.1, (merged.get(&position).copied().unwrap_or(row), text, form));
        Ok(true)
    })?;
    end_row(row, carried)?;
    grid.sheet = Some(sheet);
    Ok(grid)
}

/// Takes a cell, and says whether to go on.
type CellVisitor<'v> = &'v mut dyn FnMut(Position, &Data, Option<&NumberFormat>) -> Result<bool>;

/// Row by row.
fn visit_cells(workbook: &mut Workbook, sheet: &str, visit: CellVisitor) -> Result<()> {
    match workbook {
        Sheets::Xlsx(book) => {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
            let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
            let masks = Vec::from_iter(formats.map(|it| NumberFormat::of(it.map_or("", |it| &it.format_code))));
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)?
                && visit(cell.get_position(), &cell.get_value().clone().into(), masks.get(style))?
            {}
        }
        Sheets::Xlsb(book) => {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell().map_err(unreadable)?
                && visit(cell.get_position(), &cell.get_value().clone().into(), None)?
            {}
        }
        _ => {
            let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
            let ((top, left), mut cells) = (range.start().unwrap_or_default(), range.used_cells());
            while let Some((row, column, value)) = cells.next()
                && visit((top + row as u32, left + column as u32), value, None)?
            {}
        }
    }
    Ok(())
}

fn size_limit(bytes: &[u8]) -> usize {
    (MAX_GROWTH * bytes.len() + ALLOWANCE).min(MAX_FILE_BYTES)
}

/// Refuses a zip bomb: a few kilobytes can unpack to gigabytes, whatever sizes the archive declares.
fn check_unpacked_size(bytes: &[u8], budget: &Budget) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = size_limit(bytes) as u64;
    for index in 0..archive.len() {
        budget.check()?;
        let part = archive.by_index(index).map_err(unreadable)?;
        if part.size() > room {
            return Err(too_large(bytes));
        }
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(|| too_large(bytes))?;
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
    // Notes and charts beside the data are much smaller than it.
    let (rank, most) = filled.iter().map(|(look, _)| (look.rank, look.cells)).max().unwrap_or_default();
    let may_be_data = |look: &SheetLook| look.rank == rank && (look.cells * 5 > most || job.options.key.is_some());
    // Of different tables the first is taken. Those of one width may be parts of one table, so there it is not.
    let width = filled.iter().find(|(look, _)| may_be_data(look)).map(|(look, _)| look.width);
    let is_best = |look: SheetLook| may_be_data(&look) && (Some(look.width) == width || job.options.key.is_some());
    let names =
        |wanted: bool| Vec::from_iter(filled.iter().filter(|it| is_best(it.0) == wanted).map(|it| it.1.clone()));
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
            option = Field::Code(format!("sheet {}", quote(&several[0], '"')))
        )),
    }
}

/// How much a sheet's top looks like the table.
#[derive(Clone, Copy, Default)]
struct SheetLook {
    /// Whether it has the key's column, whether it is named like the concept, and whether it has several columns.
    rank: (bool, bool, bool),
    cells: usize,
    width: u32,
}

/// `None` if the sheet is empty.
fn likeness(workbook: &mut Workbook, sheet: &str, job: &ImportJob) -> Result<Option<SheetLook>> {
    const SEARCHED_CELLS: usize = 20_000;
    let (mut look, mut last_row) = (SheetLook::default(), None);
    let concept = job.options.concept.map(|concept| concept.to_string());
    look.rank.1 = concept.is_some_and(|concept| is_named(sheet, &concept) || is_named(sheet, &format!("{concept}s")));
    visit_cells(workbook, sheet, &mut |(row, column), value, _| {
        if let (Data::String(text), Some(key)) = (value, &job.options.key) {
            look.rank.0 |= text.len() < 200 && is_named(text, key);
        }
        if *value != Data::Empty {
            look.rank.2 |= last_row.replace(row) == Some(row);
            (look.cells, look.width) = (look.cells + 1, look.width.max(column));
        }
        Ok(look.cells < SEARCHED_CELLS)
    })?;
    Ok((look.cells > 0).then_some(look))
}

/// Whether the workbook asks to be calculated when it is opened, as those do that a program wrote.
fn awaits_calculation(bytes: &[u8]) -> bool {
    let settings =
        || io::read_to_string(zip::ZipArchive::new(Cursor::new(bytes)).ok()?.by_name("xl/workbook.xml").ok()?).ok();
    settings().is_some_and(|xml| ["1", "true"].iter().any(|yes| xml.contains(&format!("fullCalcOnLoad=\"{yes}\""))))
}

/// The formula cells that were never calculated. They have no result, or a 0 throughout their column in a workbook that
/// awaits calculation. Also collects `summing_rows`.
fn formula_cells(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    awaits_calculation: bool,
    summing_rows: &mut Vec<u32>,
) -> Result<FxHashSet<Position>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut found, mut zeros, mut calculated) =
        (FxHashSet::default(), FxHashMap::<u32, Vec<_>>::default(), FxHashSet::default());
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        match &cell.value {
            _ if cell.formula.is_none() => continue,
            DataRef::Empty => found.extend([cell.pos]),
            DataRef::Float(0.0) | DataRef::Int(0) => zeros.entry(cell.pos.1).or_default().push(cell.pos),
            DataRef::DateTime(moment) if moment.as_f64() == 0.0 => zeros.entry(cell.pos.1).or_default().push(cell.pos),
            _ => calculated.extend([cell.pos.1]),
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
    zeros.retain(|column, _| awaits_calculation && !calculated.contains(column));
    found.extend(zeros.into_values().flatten());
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

fn spelled(value: &Data, mask: Option<&NumberFormat>) -> (String, CellForm) {
    let hours = |seconds: f64| spelled_number(seconds.round() / 3600.0, None);
    let text = match value {
        Data::Int(number) => return spelled_number(*number as f64, mask),
        Data::Float(number) => return spelled_number(*number, mask),
        Data::DateTime(span) if span.is_duration() => return hours(span.as_f64() * 86_400.0),
        Data::DurationIso(text) if let Ok(span) = text.parse::<jiff::SignedDuration>() => {
            return hours(span.as_secs_f64());
        }
        Data::DateTime(moment) => spelled_moment(moment, mask.is_some_and(|mask| mask.shows_time)),
        other => other.to_string(),
    };
    (text, CellForm::Text)
}

fn spelled_number(number: f64, mask: Option<&NumberFormat>) -> (String, CellForm) {
    if number.fract() == 0.0 && number.abs() < 1e28 {
        let plain = format!("{number}");
        return match mask.and_then(|mask| mask.apply(number)).filter(|shown| *shown != plain) {
            Some(shown) => (shown, CellForm::Text),
            None => (plain, CellForm::Number),
        };
    }
    // A spreadsheet shows 15 digits; the rest is noise from binary arithmetic, as in 0.30000000000000004.
    let shown = format!("{number:.14e}");
    (decimal::exact(&shown).map_or(shown, |number| number.to_string()), CellForm::Number)
}

fn spelled_moment(moment: &ExcelDateTime, shows_time: bool) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    if !(1.0..=LAST_DAY).contains(&moment.as_f64()) {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) if !shows_time => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

fn too_large(bytes: &[u8]) -> Error {
    error!(Limit: workbook_too_large, megabytes = size_limit(bytes) >> 20)
}

fn unreadable(cause: impl Display) -> Error {
    let cause = excerpt(&cause.to_string(), 200);
    error!(workbook_unreadable, cause)
}

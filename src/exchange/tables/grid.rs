//! A table's cells as text, whatever file they came from. Blank cells and rows take no room.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Range;
use std::rc::Rc;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::exchange::import::ImportJob;
use crate::model::{Allowance, DecimalMark, Message, Result, message};

pub const MAX_COLUMNS: usize = 4096;
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// What the file says a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellForm {
    /// It may still spell a number or a date.
    Text,
    /// Its text has a decimal point and no thousands marks, wherever the file was saved.
    Number,
    /// A JSON array.
    List,
    /// A formula that was saved without its result.
    Formula,
}

#[derive(Clone, Copy, Debug)]
pub struct GridCell<'a> {
    pub text: &'a str,
    pub form: CellForm,
    column: u16,
    /// The number of its row.
    pub row: u32,
}

impl<'a> GridCell<'a> {
    /// A cell of no grid.
    pub fn alone(text: &'a str) -> GridCell<'a> {
        GridCell { text, form: CellForm::Text, column: 0, row: 1 }
    }

    pub fn column(&self) -> usize {
        self.column.into()
    }
}

pub struct GridRow {
    /// From 1: the line of a text file, or the row of a sheet.
    pub number: u32,
    width: Option<NonZeroU32>,
    cells: Range<u32>,
}

impl GridRow {
    /// How many cells a delimited file has here, blank ones included.
    pub fn width(&self) -> Option<usize> {
        self.width.map(|width| width.get() as usize)
    }

    /// How many of its cells are not blank.
    pub fn filled(&self) -> usize {
        self.cells.len()
    }
}

#[derive(Default)]
pub struct Grid {
    pub rows: Vec<GridRow>,
    /// The columns' names, for a format such as JSON that has no header row.
    pub headers: Option<Vec<String>>,
    /// The format's usual decimal mark, for when the numbers themselves do not tell.
    pub usual_mark: Option<DecimalMark>,
    /// Whether the format has numbers of its own, so that digits may be text on purpose.
    pub has_numbers: bool,
    /// The rows with a formula that sums up the cells above or below it, in rising order.
    pub summing_rows: Vec<u32>,
    /// Whether a header that is one cell short may be as R writes it, and not the sign of a separator inside a cell.
    pub may_name_rows: bool,
    /// What divides the cells of a text file.
    pub separator: Option<char>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    pub notes: Vec<Message>,
    /// All the cells, one after another. It is shared, so that it can outlast the rest.
    text: Rc<String>,
    cells: Vec<CellSpan>,
}

struct CellSpan {
    /// In the grid's text. It starts where the cell before it ends.
    end: u32,
    column: u16,
    form: CellForm,
}

impl Grid {
    /// Makes room for about so many rows, cells and bytes, unless most cells must be blank.
    pub fn reserve(&mut self, rows: usize, cells: usize, bytes: usize) {
        let all = rows * size_of::<GridRow>() + cells * size_of::<CellSpan>() + bytes;
        if cells * 2 <= bytes && Allowance::check_room_for(all).is_ok() {
            self.rows.reserve_exact(rows);
            self.cells.reserve_exact(cells);
            Rc::make_mut(&mut self.text).reserve_exact(bytes);
        }
    }

    /// Adds a cell to the row that the next [`Grid::end_row`] ends.
    pub fn push(&mut self, row: u32, column: usize, text: &str, form: CellForm, job: &ImportJob) -> Result<()> {
        let text = tidy(text);
        if text.is_empty() {
            return Ok(());
        }
        if column >= MAX_COLUMNS {
            return Err(job.over_limit(row, message!(table_too_many_columns, row, most = MAX_COLUMNS)));
        }
        if self.text.len() - self.start_of(self.open_row()) + text.len() > MAX_ROW_BYTES {
            return Err(too_long(row, job));
        }
        let Ok(end) = u32::try_from(self.text.len() + text.len()) else {
            return Err(job.over_limit(row, message!(table_too_much_text)));
        };
        self.cells.push(CellSpan { end, column: column as u16, form });
        Rc::make_mut(&mut self.text).push_str(&text);
        Ok(())
    }

    pub fn end_row(&mut self, number: u32, width: Option<usize>, job: &ImportJob) -> Result<()> {
        let cells = self.open_row() as u32..self.cells.len() as u32;
        if cells.is_empty() {
            return Ok(());
        }
        self.rows.push(GridRow { number, width: width.and_then(|width| NonZeroU32::new(width as u32)), cells });
        if self.rows.len().is_multiple_of(256) {
            job.budget.advance(256);
            job.budget.check()?;
            job.budget
                .check_memory(self.text.len() + self.cells.len() * (size_of::<CellSpan>() + size_of::<GridCell>()))?;
        }
        Ok(())
    }

    /// The row's cells that are not blank.
    pub fn cells(&self, row: &GridRow) -> impl Iterator<Item = GridCell<'_>> {
        self.cells_in(&self.text, row)
    }

    /// Like [`Grid::cells`], but they borrow only from the grid's [`Grid::text`].
    #[inline]
    pub fn cells_in<'t>(&self, text: &'t str, row: &GridRow) -> impl Iterator<Item = GridCell<'t>> + use<'_, 't> {
        let (number, mut start) = (row.number, self.start_of(row.cells.start as usize));
        self.cells[row.cells.start as usize..row.cells.end as usize].iter().map(move |cell| {
            let span = std::mem::replace(&mut start, cell.end as usize)..cell.end as usize;
            GridCell { text: &text[span], form: cell.form, column: cell.column, row: number }
        })
    }

    /// The columns of the row's cells.
    pub fn columns(&self, row: &GridRow) -> impl DoubleEndedIterator<Item = usize> {
        self.cells[row.cells.start as usize..row.cells.end as usize].iter().map(|cell| cell.column.into())
    }

    pub fn text(&self) -> Rc<String> {
        self.text.clone()
    }

    pub fn first_cell(&self, row: &GridRow) -> GridCell<'_> {
        self.cells(row).next().expect("a row without cells is not kept")
    }

    pub fn row(&self, number: u32) -> Option<&GridRow> {
        self.rows.binary_search_by_key(&number, |row| row.number).ok().map(|position| &self.rows[position])
    }

    /// Tells a row again by its cells, without keeping them.
    pub fn checksum(&self, row: &GridRow) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        self.cells(row).for_each(|cell| [cell.text.as_bytes(), b"\0"].into_iter().for_each(|part| sum.update(part)));
        sum.finalize()
    }

    fn open_row(&self) -> usize {
        self.rows.last().map_or(0, |row| row.cells.end as usize)
    }

    fn start_of(&self, cell: usize) -> usize {
        cell.checked_sub(1).map_or(0, |before| self.cells[before].end as usize)
    }
}

pub fn too_long(row: u32, job: &ImportJob) -> crate::model::Error {
    job.over_limit(row, message!(table_row_too_long, row, megabytes = MAX_ROW_BYTES >> 20))
}

/// Normalises invisible differences: padding, kinds of space and line end, and how accents are encoded.
#[inline]
pub fn tidy(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) { text.into() } else { tidy_any(text) }
}

fn tidy_any(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200B}' | '\u{FEFF}'));
    if text.is_ascii() && !text.contains('\r') {
        return text.into();
    }
    let spaced = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{A0}', '\u{2009}', '\u{202F}'], " ");
    ComposingNormalizerBorrowed::new_nfc().normalize(&spaced).into_owned().into()
}

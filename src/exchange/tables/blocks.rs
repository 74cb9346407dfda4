//! A large CSV or TSV in blocks that can be read side by side.
//!
//! An import weighs whole columns and the rows around each row. Here the first block settles all that, and a later row
//! that might unsettle it is an error.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::body::{self, skip};
use super::formats::{delimited, workbook};
use super::grid::{MAX_ROW_BYTES, tidy};
use super::{dates, header, numbers, rows, totals};
use crate::exchange::context::{Context, NothingKnown};
use crate::exchange::import::ImportJob;
use crate::model::{Budget, ImportOptions, Quotes, Result, Scenario, Source, message};

const BLOCK_BYTES: usize = 1 << 18;

/// Whole rows of a file.
#[derive(Default)]
pub struct Block {
    pub bytes: Vec<u8>,
    first_line: u32,
    lines: u32,
}

pub struct BlockReader<R> {
    file: R,
    /// The start of a row that the last block did not take.
    rest: Vec<u8>,
    next_line: u32,
    has_ended: bool,
}

impl<R: Read> BlockReader<R> {
    pub fn new(file: R) -> BlockReader<R> {
        BlockReader { file, rest: Vec::new(), next_line: 1, has_ended: false }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn fill(&mut self, block: &mut Block) -> io::Result<()> {
        let bytes = &mut block.bytes;
        bytes.clear();
        bytes.append(&mut self.rest);
        let end = loop {
            bytes.reserve(BLOCK_BYTES);
            self.has_ended = self.file.by_ref().take(BLOCK_BYTES as u64).read_to_end(bytes)? < BLOCK_BYTES;
            match end_of_rows(bytes) {
                _ if self.has_ended => break bytes.len(),
                Some(end) => break end,
                None if bytes.len() > MAX_ROW_BYTES => {
                    break memchr::memrchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1);
                }
                None => {}
            }
        };
        self.rest.extend(bytes.drain(end..));
        (block.first_line, block.lines) = (self.next_line, memchr::memchr_iter(b'\n', bytes).count() as u32);
        self.next_line = self.next_line.wrapping_add(block.lines);
        Ok(())
    }
}

/// The position after the last line end that is outside quotes. If a stray quote misleads this, the block ends inside a
/// cell, and reading it fails.
fn end_of_rows(bytes: &[u8]) -> Option<usize> {
    let mut is_quoted = memchr::memchr_iter(b'"', bytes).count() % 2 == 1;
    let end = memchr::memrchr2_iter(b'"', b'\n', bytes).find(|&at| {
        is_quoted ^= bytes[at] == b'"';
        bytes[at] == b'\n' && !is_quoted
    });
    end.map(|at| at + 1)
}

/// What the first block shows of a table.
pub struct TableShape<'a> {
    source: Source,
    options: &'a ImportOptions,
    separator: char,
    header: Vec<String>,
    /// The line that the rows below the header start on.
    first_row: u32,
    widths: std::ops::RangeInclusive<usize>,
    /// How many cells the fullest row has.
    fullest: usize,
    /// The position of the key among a row's cells.
    pub key: Option<usize>,
    pub columns: Vec<ColumnShape>,
}

pub struct ColumnShape {
    pub header: String,
    pub position: usize,
    /// A cell that tells most about how the others are read: one with a unit or a time of day, or else any.
    pub telling: Option<String>,
}

/// A row that is data.
pub struct BlockRow<'r> {
    pub number: u32,
    cells: &'r [Cow<'r, str>],
    /// Whether its block is ASCII without quotes, so that only the ends of a cell can need tidying.
    is_plain: bool,
}

/// How a block's rows end.
#[derive(Default)]
pub struct BlockEnd {
    has_full_row: bool,
    /// A row after the last full one that may be a footnote or a total, if nothing but such rows follow it.
    remark: Option<u32>,
}

impl BlockRow<'_> {
    /// Empty if it is blank.
    #[inline(always)]
    pub fn cell(&self, position: usize) -> Cow<'_, str> {
        let cell = self.cells.get(position).map_or("", |cell| cell);
        match cell.as_bytes() {
            [] | [b'('..=u8::MAX] | [b'('..=u8::MAX, .., b'!'..=u8::MAX] if self.is_plain => cell.into(),
            _ => tidy(delimited::content(cell)),
        }
    }

    fn filled(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.cells.len()).map(|position| self.cell(position)).filter(|cell| !cell.is_empty())
    }
}

impl BlockEnd {
    pub fn followed_by(self, next: BlockEnd) -> BlockEnd {
        if next.has_full_row { next } else { BlockEnd { remark: self.remark.or(next.remark), ..self } }
    }
}

impl<'a> TableShape<'a> {
    /// `None` if the file's format or encoding cannot be cut into blocks.
    pub fn of(
        head: &Block,
        source: Source,
        options: &'a ImportOptions,
        context: &dyn Context,
        budget: &Budget,
    ) -> Result<Option<TableShape<'a>>> {
        let job = ImportJob { context, ..job(source, options, budget) };
        let named = options.encoding.as_ref().map_or(Some(UTF_8), |label| Encoding::for_label(label.as_bytes()));
        let can_be_cut = named.is_some_and(Encoding::is_ascii_compatible)
            && Encoding::for_bom(&head.bytes).is_none_or(|(marked, _)| marked == UTF_8 && named == Some(UTF_8))
            && head.bytes.ends_with(b"\n");
        if !can_be_cut
            || !delimited::is_extension(&crate::exchange::extension(job.path))
            || workbook::is_workbook(&head.bytes)
        {
            return Ok(None);
        }
        let (grid, mut notes) = (delimited::read(&head.bytes, &job)?, Vec::new());
        let header = header::find(&grid, &job, &mut notes)?;
        let rows = rows::data(&grid, &header, &job, &mut notes)?;
        let text = grid.text();
        let body = body::read((&grid, &text), &header, &rows, &job, &mut notes)?;
        let (Some(separator), Some(first)) = (grid.separator, header.below.first()) else { return Ok(None) };
        let widths = rows.iter().filter_map(|row| row.width());
        let is_telling = |text: &&str| match numbers::read(text) {
            Some(numeral) => numeral.unit.is_some() || numeral.is_scaled && !numeral.is_identifier,
            None => dates::read(text).is_some_and(|date| date.has_time),
        };
        let is_value = |text: &&str| numbers::read(text).is_some() || dates::read(text).is_some();
        let columns = body.columns.iter().map(|column| {
            let texts = || column.cells.iter().map(|cell| cell.text);
            let telling = texts().find(is_telling).or_else(|| texts().find(is_value)).map(str::to_owned);
            ColumnShape { header: column.header.clone(), position: column.position, telling }
        });
        Ok(Some(TableShape {
            source,
            options,
            separator,
            header: header.row.into_iter().flat_map(|row| grid.cells(row)).map(|cell| cell.text.to_owned()).collect(),
            first_row: first.number,
            widths: widths.clone().min().unwrap_or(0)..=widths.max().unwrap_or(0),
            fullest: rows.iter().map(|row| row.filled()).max().unwrap_or(0),
            key: body.key.map(|key| body.columns[key].position),
            columns: columns.collect(),
        }))
    }

    /// Visits the rows of the block that are data.
    pub fn visit_rows(
        &self,
        block: &Block,
        budget: &Budget,
        mut visit: impl FnMut(&BlockRow) -> Result<()>,
    ) -> Result<BlockEnd> {
        let job = job(self.source, self.options, budget);
        let text =
            job.text(&block.bytes, None).map_err(|_| job.error(0, message!(block_not_text, row = block.first_line)))?;
        let mut lines =
            delimited::CellSplitter::within(&text, block.first_line, self.separator, *self.widths.end(), &job);
        let is_plain = text.is_ascii() && memchr::memchr(b'"', text.as_bytes()).is_none();
        let (mut cells, mut end) = (Vec::new(), BlockEnd::default());
        while let Some(number) = lines.next_row(&mut cells)? {
            let row = BlockRow { number, cells: &cells, is_plain };
            let Some(first) = Some(row.cell(0)).filter(|cell| !cell.is_empty()).or_else(|| row.filled().next()) else {
                continue;
            };
            let is_header = self.header.len() > 1
                && first == self.header[0]
                && row.filled().eq(self.header.iter().map(String::as_str));
            if number < self.first_row || is_header || self.options.skip.contains(&number) {
                continue;
            }
            let has_ditto =
                self.options.quotes == Some(Quotes::InLine) && row.filled().any(|cell| cell == delimited::DITTO);
            // Most rows start with a key such as `a17`, and need no closer look.
            let is_code =
                first.ends_with(|c: char| c.is_ascii_digit()) && !first.bytes().any(|byte| matches!(byte, b' ' | b':'));
            let is_labelled = !is_code && (first.starts_with("# ") || totals::is_label(&first));
            if !self.widths.contains(&cells.len()) || has_ditto || is_labelled {
                return Err(self.unusual(number));
            }
            if is_code || row.filled().nth((self.fullest / 3).max(1)).is_some() {
                let is_margin = !is_code && row.filled().take(2).any(|cell| totals::is_last_label(&cell));
                end = BlockEnd { has_full_row: true, remark: is_margin.then_some(number) };
            } else {
                end.remark.get_or_insert(number);
            }
            visit(&row)?;
        }
        // Lone carriage returns have thrown off the numbers that `skip` goes by.
        if !self.options.skip.is_empty()
            && lines.line.wrapping_sub(block.first_line) > block.lines + u32::from(!text.ends_with('\n'))
        {
            return Err(job.error(0, message!(block_lines_uncounted)));
        }
        Ok(end)
    }

    /// Fails if the file's last rows may be no data.
    pub fn check_end(&self, end: &BlockEnd) -> Result<()> {
        end.remark.map_or(Ok(()), |row| Err(self.unusual(row)))
    }

    fn unusual(&self, row: u32) -> crate::model::Error {
        job(self.source, self.options, &Budget::default())
            .error(row, message!(block_row_unusual, row, option = skip([row])))
    }
}

pub(super) fn job<'a>(source: Source, options: &'a ImportOptions, budget: &'a Budget) -> ImportJob<'a> {
    ImportJob::new(source, Scenario::SHARED, options, &NothingKnown, budget)
}

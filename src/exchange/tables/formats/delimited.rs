//! CSV and TSV.
//!
//! The csv crate takes an unclosed quote for one long cell, which would swallow rows silently, and does not see a
//! quote that follows padding. So cells are split here.

use std::borrow::Cow;

use super::workbook;
use crate::exchange::import::ImportJob;
use crate::exchange::results::unguarded;
use crate::exchange::tables::grid::{self, CellForm, Grid, MAX_ROW_BYTES};
use crate::exchange::tables::numbers;
use crate::model::{DecimalMark, Field, Quotes, Result, message};

/// If two separators fit equally well, the later one wins, because commas also occur inside cells.
const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];
pub const DITTO: &str = "\"";
const SAMPLE_ROWS: usize = 100;

pub fn is_extension(extension: &str) -> bool {
    ["csv", "tsv", "tab", "txt", "dat", "data"].contains(&extension)
}

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    if workbook::is_workbook(bytes) {
        return workbook::read(bytes, job);
    }
    let text = job.text(bytes, None)?;
    let mut lines = CellSplitter { rest: &text, line: 1, separator: ',', quotes: job.options.quotes, width: 0, job };
    let declared = lines.take_separator_line();
    lines.separator = job.options.separator.or(declared).unwrap_or_else(|| likeliest_separator(&lines));

    let mut grid = Grid::default();
    // A grid that grows would leave behind as much memory as it takes.
    let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    grid.reserve(rows, rows + memchr::memchr_iter(lines.separator as u8, text.as_bytes()).count(), text.len());
    grid.separator = Some(lines.separator);
    grid.usual_mark = (lines.separator == ',').then_some(DecimalMark::Point);
    grid.may_name_rows = lines.separator != ',' || text.starts_with('"');
    let (mut cells, mut above) = (Vec::new(), Vec::<Cow<str>>::new());
    while let Some(number) = lines.next_row(&mut cells)? {
        if matches!(&cells[..], [only] if only.starts_with("```")) {
            continue;
        }
        if job.options.quotes == Some(Quotes::InLine) {
            cells
                .iter_mut()
                .zip(&above)
                .filter(|(cell, _)| cell.trim() == DITTO)
                .for_each(|(cell, above)| cell.clone_from(above));
            above.clone_from(&cells);
        }
        for (column, cell) in cells.iter().enumerate() {
            grid.push(number, column, content(cell), CellForm::Text, job)?;
        }
        grid.end_row(number, Some(cells.len()), job)?;
    }
    Ok(grid)
}

/// The cell without what protects it from a spreadsheet. `="007"` is how exports keep the zeros.
#[inline]
pub fn content(cell: &str) -> &str {
    let literal = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
    literal.unwrap_or_else(|| unguarded(cell))
}

/// The separator that splits the most of the first rows into equally many cells. It must split at least half of them.
fn likeliest_separator(lines: &CellSplitter) -> char {
    let fit = |separator: char| {
        let (mut cells, mut widths, mut has_number) = (Vec::new(), Vec::new(), false);
        let mut lines = CellSplitter { separator, quotes: None, ..*lines };
        while widths.len() < SAMPLE_ROWS {
            let before = lines;
            let row = lines.next_row(&mut cells).or_else(|_| {
                lines = CellSplitter { quotes: Some(Quotes::InLine), ..before };
                lines.next_row(&mut cells)
            });
            if !matches!(row, Ok(Some(_))) {
                break;
            }
            if cells.iter().any(|cell| !cell.trim().is_empty())
                && !before.rest.starts_with("# ")
                && !before.rest.starts_with("##")
            {
                widths.push(cells.len());
                has_number = cells.iter().filter(|cell| numbers::read(cell).is_some()).count() > 1;
            }
        }
        // Spaces divide only rows of numbers, and only evenly. Otherwise they stand between words.
        if separator == ' '
            && !(has_number && widths[widths.len().min(2) - 1..].windows(2).all(|pair| pair[0] == pair[1]))
        {
            return None;
        }
        // Count from the first row that the separator splits, so that title rows do not count against it.
        let titles = widths.iter().take_while(|&&width| width == 1).count();
        let rows = widths.len() - titles;
        widths.retain(|&width| width > 1);
        widths.sort_unstable();
        let (even, width) = widths.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).max()?;
        (widths.len() * 2 >= rows && (even > 1 || titles <= 1)).then_some((widths.len(), even, width))
    };
    let fits = SEPARATORS.into_iter().filter_map(|separator| Some((fit(separator)?, separator)));
    fits.max_by_key(|&(fit, _)| fit).or_else(|| Some((fit(' ')?, ' '))).map_or(',', |(_, separator)| separator)
}

#[derive(Clone, Copy)]
pub struct CellSplitter<'a> {
    rest: &'a str,
    pub line: u32,
    separator: char,
    quotes: Option<Quotes>,
    /// How many cells the last row of several had.
    width: usize,
    job: &'a ImportJob<'a>,
}

impl<'a> CellSplitter<'a> {
    /// For a part of a file that starts at `line`, below rows of `width` cells.
    pub fn within(rest: &'a str, line: u32, separator: char, width: usize, job: &'a ImportJob<'a>) -> CellSplitter<'a> {
        CellSplitter { rest, line, separator, quotes: job.options.quotes, width, job }
    }

    /// Consumes a first line such as `sep=;`, by which Excel names the separator.
    fn take_separator_line(&mut self) -> Option<char> {
        let mut rest = self.rest.strip_prefix("sep=")?.chars();
        let separator = rest.next().filter(|_| rest.as_str().starts_with(['\r', '\n']))?;
        self.rest = rest.as_str();
        Some(separator)
    }

    /// Fills `cells`, and gives the line that they start on.
    pub fn next_row(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<u32>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (number, length) = (self.line, self.rest.len());
        cells.clear();
        loop {
            if !self.take_plain_cells(cells) {
                cells.push(self.next_cell(cells.len())?);
            }
            if length - self.rest.len() > MAX_ROW_BYTES {
                return Err(grid::too_long(number, self.job));
            }
            match self.rest.strip_prefix(self.separator) {
                Some(rest) if self.separator == ' ' && rest.trim_start_matches(' ').starts_with(['\r', '\n']) => {
                    break self.rest = rest.trim_start_matches(' ');
                }
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        self.width = if cells.len() > 1 { cells.len() } else { self.width };
        self.rest = self.rest.strip_prefix("\r\n").or(self.rest.get(1..)).unwrap_or_default();
        self.line = self.line.wrapping_add(1);
        Ok(Some(number))
    }

    /// A quick way through the cells before the next one with a quote. Says whether that led to the end of the line.
    #[inline]
    fn take_plain_cells(&mut self, cells: &mut Vec<Cow<'a, str>>) -> bool {
        let Some(separator) = u8::try_from(self.separator).ok().filter(|&it| it.is_ascii() && it != b' ') else {
            return false;
        };
        let (text, mut start) = (self.rest, 0);
        let mut end = text.len();
        'words: for from in (0..text.len().min(MAX_ROW_BYTES + 1)).step_by(8) {
            let mut marks = marks_in(&text.as_bytes()[from..], separator);
            while marks != 0 {
                let at = from + marks.trailing_zeros() as usize / 8;
                marks &= marks - 1;
                match text.as_bytes()[at] {
                    byte if byte == separator => {
                        cells.push(text[start..at].into());
                        start = at + 1;
                    }
                    b'\n' | b'\r' => {
                        end = at;
                        break 'words;
                    }
                    b'"' => {
                        self.rest = &text[start..];
                        return false;
                    }
                    _ => {}
                }
            }
        }
        cells.push(text[start..end].into());
        self.rest = &text[end..];
        true
    }

    /// Stops before the separator or line end.
    fn next_cell(&mut self, column: usize) -> Result<Cow<'a, str>> {
        let separator = self.separator;
        let ends_cell = |c: char| c == separator || c == '\n' || c == '\r';
        let is_padding = |c: char| (c == ' ' || c == '\t') && c != separator;
        self.rest = self.rest.trim_start_matches(|c| c == ' ' && c == separator);
        if let Some(inside) = self.rest.trim_start_matches(is_padding).strip_prefix('"') {
            let in_line = self.quotes == Some(Quotes::InLine);
            let reach = if in_line { &inside[..inside.find(['\n', '\r']).unwrap_or(inside.len())] } else { inside };
            let closed =
                closing_quote(reach).map(|end| (&inside[..end], inside[end + 1..].trim_start_matches(is_padding)));
            let is_cell = closed.is_some_and(|(_, after)| after.is_empty() || after.starts_with(ends_cell));
            let (row, option) = (self.line, || Field::Code("quotes in_line".to_owned()));
            let doubt = match closed {
                Some((text, after)) if is_cell && !self.swallows_rows(text, column) => {
                    self.rest = after;
                    self.line += (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u32;
                    return Ok(if text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() });
                }
                Some(_) if is_cell => {
                    let option_2 = Field::Code("quotes across_lines".to_owned());
                    Some(message!(table_quote_spans_rows, row, option = option(), option_2))
                }
                // The quotes are part of the text, as in `"Big" Joe`.
                Some((text, _)) if !text.contains(ends_cell) => None,
                _ => Some(message!(table_quote_unclosed, row, option = option())),
            };
            // Many writers of TSV know no quoting, so there a stray quote is plain text.
            let is_plain = in_line || separator == '\t' && !inside.starts_with(ends_cell);
            if let Some(doubt) = doubt.filter(|_| !is_plain) {
                return Err(self.job.error(row, doubt));
            }
        }
        let (text, rest) = self.rest.split_at(self.rest.find(ends_cell).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(text.into())
    }

    /// Whether the lines between two quotes would be whole rows of the table, so that the quotes may be stray ones.
    fn swallows_rows(&self, text: &str, column: usize) -> bool {
        if self.quotes.is_some() || self.width < 2 || !text.contains(['\n', '\r']) {
            return false;
        }
        let lines = Vec::from_iter(text.split(['\n', '\r']));
        let [first, middle @ .., last] = &lines[..] else { return false };
        let count = |line: &str| line.matches(self.separator).count();
        let is_prose =
            !first.is_empty() && !first.starts_with(self.separator) && text.contains(&format!("{} ", self.separator));
        !is_prose
            && column + count(first) + 1 == self.width
            && middle.iter().all(|line| line.is_empty() || count(line) + 1 == self.width)
            && (count(last) == column || column + 1 < self.width && count(last) < self.width)
    }
}

/// Looks at the first eight bytes at once, and sets the top bit of each that is the separator, or at most a quote, as
/// line ends are.
#[inline]
fn marks_in(bytes: &[u8], separator: u8) -> u64 {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(u8::MAX));
    let word = u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded));
    let at_most = |word: u64, most: u8| !(((word & (EACH * 0x7F)) + EACH * u64::from(0x7F - most)) | word);
    (at_most(word ^ (EACH * u64::from(separator)), 0) | at_most(word, b'"')) & (EACH * 0x80)
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + inside[from..].find('"')?;
        if !inside[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}

//! CSV and TSV.
//!
//! The csv crate takes an unclosed quote for one long cell, which would swallow rows silently, and does not see a
//! quote that follows padding. So cells are split here.

use std::borrow::Cow;

use super::grid::{self, CellForm, Grid, MAX_ROW_BYTES};
use crate::exchange::import::ImportJob;
use crate::exchange::results::unguarded;
use crate::model::{DecimalMark, Result, error, message};

/// If two separators fit equally well, the later one wins, because commas also occur inside cells.
const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];
const SAMPLE_ROWS: usize = 100;

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<Grid> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(error!(table_not_text));
    }
    let text = job.text(bytes, None)?;
    let mut lines = CellSplitter { rest: &text, line: 1, separator: ',', job };
    let declared = lines.take_separator_line();
    lines.separator = job.options.separator.or(declared).unwrap_or_else(|| likeliest_separator(&lines));

    let mut grid = Grid::default();
    grid.usual_mark = (lines.separator == ',').then_some(DecimalMark::Point);
    let mut cells = Vec::new();
    while let Some(number) = lines.next_row(&mut cells)? {
        if matches!(&cells[..], [only] if only.starts_with("```")) {
            continue;
        }
        for (column, cell) in cells.iter().enumerate() {
            // `="007"` is how exports keep a spreadsheet from dropping the zeros.
            let literal =
                cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
            grid.push(number, column, literal.unwrap_or_else(|| unguarded(cell)), CellForm::Text, job)?;
        }
        grid.end_row(number, Some(cells.len()), job)?;
    }
    Ok(grid)
}

/// The separator that splits the most of the first rows into equally many cells. It must split at least half of them.
fn likeliest_separator(lines: &CellSplitter) -> char {
    let fit = |separator: char| {
        let (mut lines, mut cells, mut widths) = (CellSplitter { separator, ..*lines }, Vec::new(), Vec::new());
        while widths.len() < SAMPLE_ROWS && matches!(lines.next_row(&mut cells), Ok(Some(_))) {
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                widths.push(cells.len());
            }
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
    fits.max_by_key(|&(fit, _)| fit).map_or(',', |(_, separator)| separator)
}

#[derive(Clone, Copy)]
struct CellSplitter<'a> {
    rest: &'a str,
    line: u32,
    separator: char,
    job: &'a ImportJob<'a>,
}

impl<'a> CellSplitter<'a> {
    /// Consumes a first line such as `sep=;`, by which Excel names the separator.
    fn take_separator_line(&mut self) -> Option<char> {
        let mut rest = self.rest.strip_prefix("sep=")?.chars();
        let separator = rest.next().filter(|_| rest.as_str().starts_with(['\r', '\n']))?;
        self.rest = rest.as_str();
        Some(separator)
    }

    /// Fills `cells`, and gives the line that they start on.
    fn next_row(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<u32>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (number, length) = (self.line, self.rest.len());
        cells.clear();
        loop {
            cells.push(self.next_cell()?);
            if length - self.rest.len() > MAX_ROW_BYTES {
                return Err(grid::too_long(number, self.job));
            }
            match self.rest.strip_prefix(self.separator) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        self.rest = self.rest.strip_prefix("\r\n").or(self.rest.get(1..)).unwrap_or_default();
        self.line += 1;
        Ok(Some(number))
    }

    /// Stops before the separator or line end.
    fn next_cell(&mut self) -> Result<Cow<'a, str>> {
        let separator = self.separator;
        let ends_cell = |c: char| c == separator || c == '\n' || c == '\r';
        let is_padding = |c: char| (c == ' ' || c == '\t') && c != separator;
        if let Some(inside) = self.rest.trim_start_matches(is_padding).strip_prefix('"') {
            let unclosed = || self.job.error(self.line, message!(table_quote_unclosed, row = self.line));
            let end = closing_quote(inside).ok_or_else(unclosed)?;
            let (text, after) = (&inside[..end], inside[end + 1..].trim_start_matches(is_padding));
            if after.is_empty() || after.starts_with(ends_cell) {
                self.rest = after;
                self.line += (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u32;
                return Ok(if text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() });
            }
            // Otherwise the quotes are part of the text, as in `"Big" Joe`.
            if text.contains(ends_cell) {
                return Err(unclosed());
            }
        }
        let (text, rest) = self.rest.split_at(self.rest.find(ends_cell).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(text.into())
    }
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

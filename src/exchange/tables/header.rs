//! Which rows name the columns, and the names that they get.

use rustc_hash::FxHashSet;

use super::grid::{self, Grid, GridCell, GridRow};
use super::{blanks, dates, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{Field, HeaderRow, Message, Result, error, message};

/// The header is looked for in so many rows from the top, comments apart.
const SEARCHED_ROWS: usize = 100;
const MOST_HEADER_ROWS: usize = 12;
/// A cell that its column repeats so often is one of its categories, and not its name.
const COMMON: usize = 8;

pub struct Header<'a> {
    /// By column; empty where a column has no name.
    pub names: Vec<String>,
    /// The row with the names, or the first of several. `None` if the file has none.
    pub row: Option<&'a GridRow>,
    /// The rows below it.
    pub below: &'a [GridRow],
}

/// The name of the feature that a column becomes: `Annual Income ($)` is `annual_income`.
pub fn column_name(header: &str) -> String {
    let header = comparable(header);
    let divides = |c: char| (c.is_ascii_punctuation() && c != '-') || numbers::is_currency(c);
    let words: Vec<&str> = header.split(divides).filter(|word| !word.trim_matches('-').is_empty()).collect();
    if words.is_empty() { header } else { words.join("_") }
}

/// In lower case, with one `_` for each gap.
pub fn comparable(header: &str) -> String {
    Vec::from_iter(grid::tidy(header).to_lowercase().split_whitespace()).join("_")
}

/// Whether `typed`, a column name in an import option, refers to this header.
pub fn is_named(header: &str, typed: &str) -> bool {
    // `ß` is `SS` in upper case, so `STRASSE` must match `Straße`.
    column_name(header).replace('ß', "ss") == column_name(typed).replace('ß', "ss")
}

pub fn find<'a>(grid: &'a Grid, job: &ImportJob, notes: &mut Vec<Message>) -> Result<Header<'a>> {
    if grid.rows.is_empty() {
        return Err(error!(file_empty));
    }
    if let Some(names) = &grid.headers {
        return Ok(Header { names: names.clone(), row: None, below: &grid.rows });
    }
    let former = job
        .options
        .former
        .header
        .and_then(|sum| grid.rows.iter().take(10 * SEARCHED_ROWS).position(|row| grid.checksum(row) == sum));
    let rows = match (job.options.header, former) {
        (Some(HeaderRow::At(number)), _) => {
            let position = grid.rows.iter().position(|row| row.number == number);
            let position = position.ok_or_else(|| job.error(number, message!(table_header_empty, row = number)))?;
            position..position + 1
        }
        (Some(HeaderRow::None), _) => 0..0,
        (None, Some(position)) => position..position + 1,
        (None, None) => likeliest(grid, job)?,
    };
    let (block, below) = (&grid.rows[rows.clone()], &grid.rows[rows.end..]);
    let (used, mut names) = names(grid, block, below);
    let Some(row) = used.first() else {
        notes.extend(job.options.header.is_none().then(|| message!(table_without_header, row = below[0].number)));
        return Ok(Header { names, row: None, below });
    };
    if let Some(title) = grid.cells(&grid.rows[0]).next().filter(|title| title.row < row.number) {
        notes.push(message!(table_title_left_out, row = row.number, title = title.text));
    }
    if let Some(other) = block.iter().rfind(|other| other.number > row.number) {
        notes.push(message!(table_header_rows, row = row.number, last = other.number, are_joined = used.len() > 1));
    }
    // R writes no cell at all above its row names.
    let is_wider = |other: &GridRow| other.width().is_some() && other.width() == row.width().map(|width| width + 1);
    let is_full = |other: &GridRow| grid.cells(other).any(|cell| Some(cell.column()) == row.width());
    if grid.may_name_rows && below.iter().all(is_wider) && below.iter().any(is_full) {
        names.insert(0, String::new());
    }
    Ok(Header { names, row: Some(row), below })
}

/// The names from one row of the header that tells all columns apart, or else from all rows together, such as
/// `Income 2023`. Also gives the rows that were used.
fn names<'a>(grid: &Grid, block: &'a [GridRow], below: &[GridRow]) -> (&'a [GridRow], Vec<String>) {
    let is_enough = |row: &&[GridRow]| {
        let names = joined(grid, row);
        let is_named =
            |cell: GridCell| cell.column() == 0 || names.get(cell.column()).is_some_and(|name| !name.is_empty());
        !has_repeats(grid, &row[0]) && below.iter().take(10).flat_map(|row| grid.cells(row)).all(is_named)
    };
    let used = block.chunks(1).find(is_enough).unwrap_or(block);
    (used, joined(grid, used))
}

fn joined(grid: &Grid, rows: &[GridRow]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for row in rows.iter().rev() {
        let cells = Vec::from_iter(grid.cells(row));
        names.resize(names.len().max(cells.last().map_or(0, |cell| cell.column() + 1)), String::new());
        // A heading that has names below it spans the named columns to its right.
        let mut heading = None;
        for (column, name) in names.iter_mut().enumerate() {
            match cells.binary_search_by_key(&column, |cell| cell.column()).map(|at| cells[at].text) {
                Ok(own) if name.is_empty() || name == own => (heading, *name) = (None, own.to_owned()),
                Ok(own) => (heading, *name) = (Some(own), format!("{own} {name}")),
                Err(_) if !name.is_empty() => {
                    name.insert_str(0, &heading.map_or_else(String::new, |it| format!("{it} ")))
                }
                Err(_) => {}
            }
        }
    }
    names
}

fn has_repeats(grid: &Grid, row: &GridRow) -> bool {
    let mut seen = FxHashSet::default();
    !grid.cells(row).all(|cell| seen.insert(cell.text))
}

/// The positions of the header's rows. If there are none, the empty range starts at the data.
fn likeliest(grid: &Grid, job: &ImportJob) -> Result<std::ops::Range<usize>> {
    let rows = &grid.rows[..];
    let usual_width = rows.iter().find(|row| !grid.first_cell(row).text.starts_with('#')).and_then(|row| row.width());
    let is_comment = |row: &GridRow| {
        let text = grid.first_cell(row).text;
        text.starts_with('#')
            && (text[1..].starts_with([' ', '#']) && row.width().is_some() || row.width() != usual_width)
    };
    let start = rows.iter().position(|row| !is_comment(row)).unwrap_or(0);
    let top = start..rows.len().min(start + SEARCHED_ROWS);
    let widest = rows[top.clone()].iter().map(GridRow::filled).max().unwrap_or(0);
    let left_edge = rows[top.clone()].iter().map(|row| grid.first_cell(row).column()).min();
    let is_title =
        |at: usize| rows[at].filled() == 1 && widest > 1 && Some(grid.first_cell(&rows[at]).column()) == left_edge;
    let is_wide = |&at: &usize| {
        let is_skipped = job.options.skip.contains(&rows[at].number);
        !is_skipped && !is_title(at) && (rows[at].filled() * 2 > widest || widest == 2)
    };
    let look = |at: usize| RowLook::of(grid, &rows[at], &rows[at + 1..top.end.max(at + 1)]);
    let follows = |at: usize| at > 0 && rows[at - 1].number + 1 == rows[at].number;
    let has_key =
        |&at: &usize| grid.cells(&rows[at]).any(|cell| is_named(cell.text, job.options.key.as_deref().unwrap_or("id")));

    let wide = Vec::from_iter(top.clone().filter(is_wide));
    let keyed = wide.iter().copied().find(has_key).filter(|at| job.options.key.is_some() || look(*at).words > 0);
    // Names after a gap, or after a shorter line, are the header. What stands before them only describes the table.
    let starts_anew = |&at: &usize| {
        let (row, earlier) = (&rows[at], &rows[wide[0]]);
        let is_fuller = row.filled() + usize::from(at <= wide[0] + 3) > earlier.filled();
        let is_whole =
            |row: &GridRow| row.filled() + usize::from(Some(grid.first_cell(row).column()) > left_edge) >= widest;
        let is_first_whole = at > wide[0] + 1 && is_whole(row) && !is_whole(earlier);
        let is_apart = !follows(at) || row.width() > rows[at - 1].width() || is_first_whole;
        is_apart && is_fuller && look(at).has_names(if row.filled() > earlier.filled() { 1 } else { 2 })
    };
    let anew = || wide.iter().copied().take(20).skip(1).find(starts_anew).filter(|&at| !repeats(grid, at, wide[0]));
    let mut first = keyed.or_else(anew).or(wide.first().copied()).unwrap_or(start);
    if keyed.is_none() {
        let (own, row) = (look(first), rows[first].number);
        let is_header = |above: usize| {
            if above < start { rows[above].filled() == widest } else { !is_title(above) && !look(above).is_data() }
        };
        match first.checked_sub(1) {
            Some(above) if own.is_data() && is_header(above) => first = above,
            _ if own.is_data() && !own.rises => return Ok(first..first),
            _ if own.values > own.words + own.years => {
                let [option, option_2] = [format!("header {row}"), "header none".to_owned()].map(Field::Code);
                return Err(job.error(row, message!(table_header_or_data, row, option, option_2)));
            }
            _ => {}
        }
    }
    let mut end = first + 1;
    while end < top.end.min(first + MOST_HEADER_ROWS) && !job.options.skip.contains(&rows[end].number) {
        let (own, cell) = (look(end), grid.first_cell(&rows[end]));
        let is_bracketed = grid.cells(&rows[end]).any(|cell| cell.text.starts_with(['(', '[']));
        let lacks_label = Some(cell.column()) > left_edge;
        // Below several rows of names, the first column may have its own, or say what each further row is.
        let has_caption =
            own.starts_with_word || is_title(end) && Some(grid.first_cell(&rows[first]).column()) > left_edge;
        let has_names = own.has_names(if lacks_label || is_bracketed { 1 } else { 2 }) || lacks_label && own.is_strange;
        if !(has_names || end > first + 1 && has_caption) || repeats(grid, end, first) {
            break;
        }
        end += 1;
    }
    // Headings above the names count if they tell more of them apart.
    let different = |first: usize| FxHashSet::from_iter(joined(grid, &rows[first..end])).len();
    while first > start && follows(first) && !is_title(first - 1) && different(first - 1) > different(first) {
        first -= 1;
    }
    Ok(first..end)
}

fn repeats(grid: &Grid, one: usize, other: usize) -> bool {
    grid.checksum(&grid.rows[one]) == grid.checksum(&grid.rows[other])
}

/// How a row's cells compare with those below them.
#[derive(Default)]
struct RowLook {
    /// Words above numbers or dates.
    words: usize,
    /// Years, dates or a count from left to right, above other things.
    years: usize,
    /// Other numbers and dates.
    values: usize,
    /// Whether it has several whole numbers that rise from left to right, as the limits of classes do.
    rises: bool,
    /// Whether most of its cells come again in their columns, or all those above categories are among them.
    recurs: bool,
    /// Whether most of its cells stand above categories, and are none of them.
    is_strange: bool,
    starts_with_word: bool,
    /// Whether its first cell has digits, as the codes below it do.
    starts_with_code: bool,
}

impl RowLook {
    fn of(grid: &Grid, row: &GridRow, below: &[GridRow]) -> RowLook {
        let sum = grid.checksum(row);
        let mut columns: Vec<Vec<GridCell>> =
            vec![Vec::new(); grid.cells(row).last().map_or(0, |cell| cell.column() + 1)];
        for cell in below.iter().filter(|other| grid.checksum(other) != sum).flat_map(|other| grid.cells(other)) {
            columns
                .get_mut(cell.column())
                .filter(|_| !blanks::is_marker(cell.text))
                .into_iter()
                .for_each(|it| it.push(cell));
        }
        let is_date = |cell: &GridCell| dates::read(cell.text).is_some();
        let is_value = |cell: &GridCell| numbers::of_cell(cell).is_some() || is_date(cell);
        let is_year =
            |cell: &GridCell| cell.text.parse().is_ok_and(|year: u16| (1700..2200).contains(&year)) || is_date(cell);
        let whole = Vec::from_iter(grid.cells(row).filter_map(|cell| cell.text.parse::<u32>().ok()));
        let is_long = whole.len() > 2 || whole.len() == 2 && whole[0] == 0 && grid.first_cell(row).column() > 0;
        let counts = is_long && whole.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        let (mut look, mut recurring, mut strangers, mut has_category) = (RowLook::default(), 0, 0, false);
        let has_digit = |cell: &GridCell| cell.text.contains(char::is_numeric);
        for cell in grid.cells(row).filter(|cell| !blanks::is_marker(cell.text)) {
            let column = &columns[cell.column()];
            let mostly =
                |test: &dyn Fn(&GridCell) -> bool| column.iter().filter(|cell| test(cell)).count() * 2 > column.len();
            let repeats = column.iter().filter(|other| other.text == cell.text).count();
            let recurs = repeats > 0;
            has_category |= repeats >= COMMON;
            recurring += usize::from(recurs);
            let different = FxHashSet::from_iter(column.iter().map(|other| other.text)).len();
            strangers += usize::from(!recurs && different * 4 <= column.len());
            if cell.column() == 0 && !is_value(&cell) {
                look.starts_with_word = mostly(&is_value);
                look.starts_with_code = has_digit(&cell) && mostly(&has_digit) && !look.starts_with_word;
            }
            match is_value(&cell) {
                false => look.words += usize::from(!recurs && mostly(&is_value)),
                true if counts || is_year(&cell) && !mostly(&is_year) && (!is_date(&cell) || mostly(&is_value)) => {
                    look.years += 1
                }
                true => look.values += 1,
            }
        }
        look.rises = whole.len() > 2 && whole.len() == look.values && whole.is_sorted_by(|a, b| a < b);
        look.recurs = recurring > 2 && recurring * 2 > row.filled() || has_category && strangers == 0;
        look.is_strange = look.values + recurring == 0 && strangers > 2 && strangers * 2 > row.filled();
        look
    }

    fn is_data(&self) -> bool {
        self.words == 0 && (self.values > self.years || self.years == 0 && self.recurs)
    }

    /// Whether at least so many cells show that it names the columns, and none that it does not.
    fn has_names(&self, least: usize) -> bool {
        self.values == 0 && !self.starts_with_code && self.words + self.years >= least
    }
}

//! The rows below the header, sorted into columns. A row that may be no data is refused, never dropped.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{self, Cell, Grid, Row};
use super::header::{Header, column_name, comparable, is_named};
use super::numbers;
use crate::exchange::import::{Job, quoted};
use crate::model::{ColumnRole, DecimalMark, Error, Result};

const TOTAL_WORDS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "totaal",
    "totale",
    "somme",
    "suma",
    "итого",
    "合计",
];

pub struct Body<'a> {
    /// The numbers of the rows that are data, in rising order.
    pub rows: Vec<u32>,
    pub columns: Vec<Column<'a>>,
    /// The position in `columns` of the one that names the rows.
    pub key: Option<usize>,
    /// The name for a row's concept that the file's name suggests.
    pub stem: String,
    pub usual_mark: Option<DecimalMark>,
}

pub struct Column<'a> {
    /// As the file spells it.
    pub header: String,
    /// That of its feature.
    pub name: String,
    /// What an option says that it holds.
    pub role: Option<ColumnRole>,
    /// Those that are neither blank nor marked as missing, from the top.
    pub cells: Vec<Cell<'a>>,
}

impl Column<'_> {
    /// The option that gives the column a role, as it would be typed.
    pub fn option(&self, role: &str) -> String {
        format!("`column {} as {role}`", self.typed())
    }

    pub fn typed(&self) -> String {
        let is_plain =
            self.name.starts_with(char::is_alphabetic) && self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_plain { self.name.clone() } else { quoted(&self.header) }
    }
}

pub fn read<'a>(grid: &'a Grid, header: &Header, job: &Job, notes: &mut Vec<String>) -> Result<Body<'a>> {
    let rows = data_rows(grid, header, job, notes);
    check_widths(&rows, header, job)?;

    let missing: FxHashSet<String> =
        job.options.missing.iter().map(|marker| grid::tidy(marker).to_lowercase()).collect();
    let mut cells: Vec<Vec<Cell>> = vec![Vec::new(); header.names.len()];
    for cell in rows.iter().flat_map(|row| grid.cells(row)) {
        if missing.is_empty() || !missing.contains(&cell.text.to_lowercase()) {
            cells.resize(cells.len().max(cell.column + 1), Vec::new());
            cells[cell.column].push(cell);
        }
    }
    let mut columns = named_columns(cells, header, job)?;
    for (typed, role) in &job.options.columns {
        let position = position_of(typed, &columns, header, job)?;
        columns[position].role = Some(*role);
    }
    let stem = column_name(&std::path::Path::new(job.path).file_stem().unwrap_or_default().to_string_lossy());
    let key = match &job.options.key {
        Some(typed) => Some(position_of(typed, &columns, header, job)?),
        None => {
            let concept = job.options.concept.map_or(stem.clone(), |concept| column_name(&concept.to_string()));
            let named = |name: &String| columns.iter().position(|column| column.name == *name && column.role.is_none());
            ["id".to_owned(), format!("{concept}_id")].iter().find_map(named)
        }
    };
    check_for_summaries(grid, &rows, &columns, job)?;
    Ok(Body { rows: rows.iter().map(|row| row.number).collect(), columns, key, stem, usual_mark: grid.usual_mark })
}

fn data_rows<'a>(grid: &Grid, header: &Header<'a>, job: &Job, notes: &mut Vec<String>) -> Vec<&'a Row> {
    let skip: FxHashSet<u32> = job.options.skip.iter().copied().collect();
    let repeats_header = |row: &Row| {
        header.row.is_some_and(|names| names.filled() > 1 && names.filled() == row.filled())
            && grid.cells(row).all(|cell| header.names.get(cell.column) == Some(&cell.text))
    };
    let (mut rows, mut repeats) = (Vec::new(), Vec::new());
    for row in header.below {
        if skip.contains(&row.number) {
            let start = grid.cells(row).next().map_or("", |cell| cell.text);
            notes.push(format!("row {} ({}) was skipped", row.number, quoted(start)));
        } else if repeats_header(row) {
            repeats.push(row.number);
        } else {
            rows.push(row);
        }
    }
    if let Some(first) = repeats.first() {
        notes.push(format!("the header stands again in row {first}; every such row ({}) was left out", repeats.len()));
    }
    rows
}

/// With a separator too many or too few, the cells after it would land in the wrong columns.
fn check_widths(rows: &[&Row], header: &Header, job: &Job) -> Result<()> {
    let Some((header_row, header_width)) = header.row.and_then(|row| Some((row.number, row.width?))) else {
        return Ok(());
    };
    // Some exports end every row but the header with a separator.
    let padded = rows.len() > 1 && rows.iter().all(|row| row.width == Some(header_width + 1));
    let allowed = header.names.len()..=header_width + usize::from(padded);
    let Some((number, width)) =
        rows.iter().filter_map(|row| Some((row.number, row.width?))).find(|row| !allowed.contains(&row.1))
    else {
        return Ok(());
    };
    let remedy = if width > header_width {
        "put quotes around a cell that holds the separator"
    } else {
        "give blank cells their separators too"
    };
    let other_header = if number == rows[0].number {
        format!("; if it names the columns, add `header {number}`")
    } else {
        String::new()
    };
    let message = format!(
        "row {number} has {width} cell{}, but the header in row {header_row} has {header_width}; {remedy}, or add \
         `skip {number}` if the row is no data{other_header}",
        if width == 1 { "" } else { "s" }
    );
    Err(job.error(number, message))
}

fn named_columns<'a>(cells: Vec<Vec<Cell<'a>>>, header: &Header, job: &Job) -> Result<Vec<Column<'a>>> {
    let header_row = header.row.map_or(0, |row| row.number);
    let mut columns = Vec::new();
    for (position, cells) in cells.into_iter().enumerate() {
        let name = match (header.names.get(position).filter(|name| !name.is_empty()), cells.first()) {
            (Some(name), _) => (*name).to_owned(),
            (None, None) => continue,
            // Statistics programs leave the column of row names unnamed.
            (None, Some(_)) if position == 0 || job.options.header.is_some() || header.row.is_none() => {
                format!("column_{}", position + 1)
            }
            (None, Some(cell)) => {
                let message = format!(
                    "column {0} has a value in row {1} ({2}) but no name in row {header_row}; name it, or say which row \
                     has the names: `header {3}`, or `header {header_row}` to call this one column_{0}",
                    position + 1,
                    cell.row,
                    quoted(cell.text),
                    header.below[0].number
                );
                return Err(job.error(cell.row, message));
            }
        };
        columns.push(Column { name: column_name(&name), header: name, role: None, cells });
    }
    // Where only punctuation tells two headers apart, as in `Rate` and `Rate %`, it is kept.
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    columns.iter().for_each(|column| *uses.entry(column.name.clone()).or_default() += 1);
    let mut taken = FxHashSet::default();
    for column in &mut columns {
        if uses[&column.name] > 1 {
            column.name = comparable(&column.header);
        }
        if !taken.insert(column.name.clone()) {
            return Err(job.error(header_row, format!("two columns are named {}; rename one", quoted(&column.header))));
        }
    }
    Ok(columns)
}

fn position_of(typed: &str, columns: &[Column], header: &Header, job: &Job) -> Result<usize> {
    let exact = columns.iter().position(|column| column.name == comparable(typed));
    exact.or_else(|| columns.iter().position(|column| is_named(&column.header, typed))).ok_or_else(|| {
        let mut names: Vec<String> = columns.iter().take(30).map(|column| quoted(&column.header)).collect();
        names.extend((columns.len() > names.len()).then(|| "…".to_owned()));
        let message = format!("there is no column {}; the columns are {}", quoted(typed), names.join(", "));
        header
            .row
            .map_or(Error::new(&message), |row| job.error(row.number, format!("{message}, by row {}", row.number)))
    })
}

/// Totals and footnotes would pass for objects. Giving the column a role says that they are.
fn check_for_summaries(grid: &Grid, rows: &[&Row], columns: &[Column], job: &Job) -> Result<()> {
    let by_position: FxHashMap<usize, &Column> =
        columns.iter().filter_map(|column| Some((column.cells.first()?.column, column))).collect();
    let Some((&left_edge, &leftmost)) = by_position.iter().min_by_key(|(position, _)| **position) else {
        return Ok(());
    };
    for (index, row) in rows.iter().enumerate().filter(|_| columns.len() > 1 && rows.len() > 1) {
        let Some(first) = grid.cells(row).next() else { continue };
        let is_last = index + 1 == rows.len();
        let rest_are_numbers =
            || row.filled() > 1 && grid.cells(row).skip(1).all(|cell| numbers::read(cell.text).is_some());
        let (what, column) = match by_position.get(&first.column) {
            Some(&column) if is_total_label(first.text, is_last, column) && rest_are_numbers() => {
                ("a totals row", column)
            }
            Some(&column) if is_last && row.filled() == 1 && is_footnote(first.text, column) => ("a note", column),
            _ if is_last && first.column > left_edge && adds_up(grid, row, &by_position) => ("a totals row", leftmost),
            _ => continue,
        };
        if column.role.is_none() {
            let message = format!(
                "row {0} ({1}) looks like {what}; add `skip {0}` to leave it out, or {2} if it is data",
                row.number,
                quoted(first.text),
                column.option("name")
            );
            return Err(job.error(row.number, message));
        }
    }
    Ok(())
}

fn is_total_label(text: &str, is_last: bool, column: &Column) -> bool {
    let label = text.trim_end_matches([':', '.']).to_lowercase();
    // These are also ordinary names and categories, so they count only in the last row, and if they stand nowhere else.
    let is_lone = || is_last && column.cells.iter().filter(|cell| cell.text == text).count() == 1;
    let first_word = label.split(' ').next().unwrap_or_default();
    TOTAL_WORDS.contains(&label.as_str())
        || ((TOTAL_WORDS.contains(&first_word) || ["average", "mean"].contains(&first_word)) && is_lone())
}

/// A sentence, in a column whose other cells are not like it.
fn is_footnote(text: &str, column: &Column) -> bool {
    let others = &column.cells[..column.cells.len() - 1];
    let alone_has = |mark: &str| text.contains(mark) && !others.iter().any(|cell| cell.text.contains(mark));
    alone_has(": ") || (text.split(' ').count() > 2 && alone_has(" "))
}

/// Whether each cell of the last row is the sum of those above it.
fn adds_up(grid: &Grid, row: &Row, columns: &FxHashMap<usize, &Column>) -> bool {
    let is_sum = |column: &Column, mark: DecimalMark| {
        let values: Option<Vec<_>> = column.cells.iter().map(|cell| numbers::of_cell(cell)?.value(mark)).collect();
        let Some([above @ .., last]) = values.as_deref() else { return false };
        above.len() > 1
            && !last.is_zero()
            && above.iter().try_fold(*last, |rest, value| rest.checked_sub(*value)).is_some_and(|rest| rest.is_zero())
    };
    grid.cells(row).all(|cell| {
        columns
            .get(&cell.column)
            .is_some_and(|column| is_sum(column, DecimalMark::Point) || is_sum(column, DecimalMark::Comma))
    })
}

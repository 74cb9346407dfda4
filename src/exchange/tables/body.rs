//! The rows below the header, sorted into columns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{self, Grid, GridCell, GridRow};
use super::header::{Header, column_name, comparable, is_named};
use crate::exchange::Naming;
use crate::exchange::import::{ImportJob, quoted};
use crate::model::{ColumnRole, DecimalMark, Field, Message, Result, Value, message};

pub struct TableBody<'a> {
    /// The numbers of the rows that are data, in rising order.
    pub rows: Vec<u32>,
    pub columns: Vec<TableColumn<'a>>,
    /// The position in `columns` of the one that names the rows.
    pub key: Option<usize>,
    /// The concept of the rows' objects; [`Value::OBJECT`] in a worksheet.
    pub concept: Value,
    /// What the cells that name things are resolved as.
    pub naming: Naming,
    /// See [`Grid::has_numbers`].
    pub has_numbers: bool,
    pub usual_mark: Option<DecimalMark>,
}

pub struct TableColumn<'a> {
    /// As the file spells it.
    pub header: String,
    /// The name of the feature that the column becomes.
    pub name: String,
    /// The role that an import option gives the column, if any.
    pub role: Option<ColumnRole>,
    /// The cells that are neither blank nor marked as missing, from the top.
    pub cells: Vec<GridCell<'a>>,
}

impl TableColumn<'_> {
    /// The option that gives the column a role, as it would be typed.
    pub fn option(&self, role: &str) -> Field {
        Field::Code(format!("column {} as {role}", self.typed()))
    }

    /// Says which of its cells is at fault.
    pub fn cite(&self, cell: &GridCell) -> Message {
        message!(table_cell, text = cell.text, row = cell.row, column = &self.header)
    }

    pub fn typed(&self) -> String {
        let is_plain =
            self.name.starts_with(char::is_alphabetic) && self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_plain { self.name.clone() } else { quoted(&self.header) }
    }
}

/// The option that leaves a row out.
pub fn skip(row: u32) -> Field {
    Field::Code(format!("skip {row}"))
}

/// The option that reads a cell's text as blank.
pub fn missing(text: &str) -> Field {
    Field::Code(format!("missing {}", quoted(text)))
}

pub fn read<'a>(grid: &'a Grid, header: &Header, job: &ImportJob, notes: &mut Vec<Message>) -> Result<TableBody<'a>> {
    let rows = data_rows(grid, header, job, notes);
    check_widths(&rows, header, job)?;

    let missing: FxHashSet<String> =
        job.options.missing.iter().map(|marker| grid::tidy(marker).to_lowercase()).collect();
    let mut cells: Vec<Vec<GridCell>> = vec![Vec::new(); header.names.len()];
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
    let concept = job.options.concept.map_or_else(|| job.context.resolve(&stem, Naming::Thing), Ok)?;
    let key = match &job.options.key {
        Some(typed) => Some(position_of(typed, &columns, header, job)?),
        None => {
            let named =
                |key: String| columns.iter().position(|column| is_named(&column.header, &key) && column.role.is_none());
            job.context.keys_of(concept).into_iter().chain(["id".to_owned(), format!("{concept}_id")]).find_map(named)
        }
    };
    let (rows, Grid { usual_mark, has_numbers, .. }) = (rows.iter().map(|row| row.number).collect(), grid);
    Ok(TableBody {
        rows,
        columns,
        key,
        concept,
        naming: Naming::Thing,
        has_numbers: *has_numbers,
        usual_mark: *usual_mark,
    })
}

fn data_rows<'a>(grid: &Grid, header: &Header<'a>, job: &ImportJob, notes: &mut Vec<Message>) -> Vec<&'a GridRow> {
    let skip: FxHashSet<u32> = job.options.skip.iter().copied().collect();
    let repeats_header = |row: &GridRow| {
        header.row.is_some_and(|names| names.filled() > 1 && names.filled() == row.filled())
            && grid.cells(row).all(|cell| header.names.get(cell.column) == Some(&cell.text))
    };
    let (mut rows, mut repeats) = (Vec::new(), Vec::new());
    for row in header.below {
        if skip.contains(&row.number) {
            let start = grid.cells(row).next().map_or("", |cell| cell.text);
            notes.push(message!(table_row_skipped, row = row.number, text = start));
        } else if repeats_header(row) {
            repeats.push(row.number);
        } else {
            rows.push(row);
        }
    }
    if let Some(first) = repeats.first() {
        notes.push(message!(table_header_repeated, row = *first, count = repeats.len()));
    }
    rows
}

/// Refuses a row with a separator too many or too few, whose later cells would land in the wrong columns.
fn check_widths(rows: &[&GridRow], header: &Header, job: &ImportJob) -> Result<()> {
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
    let option = skip(number);
    let option_2 = (number == rows[0].number).then(|| Field::Code(format!("header {number}")));
    Err(job.error(
        number,
        match width > header_width {
            true => message!(table_row_too_wide, row = number, width, header_row, header_width, option, option_2),
            false => message!(table_row_too_narrow, row = number, width, header_row, header_width, option, option_2),
        },
    ))
}

fn named_columns<'a>(cells: Vec<Vec<GridCell<'a>>>, header: &Header, job: &ImportJob) -> Result<Vec<TableColumn<'a>>> {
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
                return Err(job.error(
                    cell.row,
                    message!(
                        table_column_unnamed,
                        position = position + 1,
                        row = cell.row,
                        text = cell.text,
                        header_row,
                        option = Field::Code(format!("header {}", header.below[0].number)),
                        option_2 = Field::Code(format!("header {header_row}"))
                    ),
                ));
            }
        };
        columns.push(TableColumn { name: column_name(&name), header: name, role: None, cells });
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
            return Err(job.error(header_row, message!(table_column_twice, column = &column.header)));
        }
    }
    Ok(columns)
}

fn position_of(typed: &str, columns: &[TableColumn], header: &Header, job: &ImportJob) -> Result<usize> {
    let exact = columns.iter().position(|column| column.name == comparable(typed));
    exact.or_else(|| columns.iter().position(|column| is_named(&column.header, typed))).ok_or_else(|| {
        let (columns, row) =
            (Field::list(columns.iter().map(|column| &column.header)), header.row.map(|row| row.number));
        job.error(row.unwrap_or(0), message!(table_column_unknown, column = typed, columns, row))
    })
}

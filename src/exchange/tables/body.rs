//! The rows below the header, sorted into columns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{self, Grid, GridCell, GridRow};
use super::header::{Header, column_name, comparable, is_named};
use super::{dates, is_numeric_key};
use crate::exchange::Naming;
use crate::exchange::import::ImportJob;
use crate::model::{ColumnRole, DecimalMark, Field, Message, Result, Value, message};
use crate::syntax::quote;

const MOST_SKIPPED: usize = 100;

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
    /// Among the cells of a row.
    pub position: usize,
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
        let is_plain = self.name != "column"
            && self.name.starts_with(char::is_alphabetic)
            && self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_plain { self.name.clone() } else { quote(&self.name, '"') }
    }
}

impl TableBody<'_> {
    /// `rows` are in rising order.
    pub fn leave_out(&mut self, rows: &[u32]) {
        if !rows.is_empty() {
            self.rows.retain(|row| rows.binary_search(row).is_err());
            self.columns
                .iter_mut()
                .for_each(|column| column.cells.retain(|cell| rows.binary_search(&cell.row).is_err()));
        }
    }
}

/// The headers that show a column to be the key.
pub fn id_headers(concept: impl std::fmt::Display) -> [String; 2] {
    ["id".to_owned(), format!("{concept}_id")]
}

/// The option that leaves rows out. `None` if they are too many to list.
pub fn skip(rows: impl IntoIterator<Item = u32>) -> Option<Field> {
    let rows = Vec::from_iter(rows.into_iter().take(MOST_SKIPPED + 1).map(|row| row.to_string()));
    (rows.len() <= MOST_SKIPPED).then(|| Field::Code(format!("skip {}", rows.join(", "))))
}

/// The option that reads cells with these texts as blank.
pub fn missing<'t>(texts: impl IntoIterator<Item = &'t str>) -> Field {
    Field::Code(format!("missing {}", Vec::from_iter(texts.into_iter().map(|text| quote(text, '"'))).join(", ")))
}

/// `text` is the grid's.
pub fn read<'a>(
    (grid, text): (&Grid, &'a str),
    header: &Header,
    rows: &[&GridRow],
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<TableBody<'a>> {
    let missing: FxHashSet<String> =
        job.options.missing.iter().map(|marker| grid::tidy(marker).to_lowercase()).collect();
    // Counted first, as columns that grow would take up to twice the room.
    let mut counts = vec![0; header.names.len()];
    for column in rows.iter().flat_map(|row| grid.columns(row)) {
        if column >= counts.len() {
            counts.resize(column + 1, 0);
        }
        counts[column] += 1;
    }
    let mut cells = Vec::from_iter(counts.into_iter().map(Vec::with_capacity));
    for cell in rows.iter().flat_map(|row| grid.cells_in(text, row)) {
        if missing.is_empty() || !missing.contains(&cell.text.to_lowercase()) {
            cells[cell.column()].push(cell);
        }
    }
    let mut columns = named_columns(cells, header, notes);
    for (typed, role) in &job.options.former.columns {
        match position_of(typed, &columns, header, job) {
            Ok(position) => columns[position].role = Some(*role),
            Err(_) => notes.push(message!(table_option_without_column, column = typed)),
        }
    }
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
            let different = |&at: &usize| FxHashSet::from_iter(columns[at].cells.iter().map(|cell| cell.text)).len();
            // A few repeats in a key are mistakes. With many, as in a row for each visit, the column is no key.
            let by_name = id_headers(concept).into_iter().filter_map(named);
            let mut by_name = by_name
                .filter(|at| different(at) * 4 > rows.len() * if rows.len() < 10 { 0 } else { 3 } || rows.is_empty());
            // R and pandas leave the column of row names unnamed.
            let has_row_names = header.names.first().is_some_and(String::is_empty) && !job.options.former.has_no_key;
            let is_measure = |cell: &GridCell| {
                dates::read(cell.text).is_some() || cell.text.contains('.') && is_numeric_key(cell.text)
            };
            let can_name = |at: &usize| different(at) == rows.len() && !columns[*at].cells.iter().any(is_measure);
            let row_names = || named("column_1".to_owned()).filter(|at| has_row_names && can_name(at));
            job.context.keys_of(concept).into_iter().find_map(named).or_else(|| by_name.next()).or_else(row_names)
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

fn named_columns<'a>(cells: Vec<Vec<GridCell<'a>>>, header: &Header, notes: &mut Vec<Message>) -> Vec<TableColumn<'a>> {
    let mut columns = Vec::new();
    for (position, cells) in cells.into_iter().enumerate() {
        let name = match header.names.get(position).filter(|name| !name.is_empty()) {
            Some(name) => name.clone(),
            None if cells.is_empty() => continue,
            None => format!("column_{}", position + 1),
        };
        columns.push(TableColumn { name: column_name(&name), header: name, position, role: None, cells });
    }
    // Where only punctuation tells two headers apart, as in `Rate` and `Rate %`, it is kept.
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    columns.iter().for_each(|column| *uses.entry(column.name.clone()).or_default() += 1);
    let (mut taken, mut numbered) = (FxHashSet::default(), Vec::new());
    for column in &mut columns {
        if uses[&column.name] > 1 {
            column.name = comparable(&column.header);
        }
        if !taken.insert(column.name.clone()) {
            let is_free = |nth: &usize| {
                let name = format!("{}_{nth}", column.name);
                !uses.contains_key(&name) && taken.insert(name)
            };
            let nth = (2..).find(is_free).unwrap_or_default();
            (column.name, column.header) = (format!("{}_{nth}", column.name), format!("{}_{nth}", column.header));
            numbered.push(column.header.clone());
        }
    }
    notes.extend((!numbered.is_empty()).then(|| message!(table_columns_numbered, columns = numbered)));
    columns
}

fn position_of(typed: &str, columns: &[TableColumn], header: &Header, job: &ImportJob) -> Result<usize> {
    let exact = columns.iter().position(|column| column.name == comparable(typed));
    exact.or_else(|| columns.iter().position(|column| is_named(&column.header, typed))).ok_or_else(|| {
        let (columns, row) =
            (Field::list(columns.iter().map(|column| &column.header)), header.row.map(|row| row.number));
        job.error(row.unwrap_or(0), message!(table_column_unknown, column = typed, columns, row))
    })
}

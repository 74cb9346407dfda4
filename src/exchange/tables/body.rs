//! The rows below the header, sorted into columns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{self, Grid, GridCell, GridRow};
use super::header::{Header, column_name, comparable, is_named};
use crate::exchange::Naming;
use crate::exchange::import::{ImportJob, quoted};
use crate::model::{ColumnRole, DecimalMark, Error, Result, Value};

pub struct TableBody<'a> {
    /// The numbers of the rows that are data, in rising order.
    pub rows: Vec<u32>,
    pub columns: Vec<TableColumn<'a>>,
    /// The position in `columns` of the one that names the rows.
    pub key: Option<usize>,
    /// What each row is; [`Value::OBJECT`] in a worksheet.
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
    /// What an option says that it holds.
    pub role: Option<ColumnRole>,
    /// Those that are neither blank nor marked as missing, from the top.
    pub cells: Vec<GridCell<'a>>,
}

impl TableColumn<'_> {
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

pub fn read<'a>(grid: &'a Grid, header: &Header, job: &ImportJob, notes: &mut Vec<String>) -> Result<TableBody<'a>> {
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

fn data_rows<'a>(grid: &Grid, header: &Header<'a>, job: &ImportJob, notes: &mut Vec<String>) -> Vec<&'a GridRow> {
    let skip: FxHashSet<u32> = job.options.skip.iter().copied().collect();
    let repeats_header = |row: &GridRow| {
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
            return Err(job.error(header_row, format!("two columns are named {}; rename one", quoted(&column.header))));
        }
    }
    Ok(columns)
}

fn position_of(typed: &str, columns: &[TableColumn], header: &Header, job: &ImportJob) -> Result<usize> {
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

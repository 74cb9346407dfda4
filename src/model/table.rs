//! Results as rows and columns, ready for any display or file format.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{Datum, Instant, Value};

/// The rows of a reply. Every row has one cell for each column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The headers.
    pub columns: Vec<String>,
    /// The rows, from top to bottom.
    pub rows: Vec<Vec<Cell>>,
}

/// One value in a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// An exact number.
    Number(Decimal),
    /// A computed measure, such as a plausibility, that may be too small for a [`Decimal`].
    Float(f64),
    /// A day.
    Date(Date),
    /// A day with a time.
    Instant(Instant),
    /// A name or text, without quotes; or a task, step or condition as it would be typed.
    Text(String),
    /// Several values.
    List(Vec<Cell>),
    /// Names with their values, such as the example of a `review`.
    Record(Vec<(String, Cell)>),
}

/// One row of a table, read by its headers.
#[derive(Clone, Copy, Debug)]
pub struct Row<'t> {
    columns: &'t [String],
    cells: &'t [Cell],
}

impl Table {
    /// A table with these headers and no rows.
    pub fn new(columns: &[&str]) -> Table {
        Table { columns: columns.iter().map(|&column| column.to_owned()).collect(), rows: Vec::new() }
    }

    /// Adds a row at the bottom.
    pub fn push(&mut self, row: impl Into<Vec<Cell>>) {
        let row = row.into();
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    /// `cells` is one of the table's rows.
    pub fn row<'t>(&'t self, cells: &'t [Cell]) -> Row<'t> {
        Row { columns: &self.columns, cells }
    }

    /// The cells under a header, from top to bottom; none if there is no such header.
    pub fn column(&self, name: &str) -> impl Iterator<Item = &Cell> {
        let position = self.columns.iter().position(|column| column == name);
        self.rows.iter().filter_map(move |row| row.get(position?))
    }
}

impl<'t> Row<'t> {
    /// Null if there is no such header.
    pub fn cell(self, header: &str) -> &'t Cell {
        self.columns.iter().position(|column| column == header).map_or(&Cell::Null, |position| &self.cells[position])
    }

    /// The cell as it displays: empty for null.
    pub fn text(self, header: &str) -> String {
        self.cell(header).to_string()
    }

    /// The cell as a whole number; 0 if it is none.
    pub fn count(self, header: &str) -> usize {
        match self.cell(header) {
            Cell::Number(number) => usize::try_from(*number).unwrap_or(0),
            _ => 0,
        }
    }

    /// The items of a list as they display. Null has none, and any other cell is its only item.
    pub fn texts(self, header: &str) -> Vec<String> {
        match self.cell(header) {
            Cell::Null => Vec::new(),
            Cell::List(items) => items.iter().map(Cell::to_string).collect(),
            only => vec![only.to_string()],
        }
    }
}

impl Cell {
    /// A [`Cell::Text`].
    pub fn text(text: impl ToString) -> Cell {
        Cell::Text(text.to_string())
    }

    /// A [`Cell::List`].
    pub fn list<T: Into<Cell>>(items: impl IntoIterator<Item = T>) -> Cell {
        Cell::List(items.into_iter().map(Into::into).collect())
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Cell::Null => Ok(()),
            Cell::Bool(truth) => truth.fmt(out),
            Cell::Number(number) => number.fmt(out),
            Cell::Float(number) if *number != 0.0 && number.abs() < 1e-5 => write!(out, "{number:e}"),
            Cell::Float(number) => number.fmt(out),
            Cell::Date(date) => date.fmt(out),
            Cell::Instant(instant) => instant.fmt(out),
            Cell::Text(text) => text.fmt(out),
            Cell::List(items) => out.write_str(&items.iter().map(Cell::to_string).collect::<Vec<_>>().join(", ")),
            Cell::Record(entries) => {
                let entry = |(name, cell): &(String, Cell)| {
                    if *cell == Cell::Null { format!("no {name}") } else { format!("{name} = {cell}") }
                };
                out.write_str(&Vec::from_iter(entries.iter().map(entry)).join(", "))
            }
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Cell {
        Cell::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Cell {
        Cell::text(text)
    }
}

/// An IRI is written in full.
impl From<Value> for Cell {
    fn from(value: Value) -> Cell {
        match value.datum() {
            Datum::Number(number) => Cell::Number(number),
            Datum::Date(date) => Cell::Date(date),
            Datum::Instant(instant) => Cell::Instant(instant),
            Datum::Unknown => Cell::Null,
            _ => Cell::text(value),
        }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Cell {
        Cell::Number(count.into())
    }
}

impl From<bool> for Cell {
    fn from(truth: bool) -> Cell {
        Cell::Bool(truth)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(cell: Option<T>) -> Cell {
        cell.map_or(Cell::Null, Into::into)
    }
}

//! A table that a program holds in memory. It is imported as JSON lines, so that it is read as any table is.

use std::io::Write;

use rust_decimal::Decimal;
use rustc_hash::FxHashMap;

use crate::exchange::tables::grid::tidy;
use crate::exchange::tables::header::comparable;
use crate::exchange::{cell_json, decimal};
use crate::model::{Cell, Kind, Result, Value, error};

/// The extension of such lines. Every one of them is data, and none a total or a footnote.
pub const FRAME_EXTENSION: &str = "frame";

/// A float of this size or more has no exact form.
const TOO_LARGE: f64 = 1e28;

/// A table in columns, such as a data frame.
#[derive(Clone, Debug)]
pub struct Frame {
    rows: usize,
    columns: Vec<FrameColumn>,
}

#[derive(Clone, Debug)]
pub struct FrameColumn {
    pub header: String,
    cells: ColumnCells,
}

#[derive(Clone, Debug)]
enum ColumnCells {
    /// With the number that a float stands for. It never falls as the float rises.
    Floats(Vec<f64>, fn(f64) -> Option<Decimal>),
    Coded(Vec<Cell>, Vec<i32>),
}

impl Frame {
    /// A frame without columns.
    pub fn new(rows: usize) -> Frame {
        Frame { rows, columns: Vec::new() }
    }

    /// Adds a column of numbers, in which NaN is a blank. They are read as by [`Cell::of_float`].
    pub fn add_floats(&mut self, header: &str, numbers: Vec<f64>) -> Result<()> {
        self.add(header, ColumnCells::Floats(numbers, rounded))
    }

    /// The same for single precision. Each is the shortest decimal that stands for it, so 0.1 stays 0.1.
    pub fn add_short_floats(&mut self, header: &str, numbers: &[f32]) -> Result<()> {
        let shortest = |number: f64| decimal::exact(&format!("{:e}", number as f32)).or_else(|| rounded(number));
        self.add(header, ColumnCells::Floats(numbers.iter().copied().map(f64::from).collect(), shortest))
    }

    /// Adds a column of any kind. Each row has the position of its value in `values`, or -1 for a blank.
    pub fn add_coded(&mut self, header: &str, values: Vec<Cell>, codes: Vec<i32>) -> Result<()> {
        self.add(header, ColumnCells::Coded(values, codes))
    }

    fn add(&mut self, header: &str, cells: ColumnCells) -> Result<()> {
        let (length, misfit) = match &cells {
            ColumnCells::Floats(numbers, _) => (numbers.len(), numbers.iter().position(|it| it.abs() >= TOO_LARGE)),
            ColumnCells::Coded(values, codes) => {
                (codes.len(), codes.iter().position(|&code| !(-1..values.len() as i64).contains(&code.into())))
            }
        };
        let name = comparable(header);
        if name.is_empty() || self.columns.iter().any(|other| comparable(&other.header) == name) {
            return Err(error!(frame_header_unfit, header));
        }
        if length != self.rows {
            return Err(error!(frame_column_misshapen, header, length, rows = self.rows));
        }
        if let Some(position) = misfit {
            return Err(error!(frame_cell_unfit, header, position));
        }
        self.columns.push(FrameColumn { header: tidy(header).into_owned(), cells });
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> &[FrameColumn] {
        &self.columns
    }
}

impl Cell {
    /// The float to 15 digits, as a spreadsheet shows it, so that `0.1 + 0.2` is 0.3. NaN is [`Cell::Null`]. `None` if it
    /// is too large to hold.
    pub fn of_float(number: f64) -> Option<Cell> {
        if number.is_nan() { Some(Cell::Null) } else { rounded(number).map(Cell::Number) }
    }
}

fn rounded(number: f64) -> Option<Decimal> {
    decimal::exact(&format!("{number:.14e}")).or_else(|| decimal::exact(&format!("{number:.28}")))
}

/// Some of the rows of some columns. With `key`, a further column of that header names each row by its position.
pub fn frame_lines(columns: &[&FrameColumn], rows: impl IntoIterator<Item = usize>, key: Option<&str>) -> Vec<u8> {
    let headers = Vec::from_iter(columns.iter().map(|column| cell_json(&Cell::text(&column.header)).to_string()));
    let mut lines = Vec::new();
    for (nth, row) in rows.into_iter().enumerate() {
        let name = key.map(|key| format!("\"{key}\":\"row {nth} of the frame\""));
        let cells =
            headers.iter().zip(columns).map(|(header, column)| format!("{header}:{}", cell_json(&column.cell(row))));
        let _ = writeln!(lines, "{{{}}}", Vec::from_iter(name.into_iter().chain(cells)).join(","));
    }
    lines
}

impl FrameColumn {
    /// The kind that the program has given its values. `None` for instants, and if it has none.
    pub fn kind(&self) -> Option<Kind> {
        let values = match &self.cells {
            ColumnCells::Floats(numbers, _) => return numbers.iter().any(|it| !it.is_nan()).then_some(Kind::Number),
            ColumnCells::Coded(values, _) => values.iter().filter(|&value| *value != Cell::Null),
        };
        let kind = |value: &Cell| match value {
            Cell::Number(_) => Kind::Number,
            Cell::Date(_) | Cell::Instant(_) => Kind::Date,
            _ => Kind::Name,
        };
        let kind = values.clone().map(kind).reduce(|one, other| if one == other { one } else { Kind::Name });
        kind.filter(|&kind| kind != Kind::Date || values.clone().all(|value| matches!(value, Cell::Date(_))))
    }

    /// A class for each row, and how many there may be. Rows of one class have equal cells. If there are `limits`, sorted
    /// and of one kind, they may also have values of that kind which compare alike with each limit.
    pub fn classes(&self, limits: Option<&[Value]>) -> (Vec<u32>, usize) {
        let ranges = 2 * limits.map_or(0, <[Value]>::len) + 1;
        match (&self.cells, limits) {
            (ColumnCells::Floats(numbers, read), Some(limits)) if limits.iter().all(|it| it.kind() == Kind::Number) => {
                let limits = limits.iter().filter_map(|limit| limit.as_number());
                let edges =
                    |limit| [least_float(|it| read(it) >= Some(limit)), least_float(|it| read(it) > Some(limit))];
                let edges = Vec::from_iter(limits.flat_map(edges));
                let class = |&it: &f64| if it.is_nan() { ranges } else { edges.partition_point(|&edge| edge <= it) };
                (numbers.iter().map(|number| class(number) as u32).collect(), ranges + 1)
            }
            (ColumnCells::Floats(numbers, _), _) => {
                let (classes, firsts) = numbered(numbers.iter().map(|number| number.to_bits()));
                (classes, firsts.len())
            }
            (ColumnCells::Coded(values, codes), _) => {
                let range = |cell: &Cell| {
                    let found = match (cell, limits?) {
                        (Cell::Number(number), limits) if limits.iter().all(|it| it.kind() == Kind::Number) => {
                            limits.binary_search_by_key(&Some(*number), |limit| limit.as_number())
                        }
                        (Cell::Date(date), limits) if limits.iter().all(|it| it.kind() == Kind::Date) => {
                            limits.binary_search_by_key(&Some(*date), |limit| limit.as_date())
                        }
                        _ => return None,
                    };
                    Some(found.map_or_else(|below| 2 * below, |below| 2 * below + 1))
                };
                let own = values.iter().zip(ranges + 1..).map(|(cell, own)| range(cell).unwrap_or(own));
                let by_code = Vec::from_iter([ranges].into_iter().chain(own));
                (codes.iter().map(|&code| by_code[(code + 1) as usize] as u32).collect(), ranges + 1 + values.len())
            }
        }
    }

    /// `None` unless it is a number or a date.
    pub fn ordered_value(&self, row: usize) -> Option<Value> {
        match self.cell(row) {
            Cell::Number(number) => Some(Value::number(number)),
            Cell::Date(date) => Some(Value::date(date)),
            _ => None,
        }
    }

    /// A row past the end is blank.
    fn cell(&self, row: usize) -> Cell {
        let cell = match &self.cells {
            ColumnCells::Floats(numbers, read) => numbers.get(row).copied().and_then(read).map(Cell::Number),
            ColumnCells::Coded(values, codes) => {
                codes.get(row).and_then(|&code| values.get(usize::try_from(code).ok()?)).cloned()
            }
        };
        cell.unwrap_or(Cell::Null)
    }
}

/// Numbers the different keys from 0. Gives the number of each key, and the position at which each number first occurs.
pub fn numbered(keys: impl Iterator<Item = u64>) -> (Vec<u32>, Vec<usize>) {
    let (mut known, mut firsts) = (FxHashMap::default(), Vec::new());
    let number = |(position, key)| {
        *known.entry(key).or_insert_with(|| {
            firsts.push(position);
            firsts.len() as u32 - 1
        })
    };
    (keys.enumerate().map(number).collect(), firsts)
}

/// The least float that passes, by bisection. Every greater one must pass too.
fn least_float(passes: impl Fn(f64) -> bool) -> f64 {
    let float = |place: i64| f64::from_bits(place.unsigned_abs()).copysign(place as f64);
    let (mut low, mut high) = (-(TOO_LARGE.to_bits() as i64), TOO_LARGE.to_bits() as i64);
    while low.abs_diff(high) > 1 {
        let middle = low.midpoint(high);
        *if passes(float(middle)) { &mut high } else { &mut low } = middle;
    }
    float(high)
}

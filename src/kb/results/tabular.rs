//! Any result as columns of fields, from which tables, CSV and JSON follow.

use crate::model::{Cell, Field, Table, Value};

pub trait Tabular {
    fn columns(&self) -> Vec<Field>;

    fn row_count(&self) -> usize;

    /// Null outside the table.
    fn field(&self, row: usize, column: usize) -> Field;
}

/// A column's name, and how to get its field from a row.
pub type Column<R> = (&'static str, fn(&R) -> Field);

pub trait ResultRow: Sized + 'static {
    const COLUMNS: &'static [Column<Self>];
}

/// Declares structs whose fields are their columns. After `=>` comes a function that makes the [`Field`], where
/// `Field::from` is not right.
macro_rules! rows {
    (@field $value:expr) => { Field::from($value) };
    (@field $value:expr, $convert:path) => { $convert($value) };
    ($($(#[$doc:meta])* $row:ident { $($(#[$about:meta])* $name:ident: $type:ty $(=> $convert:path)?,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $row {
            $($(#[$about])* pub $name: $type,)*
        }

        impl ResultRow for $row {
            const COLUMNS: &'static [Column<$row>] =
                &[$((stringify!($name), |row| rows!(@field Clone::clone(&row.$name) $(, $convert)?)),)*];
        }
    )*};
}

pub(super) use rows;

impl<R: ResultRow> Tabular for Vec<R> {
    fn columns(&self) -> Vec<Field> {
        R::COLUMNS.iter().map(|(name, _)| Field::Keyword(name.trim_start_matches("r#"))).collect()
    }

    fn row_count(&self) -> usize {
        self.len()
    }

    fn field(&self, row: usize, column: usize) -> Field {
        self.get(row).zip(R::COLUMNS.get(column)).map_or(Field::Null, |(row, (_, field))| field(row))
    }
}

/// A file's reader reports in cells.
impl Tabular for Table {
    fn columns(&self) -> Vec<Field> {
        self.columns.iter().map(Field::text).collect()
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn field(&self, row: usize, column: usize) -> Field {
        self.rows.get(row).and_then(|cells| cells.get(column)).map_or(Field::Null, field_of)
    }
}

fn field_of(cell: &Cell) -> Field {
    match cell {
        Cell::Null => Field::Null,
        Cell::Bool(truth) => Field::Bool(*truth),
        Cell::Number(number) if number.scale() == 0 => u64::try_from(*number).map_or((*number).into(), Field::Count),
        Cell::Number(number) => (*number).into(),
        Cell::Float(measure) => Field::Measure(*measure),
        Cell::Date(date) => (*date).into(),
        Cell::Instant(instant) => Value::instant(*instant).into(),
        Cell::Text(text) => text.into(),
        Cell::List(items) => Field::list(items.iter().map(field_of)),
        Cell::Record(_) => Field::text(cell),
    }
}

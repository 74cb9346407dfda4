//! How a file is to be imported: the options of the `import` statement.

use super::{Kind, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportOptions {
    /// `base <IRI>`: what relative IRIs in RDF are resolved against.
    pub base: Option<String>,
    /// `as CONCEPT`: what each row of a table is.
    pub concept: Option<Value>,
    /// `key COLUMN`
    pub key: Option<String>,
    /// `sheet NAME`
    pub sheet: Option<String>,
    /// `encoding "windows-1252"`
    pub encoding: Option<String>,
    /// `separator ";"`
    pub separator: Option<char>,
    /// `header 3`: the row that names the columns.
    pub header: Option<u32>,
    /// `skip 41, 42`: rows that are not data, such as totals.
    pub skip: Vec<u32>,
    /// `missing "n/a", "-"`: cells that count as blank.
    pub missing: Vec<String>,
    /// `dates day_first`, `dates month_first`
    pub dates: Option<DateOrder>,
    /// `decimal point`, `decimal comma`
    pub decimal: Option<DecimalMark>,
    /// `column zip as name`
    pub columns: Vec<(String, ColumnRole)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    /// `as name`, `as number`, `as date`, `as text`
    Holds(Kind),
    /// `as concept`: each cell names a concept that the row's object belongs to.
    Concept,
    /// `as link to CONCEPT`: each cell is the key of a row of that concept's table.
    Link(Value),
    /// `as ignored`
    Ignored,
}

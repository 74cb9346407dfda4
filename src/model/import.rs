//! How a file is to be imported: the options of the `import` statement.

use std::collections::BTreeSet;

use super::{Kind, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportOptions {
    /// `base <IRI>`: what relative IRIs in RDF are resolved against.
    pub base: Option<String>,
    /// `as CONCEPT`: what each row of a table is.
    pub concept: Option<Value>,
    /// `key COLUMN`
    pub key: Option<String>,
    /// `keys prefixed "room_"`; empty for `keys shared`.
    pub key_prefix: Option<String>,
    /// `sheet NAME`
    pub sheet: Option<String>,
    /// `encoding "windows-1252"`
    pub encoding: Option<String>,
    /// `separator ";"`
    pub separator: Option<char>,
    /// `quotes in_line`, `quotes across_lines`
    pub quotes: Option<Quotes>,
    /// `header 3`, `header none`
    pub header: Option<HeaderRow>,
    /// `skip 41, 42`: rows that are not data, such as totals.
    pub skip: Vec<u32>,
    /// `missing "n/a", "-"`: cells that count as blank.
    pub missing: Vec<String>,
    /// `dates day_first`, `dates month_first`
    pub dates: Option<DateOrder>,
    /// `years from 1930`: the first of the hundred years that two digits can stand for.
    pub first_year: Option<i16>,
    /// `decimal point`, `decimal comma`
    pub decimal: Option<DecimalMark>,
    /// `column zip as name`
    pub columns: Vec<(String, ColumnRole)>,
    pub former: FormerImport,
}

/// What the table's last import passes on. It holds only as far as it still fits the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FormerImport {
    pub columns: Vec<(String, ColumnRole)>,
    /// The checksum of the row that `header` named.
    pub header: Option<u32>,
    /// The number and the checksum of each row that was skipped.
    pub skipped: Vec<(u32, u32)>,
    /// Whether the rows were named by their position.
    pub has_no_key: bool,
}

/// How one table of a file was read. See [`FormerImport`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RememberedTable {
    /// As they would be typed, without those that name rows by their numbers.
    pub options: String,
    pub header: Option<u32>,
    pub skipped: Vec<(u32, u32)>,
    pub notations: Vec<Notation>,
}

/// How a column's numbers or dates were found to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notation {
    pub header: String,
    pub mark: Option<DecimalMark>,
    pub order: Option<DateOrder>,
}

impl ImportOptions {
    /// These options and `later` ones, which win where both have one.
    pub fn with(&self, later: &ImportOptions) -> ImportOptions {
        let (own, later) = (self.clone(), later.clone());
        let is_kept = |(name, _): &(String, ColumnRole)| later.columns.iter().all(|other| other.0 != *name);
        ImportOptions {
            base: later.base.or(own.base),
            concept: later.concept.or(own.concept),
            key: later.key.or(own.key),
            key_prefix: later.key_prefix.or(own.key_prefix),
            sheet: later.sheet.or(own.sheet),
            encoding: later.encoding.or(own.encoding),
            separator: later.separator.or(own.separator),
            quotes: later.quotes.or(own.quotes),
            header: later.header.or(own.header),
            skip: Vec::from_iter(BTreeSet::from_iter([own.skip, later.skip].concat())),
            missing: Vec::from_iter(BTreeSet::from_iter([own.missing, later.missing].concat())),
            dates: later.dates.or(own.dates),
            first_year: later.first_year.or(own.first_year),
            decimal: later.decimal.or(own.decimal),
            columns: own.columns.into_iter().filter(is_kept).chain(later.columns.clone()).collect(),
            former: own.former,
        }
    }

    /// The roles of columns, remembered and typed.
    pub fn roles(&self) -> impl Iterator<Item = &(String, ColumnRole)> {
        self.former.columns.iter().chain(&self.columns)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderRow {
    At(u32),
    None,
}

/// Whether a cell in quotes may have line breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    InLine,
    AcrossLines,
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

//! The imported table that a query stands on, and the cells that it reads.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use rustc_hash::FxHashSet;

use super::Dialect;
use super::cells::{ColumnSql, object};
use super::numbers::Number;
use crate::engine::Database;
use crate::exchange::tables::{CellReading, KeyReading};
use crate::model::{Declaration, Error, Field, Kind, Predicate, Result, Scenario, Source, TableLayout, Value, error};

/// The significant decimal digits that a float always preserves.
const FLOAT_DIGITS: u32 = 15;
/// Cells that are calculated with may have so many decimal places, even if no imported one has.
const LEAST_PLACES: u32 = 2;

/// How an import reads the tables of a concept.
#[derive(Clone, Copy)]
pub struct Readings<'a> {
    pub cells: &'a dyn Fn(Predicate, Value, Kind) -> CellReading,
    pub keys: &'a dyn Fn(Value) -> KeyReading,
}

pub struct SourceTable<'a> {
    pub concept: Value,
    dialect: Dialect,
    database: &'a Database,
    scenario: Scenario,
    readings: Readings<'a>,
    key: &'a str,
    /// The layout of each file that was imported as the concept, those with the outcome first.
    layouts: Vec<&'a TableLayout>,
    /// The files that were imported as the concept.
    sources: Vec<Source>,
    /// By the header.
    cells: BTreeMap<&'a str, SqlCell>,
    /// The columns whose cells are read, by their predicates.
    read: BTreeSet<Predicate>,
}

struct SqlCell {
    name: String,
    sql: String,
    /// The number of decimal places, if the cell is used in arithmetic in a dialect without exact decimals.
    places: Option<u32>,
    /// In a column of instants, `sql` is the day, and this is the time.
    time: Option<String>,
}

impl<'a> SourceTable<'a> {
    /// The table that the outcome is a column of, or else the one whose rows are in the concepts of `scope`.
    pub fn of(
        database: &'a Database,
        scenario: Scenario,
        outcome: Value,
        scope: &[Value],
        dialect: Dialect,
        readings: Readings<'a>,
    ) -> Result<SourceTable<'a>> {
        let ontology = database.ontology();
        let mut tables =
            Vec::from_iter(ontology.declarations().filter_map(|(declaration, origins)| match declaration {
                Declaration::Table(layout) => Some((&**layout, origins)),
                _ => None,
            }));
        let scope = ontology.with_ancestors(scope.iter().copied());
        let has_outcome = |layout: &TableLayout| layout.columns.iter().any(|it| it.1 == Predicate::feature(outcome));
        let rank = |layout: &TableLayout| (scope.contains(&layout.concept), has_outcome(layout));
        let best = tables.iter().map(|table| rank(table.0)).max().filter(|&best| best != (false, false));
        let concepts = tables.iter().filter(|table| Some(rank(table.0)) == best).map(|table| table.0.concept);
        let concept = match Vec::from_iter(BTreeSet::from_iter(concepts))[..] {
            [concept] => concept,
            [] => return Err(error!(sql_outcome_without_table, outcome)),
            [one, other, ..] => {
                return Err(error!(sql_table_ambiguous, outcome, one, other));
            }
        };
        tables.retain(|table| table.0.concept == concept);
        tables.sort_by_key(|table| !has_outcome(table.0));
        let key = tables
            .iter()
            .find_map(|table| table.0.key.as_deref())
            .ok_or_else(|| error!(sql_table_without_key, concept))?;
        Ok(SourceTable {
            concept,
            dialect,
            database,
            scenario,
            readings,
            key,
            layouts: tables.iter().map(|table| table.0).collect(),
            sources: tables.iter().flat_map(|table| table.1).map(|origin| origin.source).collect(),
            cells: BTreeMap::new(),
            read: BTreeSet::new(),
        })
    }

    /// The header and the kind of the predicate's column.
    pub fn column(&self, predicate: Predicate) -> Option<(&'a str, Kind)> {
        let (header, _, own) = self.columns().find(|column| column.1 == predicate)?;
        if predicate.arity != 2 {
            // A column that once listed concepts but is now read as a feature has no cell for them. They are only kept
            // unknown.
            let is_feature = self.columns().any(|column| column.0 == *header && column.1.arity == 2);
            return (!is_feature).then_some((header, *own));
        }
        // If other tables give the feature another kind, go by this table's own filled columns.
        let by_own_columns = || {
            let (stated, columns) = (self.database.stated_kinds(predicate, 1), self.columns());
            columns.filter(|column| column.1 == predicate).map(|column| column.2).find(|&kind| stated.contains(kind))
        };
        Some((header, self.database.feature_schema(predicate.name).kind.or_else(by_own_columns).unwrap_or(*own)))
    }

    /// Marks the predicate's column as read, and returns the name that later steps use for its cell.
    pub fn cell(&mut self, predicate: Predicate) -> Result<String> {
        let (header, kind) = self.column(predicate).ok_or_else(|| self.lacks(predicate))?;
        self.read.insert(predicate);
        if !self.cells.contains_key(header) {
            let column = self.column_sql(header, self.reference(header)?, predicate, kind);
            let has_times = kind == Kind::Date && self.values(predicate).iter().any(|it| it.as_instant().is_some());
            let (sql, time) = (column.value()?, has_times.then(|| column.time()).transpose()?);
            self.cells.insert(header, SqlCell { name: self.unused_name(header), sql, places: None, time });
        }
        Ok(self.cells[header].name.clone())
    }

    /// The name of a cell's time, if its column has instants.
    pub fn time(&self, name: &str) -> Option<String> {
        self.cells.values().any(|cell| cell.name == name && cell.time.is_some()).then(|| format!("t_{name}"))
    }

    /// The cell of a column of numbers, to calculate with.
    pub fn number(&mut self, predicate: Predicate) -> Result<Number> {
        let name = self.cell(predicate)?;
        if self.dialect.has_decimals() {
            return Ok(Number::decimal(name));
        }
        let numbers = Vec::from_iter(self.values(predicate).into_iter().filter_map(Value::as_number));
        let places = numbers.iter().map(|number| number.scale()).fold(LEAST_PLACES, u32::max);
        let digits = |number: &Decimal| number.trunc().abs().to_string().len() as u32 + places;
        if numbers.iter().any(|number| digits(number) > FLOAT_DIGITS) {
            return Err(error!(
                sql_numbers_too_wide,
                feature = predicate.name,
                digits = FLOAT_DIGITS,
                dialect = self.dialect.title()
            ));
        }
        self.cells.values_mut().filter(|cell| cell.name == name).for_each(|cell| cell.places = Some(places));
        Ok(Number::scaled(format!("e{places}_{name}"), places, FLOAT_DIGITS))
    }

    pub fn lacks(&self, predicate: Predicate) -> Error {
        error!(sql_reads_other_feature, feature = predicate.name, concept = self.concept)
    }

    /// `FROM …`, for the rows without an outcome.
    pub fn rows(&self, outcome: Value) -> Result<String> {
        let (table, outcome) = (self.dialect.identifier(&self.concept.to_string())?, Predicate::feature(outcome));
        let Some((header, kind)) = self.column(outcome) else { return Ok(format!("FROM {table} AS t")) };
        self.reference(header)?;
        let column = self.dialect.identifier(header)?;
        let is_blank = self.column_sql(header, column.clone(), outcome, kind).is_blank()?;
        Ok(self.dialect.rows_where(&table, &column, &is_blank))
    }

    /// The object, and each cell that is read, with their names.
    pub fn cells(&self) -> Result<Vec<(String, String)>> {
        let key = self.dialect.text(&self.reference(self.key)?);
        let object = (object(self.dialect, &key, &(self.readings.keys)(self.concept))?, "object".to_owned());
        let cells = self.cells.values().map(|cell| (cell.sql.clone(), cell.name.clone()));
        let times = self.cells.values().filter_map(|cell| cell.time.clone().zip(self.time(&cell.name)));
        Ok([object].into_iter().chain(cells).chain(times).collect())
    }

    /// The cells that are used in arithmetic, scaled to integers. The query fails at a cell that does not fit.
    pub fn scaled_cells(&self) -> Result<Vec<(String, String)>> {
        let mut scaled = Vec::new();
        for (header, SqlCell { name, places, .. }) in &self.cells {
            let Some(places) = places else { continue };
            let units = format!("ROUND({name} * 1e{places})");
            let fits = format!("{units} / 1e{places} = {name} AND ABS({units}) < 1e{FLOAT_DIGITS}");
            let message = format!("{header} has more than {places} decimal places or {FLOAT_DIGITS} digits: ");
            let (exact, failure) =
                (self.dialect.exact(&units), self.dialect.failure(&self.dialect.string(&message)?, name));
            let sql = format!("CASE WHEN {fits} THEN {exact} WHEN {name} IS NOT NULL THEN {failure} END");
            scaled.push((sql, format!("e{places}_{name}")));
        }
        Ok(scaled)
    }

    /// The columns that the query reads, but that also have facts stated outside the table's files.
    pub fn amended(&self) -> Vec<Value> {
        let database = self.database;
        let is_row = |object| {
            let concept = Predicate::concept(self.concept);
            self.scenario.layers().any(|layer| !database.stated(layer, concept, &[Some(object)]).is_empty())
        };
        let is_amended = |predicate: &&Predicate| {
            self.scenario.layers().any(|layer| {
                let absent = database.stated(layer, Predicate::ABSENT, &[Some(predicate.name), None]);
                let mut stated = database.stated_rows(layer, **predicate);
                absent.iter().any(|(fact, _)| is_row(fact.values[1]))
                    || stated.any(|(row, origin)| !self.sources.contains(&origin.source) && is_row(row[0]))
            })
        };
        self.read.iter().filter(is_amended).map(|predicate| predicate.name).collect()
    }

    fn columns(&self) -> impl Iterator<Item = &'a (String, Predicate, Kind)> {
        self.layouts.iter().flat_map(|layout| &layout.columns)
    }

    fn values(&self, feature: Predicate) -> FxHashSet<Value> {
        self.scenario.layers().flat_map(|layer| self.database.column(layer, feature, 1)).collect()
    }

    /// A reference to a column, always qualified: SQLite would read an unknown bare name as a string.
    fn reference(&self, header: &str) -> Result<String> {
        let folded = self.dialect.folded(header);
        let layouts = self.layouts.iter().map(|layout| {
            Vec::from_iter(layout.key.iter().chain(layout.columns.iter().map(|column| &column.0)).map(String::as_str))
        });
        let mut neighbours = layouts.filter(|headers| headers.contains(&header)).flatten();
        if let Some(other) = neighbours.find(|&other| other != header && self.dialect.folded(other) == folded) {
            let title = self.dialect.title();
            return Err(error!(
                sql_columns_alike,
                dialect = title,
                one = Field::text(header),
                other = Field::text(other)
            ));
        }
        Ok(format!("t.{}", self.dialect.identifier(header)?))
    }

    /// A name that needs no quotes, and that no step uses for anything else.
    fn unused_name(&self, header: &str) -> String {
        let words = header.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = format!("c_{:.40}", Vec::from_iter(words).join("_").to_lowercase());
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| self.cells.values().all(|cell| cell.name != *name)).unwrap_or(stem)
    }

    fn column_sql(&self, header: &'a str, column: String, predicate: Predicate, kind: Kind) -> ColumnSql<'a> {
        ColumnSql::new(self.dialect, header, column, (self.readings.cells)(predicate, self.concept, kind))
    }
}

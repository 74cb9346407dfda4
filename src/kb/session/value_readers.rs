//! Reads a request's values as an import would read them in their columns.
//!
//! Finding out how a column is read may take a pass over it. So the readers can be kept from one request to the next.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::exchange::CellReading;
use crate::kb::commands::files::readings::cell_reading;
use crate::kb::commands::files::value_uses::compared_kind;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::usage::check_known;
use crate::model::{Datum, FeatureSchema, Field, Kind, Predicate, Result, Scope, Value, error};
use crate::syntax::{Names, Role, Written};

/// A name that one of a feature's first rows has needs no further reading.
const ROWS_TRIED: usize = 1000;

/// They hold for one scenario, and as long as nothing but facts changes.
#[derive(Clone, Default)]
pub struct ValueReaders {
    /// By feature, and by the concept whose tables say how to read it.
    readers: FxHashMap<(Value, Option<Value>), Arc<ValueReader>>,
}

pub struct ValueReader {
    feature: Value,
    concept: Option<Value>,
    /// When the feature's facts last changed.
    version: u64,
    pub schema: FeatureSchema,
    /// What rules compare it with, if its kind is not known otherwise.
    compared_kind: Option<Kind>,
    /// One for each kind.
    readings: [OnceLock<CellReading>; 4],
}

impl ValueReaders {
    /// `None` if there is none yet, or the feature's facts have changed since it was made.
    pub fn get(&self, view: &TransactionView, feature: Value, concept: Option<Value>) -> Option<&Arc<ValueReader>> {
        self.readers.get(&(feature, concept)).filter(|reader| reader.version == version_of(view, feature))
    }

    pub fn add(&mut self, reader: Arc<ValueReader>) {
        self.readers.insert((reader.feature, reader.concept), reader);
    }
}

impl ValueReader {
    pub fn new(view: &TransactionView, feature: Value, concept: Option<Value>) -> Result<ValueReader> {
        check_known(view, Predicate::feature(feature))?;
        let schema = view.knowledge().database.feature_schema(feature);
        let compared_kind = schema.kind.is_none().then(|| compared_kind(view, feature)).flatten();
        let version = version_of(view, feature);
        Ok(ValueReader { feature, concept, version, schema, compared_kind, readings: Default::default() })
    }

    /// `None` for a blank. A string arrives as a name, whatever it stands for.
    pub fn read(&self, view: &TransactionView, value: Value) -> Result<Option<Value>> {
        let (feature, predicate) = (self.feature, Predicate::feature(self.feature));
        let is_string = matches!(value.datum(), Datum::Name(_));
        let kind = self.schema.kind.or(self.compared_kind.filter(|_| is_string)).unwrap_or(value.kind());
        let is_stated =
            || view.knowledge().database.rows(view.scenario(), predicate).take(ROWS_TRIED).any(|row| row[1] == value);
        if kind == Kind::Name && value.kind() == kind && (!is_string || is_stated()) {
            return Ok(Some(value));
        }
        let reading = self.readings[kind as usize]
            .get_or_init(|| Scope::outside(|| cell_reading(view, predicate, self.concept, kind)));
        if value.is_ordered() && value.kind() == kind && reading.options.missing.is_empty() {
            return Ok(Some(value));
        }
        let text = value.to_string();
        let read = match value.kind() {
            _ if reading.is_blank(&text) => return Ok(None),
            own if own == kind && !is_string => Some(value),
            _ if reading.keys.is_none() && reading.stated.contains(&value) => return Ok(Some(value)),
            // The name of a linked row may be given in place of its key.
            _ if reading.keys.is_some() && is_string && view.names().name_index.is_stated(value) => Some(value),
            Kind::Name if !is_string => None,
            Kind::Name | Kind::Text => reading.value(&text),
            Kind::Number | Kind::Date => reading.value(&text).filter(|_| matches!(kind, Kind::Name | Kind::Text)),
        };
        let read = read.ok_or_else(|| error!(given_value_kind_differs, feature, kind, value, found = value.kind()))?;
        let Datum::Name(name) = read.datum() else { return Ok(Some(read)) };
        // A new word is a new category. A truth value or number among words is more likely one of them in another form.
        let is_coded = is_truth(read) || name.parse::<f64>().is_ok();
        if is_coded
            && self.schema.kind.is_some()
            && reading.has_only_words()
            && !reading.categories().any(|it| it == read || is_truth(it) && is_truth(read))
        {
            let known = Field::first(12, BTreeSet::from_iter(reading.categories()));
            return Err(error!(given_category_unknown, feature, value = read, known));
        }
        view.names().resolve(Written::Plain(name), Role::Thing).map(Some)
    }
}

fn version_of(view: &TransactionView, feature: Value) -> u64 {
    view.knowledge().database.version(view.scenario(), Predicate::feature(feature))
}

fn is_truth(value: Value) -> bool {
    matches!(value.as_str(), Some("true" | "false"))
}

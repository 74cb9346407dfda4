//! Reads the cells of one column in a stream, and sorts them into classes that the rules cannot tell apart.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::exchange::{CellReading, ColumnShape, short_number};
use crate::kb::commands::files::readings::cell_reading_in;
use crate::kb::history::State;
use crate::kb::snapshot::TransactionView;
use crate::model::{DecimalMark, Error, Kind, Predicate, Range, Result, Source, Value, error};
use crate::reduce::ValueUse;

/// The class of a blank.
pub const BLANK: u32 = 0;

/// The billionths in a unit of each decimal place.
const BILLIONTHS: [i64; 10] = [1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];

pub struct StreamColumn {
    pub feature: Value,
    pub position: usize,
    /// The concepts that its values must belong to.
    pub range: Vec<Value>,
    /// Whether a calculation reads it.
    pub is_calculated: bool,
    /// How many bits a class takes.
    pub class_bits: u32,
    header: String,
    reading: CellReading,
    telling: Option<String>,
    has_times: bool,
    /// Whether nothing has shown what kind of value it holds.
    is_untyped: bool,
    /// The constants that its values are compared with, sorted. `None` if the values themselves matter.
    limits: Option<Vec<Value>>,
    /// If plain digits need no closer look: the limits that are numbers, as [`scaled`] gives them.
    scaled_limits: Option<Vec<i64>>,
}

impl StreamColumn {
    /// `head` has read the file's first block.
    pub fn new(
        head: &TransactionView,
        source: Source,
        (feature, kind): (Value, Kind),
        shape: &ColumnShape,
        value_use: &ValueUse,
    ) -> StreamColumn {
        let (predicate, database) = (Predicate::feature(feature), &head.knowledge().database);
        let reading = cell_reading_in(head, predicate, source, kind);
        let telling = shape.telling.clone().filter(|text| !reading.is_blank(text));
        let concepts = head.ontology().range(feature).into_iter();
        let range = Vec::from_iter(concepts.filter_map(|it| if let Range::Concept(it) = it { Some(it) } else { None }));
        let limits = match value_use {
            ValueUse::Compared(limits) if range.is_empty() && limits.iter().all(|it| it.as_instant().is_none()) => {
                Some(Vec::from_iter(limits.iter().copied()))
            }
            _ => None,
        };
        let is_plain = kind == Kind::Number
            && reading.value_beside("1", telling.as_deref()).is_some()
            && reading.missing().iter().all(|text| short_number(text).is_none());
        let numbers = limits.iter().flatten().filter_map(|limit| limit.as_number());
        StreamColumn {
            feature,
            position: shape.position,
            range,
            is_calculated: false,
            class_bits: class(limits.as_ref().map_or(0, Vec::len), true, true).ilog2() + 1,
            header: shape.header.clone(),
            has_times: telling.as_ref().and_then(|text| reading.value(text)?.as_instant()).is_some(),
            is_untyped: kind == Kind::Name
                && reading.role.is_none()
                && database.rows(head.scenario(), predicate).next().is_none(),
            scaled_limits: is_plain.then(|| numbers.map(scaled).collect()),
            limits,
            reading,
            telling,
        }
    }

    pub fn has_classes(&self) -> bool {
        self.limits.is_some()
    }

    pub fn is_blank(&self, text: &str) -> bool {
        self.reading.is_blank(text)
    }

    /// `None` for a blank.
    pub fn value(&self, text: &str, row: u32, state: &State) -> Result<Option<Value>> {
        if self.is_blank(text) {
            return Ok(None);
        }
        let value = self.reading.value_beside(text, self.telling.as_deref());
        match value.filter(|value| !self.is_untyped && (self.has_times || value.as_instant().is_none())) {
            Some(name) if name.kind() == Kind::Name && name.local_name().is_none() => {
                state.names().in_cell(name.as_str().unwrap_or_default()).map(Some)
            }
            Some(value) => Ok(Some(value)),
            None => Err(self.unlike(text, row)),
        }
    }

    pub fn unlike(&self, text: &str, row: u32) -> Error {
        error!(block_cell_unusual, text, row, column = &self.header)
    }

    /// The class of a cell that is a plain number, and its value if a calculation needs that.
    #[inline]
    pub fn quick_class(&self, text: &str) -> Option<(u32, Option<Value>)> {
        let (limits, (digits, places)) = (self.scaled_limits.as_ref()?, short_number(text)?);
        let number = digits.checked_mul(2 * BILLIONTHS.get(places as usize)?)?;
        // Counting has no branch to mispredict, and so beats a search.
        let count = |(below, equal), &limit| (below + usize::from(limit < number), equal | (limit == number));
        let (below, is_limit) = limits.iter().fold((0, false), count);
        let value = || if places == 0 { Value::integer(digits) } else { Value::number(Decimal::new(digits, places)) };
        (places == 0 || self.reading.options.decimal == Some(DecimalMark::Point))
            .then(|| (class(below, is_limit, false), self.is_calculated.then(value)))
    }

    pub fn class_of(&self, value: Option<Value>) -> u32 {
        let (Some(value), Some(limits)) = (value, &self.limits) else { return BLANK };
        // Beside a date, an instant is its day.
        let found = limits.binary_search(&value.as_date().map_or(value, Value::date));
        class(found.unwrap_or_else(|below| below), found.is_ok(), value.as_instant().is_some())
    }
}

/// `below` is the number of limits that are less than the value.
fn class(below: usize, is_limit: bool, is_instant: bool) -> u32 {
    1 + 4 * below as u32 + 2 * u32::from(is_limit) + u32::from(is_instant)
}

/// Twice the number's billionths. One that lies between two billionths gives the odd number between theirs.
fn scaled(limit: Decimal) -> i64 {
    let doubled = |it: Decimal| Some(it.floor().to_i64()?.checked_mul(2)? + i64::from(!it.is_integer()));
    let beyond = if limit.is_sign_negative() { -i64::MAX } else { i64::MAX };
    limit.checked_mul(BILLIONTHS[0].into()).and_then(doubled).unwrap_or(beyond)
}

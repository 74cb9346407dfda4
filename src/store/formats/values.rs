//! The stored form of values and variables, in every format. It depends neither on interned handles nor on how other
//! crates encode their types.

use std::borrow::Cow;

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::wire::{FromModel, IntoModel, convert};
use crate::model::{self, Datum, Value};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Var(Contents);

type Text = Cow<'static, str>;

/// Frozen, including the names: the labels of imported blank nodes are hashes of this form. A new kind of value goes at
/// the end.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename = "Value")]
enum Contents {
    Number {
        mantissa: i128,
        scale: u8,
    },
    Date {
        year: i16,
        month: i8,
        day: i8,
    },
    Name(Text),
    Iri(Text),
    Blank(Text),
    Text(Text),
    Tagged(Text, Text),
    Typed(Text, Text),
    Unknown,
    /// In ISO 8601, with its zone.
    Instant(Text),
}

convert! {
    [] Value = Value: |&same| same, |same| same;
    [] Value = model::Scenario: |scenario| scenario.0, |value| model::Scenario(value);
    [] Value = model::Source:
        |source| Value::text(source.path().unwrap_or_default()),
        |path| model::Source::file(path.as_str().unwrap_or_default());
    [] Var = model::Var:
        |var| Var(Contents::Name(var.name().into())),
        |var| model::Var::named(if let Contents::Name(name) = &var.0 { name } else { "" });
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let contents = match self.datum() {
            Datum::Number(number) => Contents::Number { mantissa: number.mantissa(), scale: number.scale() as u8 },
            Datum::Date(date) => Contents::Date { year: date.year(), month: date.month(), day: date.day() },
            Datum::Instant(instant) => Contents::Instant(instant.to_string().into()),
            Datum::Name(text) => Contents::Name(text.into()),
            Datum::Iri(text) => Contents::Iri(text.into()),
            Datum::Blank(text) => Contents::Blank(text.into()),
            Datum::Text(text) => Contents::Text(text.into()),
            Datum::Tagged(text, language) => Contents::Tagged(text.into(), language.into()),
            Datum::Typed(text, datatype) => Contents::Typed(text.into(), datatype.into()),
            Datum::Unknown => Contents::Unknown,
        };
        contents.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        Ok(Value::new(match &Contents::deserialize(deserializer)? {
            &Contents::Number { mantissa, scale } => {
                Datum::Number(Decimal::try_from_i128_with_scale(mantissa, scale.into()).map_err(D::Error::custom)?)
            }
            &Contents::Date { year, month, day } => Datum::Date(Date::new(year, month, day).map_err(D::Error::custom)?),
            Contents::Instant(text) => Datum::Instant(text.parse().map_err(D::Error::custom)?),
            Contents::Name(text) => Datum::Name(text),
            Contents::Iri(text) => Datum::Iri(text),
            Contents::Blank(text) => Datum::Blank(text),
            Contents::Text(text) => Datum::Text(text),
            Contents::Tagged(text, language) => Datum::Tagged(text, language),
            Contents::Typed(text, datatype) => Datum::Typed(text, datatype),
            Contents::Unknown => return Ok(Value::UNKNOWN),
        }))
    }
}

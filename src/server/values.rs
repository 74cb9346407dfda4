//! Values as requests write them.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::Value as Json;
use utoipa::ToSchema;

use crate::model::{Error, Result};
use crate::syntax::{Parameter, Parameters};

/// A string is a name and a number is a number. Any kind can be spelled out as an object with one
/// key: `name`, `iri`, `text`, `number`, `date`, or `typed` for a value, fact, task, step or condition
/// as it would be typed, which is how results print them. An array fills a place that takes a list.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[schema(value_type = Value, examples("USA", 0.25, json!({"date": "2024-03-01"}), json!({"text": "any words"})))]
pub(super) struct Argument(pub Json);

impl Argument {
    pub fn parameter(&self) -> Result<Parameter> {
        parameter(&self.0)
    }
}

pub(super) fn parameters(arguments: &BTreeMap<String, Argument>) -> Result<Parameters> {
    let named = |(name, argument): (&String, &Argument)| {
        let name = name.trim_start_matches('$');
        let parameter = argument.parameter().map_err(|error| Error::new(format!("in `${name}`: {error}")))?;
        Ok((name.to_owned(), parameter))
    };
    arguments.iter().map(named).collect()
}

fn parameter(json: &Json) -> Result<Parameter> {
    let only_entry = json.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next());
    match (json, only_entry.map(|(kind, contents)| (kind.as_str(), contents))) {
        (Json::String(name), _) | (_, Some(("name", Json::String(name)))) => Ok(Parameter::name(name)),
        (Json::Number(digits), _) | (_, Some(("number", Json::Number(digits)))) => {
            number(digits.as_str()).map(Parameter::number)
        }
        (Json::Bool(truth), _) => Ok(Parameter::name(&truth.to_string())),
        (Json::Array(items), _) => items.iter().map(parameter).collect::<Result<Vec<_>>>().map(Parameter::list),
        (_, Some(("number", Json::String(digits)))) => number(digits).map(Parameter::number),
        (_, Some(("iri", Json::String(iri)))) => Ok(Parameter::iri(iri)),
        (_, Some(("text", Json::String(text)))) => Ok(Parameter::text(text)),
        (_, Some(("typed", Json::String(piece)))) => Ok(Parameter::typed(piece)),
        (_, Some(("date", Json::String(date)))) => {
            date.parse().map(Parameter::date).map_err(|_| Error::new("a date is written as 2024-03-01"))
        }
        _ => Err(Error::new(
            "a value is a string, a number, or an object with one of `name`, `iri`, `text`, `number`, `date` and `typed`",
        )),
    }
}

pub(super) fn number(digits: &str) -> Result<Decimal> {
    let exact =
        if digits.contains(['e', 'E']) { Decimal::from_scientific(digits) } else { Decimal::from_str_exact(digits) };
    exact.map_err(|_| Error::new("a number is written in digits, of which it has at most 28"))
}

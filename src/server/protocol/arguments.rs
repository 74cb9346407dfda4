//! Values as requests write them.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::Value as Json;
use utoipa::ToSchema;

use crate::kb::CaseInput;
use crate::model::{Result, Value, error, message};
use crate::syntax::{Parameter, Parameters, Phrase};

/// A string is a name, or a date if it is written as one, and a number is a number. Any kind can be spelled out as an object with one
/// key: `name`, `iri`, `text`, `number`, `date`, or `typed` for a value, fact, task, step or condition
/// as it would be typed, which is how results print them. An array fills a place that takes a list.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[schema(value_type = Value, examples("USA", 0.25, json!({"date": "2024-03-01"}), json!({"text": "any words"})))]
pub struct Argument(pub Json);

/// A fact, task or solution: an array of its name and its arguments, or a string as it would be typed.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[schema(as = Form, value_type = Value, examples(json!(["income", "ann", 30000]), "no guarantor(ann)"))]
pub struct PhraseJson(Json);

impl PhraseJson {
    pub fn phrase(self) -> Result<Phrase> {
        match self.0 {
            Json::String(typed) => Ok(Phrase::Typed(typed)),
            Json::Array(ref parts) if let [Json::String(name), arguments @ ..] = &parts[..] => {
                let arguments =
                    list(arguments).map_err(|error| error.about(message!(in_parameter, parameter = name)))?;
                Ok(Phrase::Parts(name.clone(), arguments))
            }
            _ => Err(error!(request_phrase_invalid)),
        }
    }
}

pub fn phrases(forms: Vec<PhraseJson>) -> Result<Vec<Phrase>> {
    forms.into_iter().map(PhraseJson::phrase).collect()
}

pub fn described(
    object: Option<Argument>,
    concept: Option<String>,
    values: BTreeMap<String, Argument>,
) -> Result<CaseInput> {
    let of_feature = |(feature, argument): (String, Argument)| {
        let is_blank = argument.0.is_null() || argument.0.as_str().is_some_and(|text| text.trim().is_empty());
        let values = if is_blank { list(&[]) } else { argument.parameter() };
        let values = values.map_err(|error| error.about(message!(in_parameter, parameter = &feature)))?;
        Ok((feature, values))
    };
    let object = object.map(|object| object.parameter()).transpose()?;
    Ok(CaseInput { object, concept, values: values.into_iter().map(of_feature).collect::<Result<_>>()? })
}

impl Argument {
    pub fn parameter(&self) -> Result<Parameter> {
        parameter(&self.0)
    }
}

pub fn parameters(arguments: &BTreeMap<String, Argument>) -> Result<Parameters> {
    let named = |(name, argument): (&String, &Argument)| {
        let name = name.trim_start_matches('$');
        let parameter = argument
            .parameter()
            .map_err(|error| error.about(message!(in_parameter, parameter = format!("${name}"))))?;
        Ok((name.to_owned(), parameter))
    };
    arguments.iter().map(named).collect()
}

fn parameter(json: &Json) -> Result<Parameter> {
    let only_entry = json.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next());
    match (json, only_entry.map(|(kind, contents)| (kind.as_str(), contents))) {
        // This is the form in which results give dates and instants.
        (Json::String(text), _) if is_time(text) => Ok(Parameter::typed(text)),
        (Json::String(name), _) | (_, Some(("name", Json::String(name)))) => Ok(Parameter::name(name)),
        (Json::Number(digits), _) if digits.is_u64() => Ok(Parameter::typed(digits.as_str())),
        (Json::Number(digits), _) | (_, Some(("number", Json::Number(digits)))) => {
            number(digits.as_str()).map(Parameter::number)
        }
        (Json::Bool(truth), _) => Ok(Parameter::name(&truth.to_string())),
        (Json::Array(items), _) => list(items),
        (_, Some(("number", Json::String(digits)))) => number(digits).map(Parameter::number),
        (_, Some(("iri", Json::String(iri)))) => Ok(Parameter::iri(iri)),
        (_, Some(("text", Json::String(text)))) => Ok(Parameter::text(text)),
        (_, Some(("typed", Json::String(piece)))) => Ok(Parameter::typed(piece)),
        (_, Some(("date", Json::String(date)))) => Value::of_iso(date)
            .map(|time| Parameter::typed(time.to_string()))
            .ok_or_else(|| error!(request_date_invalid)),
        _ => Err(error!(request_value_invalid)),
    }
}

fn is_time(text: &str) -> bool {
    !text.starts_with(char::is_alphabetic) && Value::of_iso(text).is_some_and(|time| time.to_string() == text)
}

fn list(items: &[Json]) -> Result<Parameter> {
    items.iter().map(parameter).collect::<Result<Vec<_>>>().map(Parameter::list)
}

pub fn number(digits: &str) -> Result<Decimal> {
    let exact =
        if digits.contains(['e', 'E']) { Decimal::from_scientific(digits) } else { Decimal::from_str_exact(digits) };
    exact.map_err(|_| error!(request_number_invalid))
}

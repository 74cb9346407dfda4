//! The numeric literals of XML Schema, as the nearest numbers that Prentice has.

use rust_decimal::Decimal;

use super::Triple;
use super::terms::RdfVocabulary::Xsd;
use super::terms::described;
use crate::exchange::decimal;
use crate::model::{Datum, Message, Value, message};

const WHOLE: [&str; 13] = [
    "integer",
    "long",
    "int",
    "short",
    "byte",
    "nonNegativeInteger",
    "positiveInteger",
    "nonPositiveInteger",
    "negativeInteger",
    "unsignedLong",
    "unsignedInt",
    "unsignedShort",
    "unsignedByte",
];

/// `datatype` is a local name in the XML Schema namespace. `None` unless the text is a number of that type.
pub fn read(text: &str, datatype: &str) -> Option<Value> {
    let (text, is_float) = (text.trim(), matches!(datatype, "double" | "float"));
    let is_valid = is_float
        || datatype == "decimal" && !text.contains(char::is_alphabetic)
        || WHOLE.contains(&datatype) && !text.contains(|c: char| c == '.' || c.is_alphabetic());
    if let Some(exact) = decimal::exact(text).filter(|_| is_valid) {
        return Some(Value::number(exact));
    }
    let size: f64 = text.parse().ok().filter(|size: &f64| is_valid && !size.is_nan())?;
    let typed = |text: &str, datatype| Value::new(Datum::Typed(text, &format!("{}{datatype}", Xsd.namespace())));
    // Parsing rounds away the digits that do not fit.
    Some(match (if is_float { size.to_string() } else { text.to_owned() }).parse::<Decimal>() {
        Ok(rounded) => Value::number(rounded),
        Err(_) if size.is_infinite() && is_float => typed(if size > 0.0 { "INF" } else { "-INF" }, "double"),
        Err(_) if is_float => typed(&format!("{size:E}"), "double"),
        Err(_) => typed(text, "decimal"),
    })
}

/// Notes on the numbers that were rounded, and on those that are too large to calculate with.
pub fn notes(triples: &[Triple]) -> impl Iterator<Item = Message> {
    let is_rounded = |triple: &&Triple| {
        let Some(Datum::Typed(text, datatype)) = triple.spelling.map(Value::datum) else { return false };
        triple.object.as_number().is_some() && decimal::exact(text.trim()).is_none() && !datatype.ends_with("gYear")
    };
    let rounded = described(triples.iter().filter(is_rounded)).map(|values| message!(rdf_number_rounded, values));
    let huge = described(triples.iter().filter(|triple| triple.object.as_huge_number().is_some()));
    rounded.into_iter().chain(huge.map(|values| message!(rdf_number_huge, values)))
}

//! `xsd:date` as a date, whatever its time zone, and `xsd:dateTime` as an instant.

use jiff::civil::Date;

use super::Triple;
use super::terms::RdfVocabulary::Xsd;
use super::terms::described;
use crate::model::{Datum, Kind, Message, Value, message};

const DATATYPES: [&str; 3] = ["date", "dateTime", "dateTimeStamp"];

/// Parses a date or time. `datatype` is a local name in the XML Schema namespace.
pub fn read(text: &str, datatype: &str) -> Option<Value> {
    let (clock, zone) = text.split_at(without_zone(text).len());
    let day = |day: &str| day.parse::<Date>().ok().filter(|_| day.len() == "2024-03-01".len());
    if datatype == "date" {
        return day(clock).map(Value::date);
    }
    let (date, time) = clock.split_once('T').filter(|_| DATATYPES.contains(&datatype))?;
    let (day, time) = match time.strip_prefix("24:") {
        Some(rest) if rest.chars().all(|c| matches!(c, '0' | ':' | '.')) => (day(date)?.tomorrow().ok()?, "00:00"),
        // Digits finer than a nanosecond are dropped, not refused.
        _ => (day(date)?, time.get(.."00:00:00.000000000".len()).unwrap_or(time)),
    };
    format!("{day}T{time}{zone}").parse().ok().map(Value::instant)
}

/// Without a final `Z` or `+02:00`.
pub fn without_zone(text: &str) -> &str {
    match text.as_bytes() {
        [rest @ .., b'Z'] | [rest @ .., b'+' | b'-', b'0'..=b'1', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'] => {
            &text[..rest.len()]
        }
        _ => text,
    }
}

/// A note for the user about dates that stay text.
pub fn notes(triples: &[Triple]) -> Option<Message> {
    let is_unread = |triple: &&Triple| triple.object.kind() == Kind::Text && parts(triple.object).is_some();
    described(triples.iter().filter(is_unread)).map(|which| message!(rdf_date_unread, values = which))
}

/// The text and the local datatype name of a literal, if it has one of the date datatypes.
fn parts(literal: Value) -> Option<(&'static str, &'static str)> {
    let Datum::Typed(text, datatype) = literal.datum() else { return None };
    Some((text, datatype.strip_prefix(Xsd.namespace()).filter(|name| DATATYPES.contains(name))?))
}

//! `xsd:date` and `xsd:dateTime` as dates: the day as it is written, in whatever time zone.

use jiff::civil::{Date, Time};

use super::Triple;
use super::terms::RdfVocabulary::Xsd;
use super::terms::described;
use crate::model::{Datum, Kind, Message, Value, message};

const DATATYPES: [&str; 3] = ["date", "dateTime", "dateTimeStamp"];

/// Parses a date or time. `datatype` is a local name in the XML Schema namespace.
pub fn read(text: &str, datatype: &str) -> Option<(Date, Time)> {
    let text = without_zone(text);
    let (day, time) = match datatype {
        "date" => (text, "00:00:00"),
        _ if DATATYPES.contains(&datatype) => text.split_once('T')?,
        _ => return None,
    };
    let day: Date = day.parse().ok().filter(|_| day.len() == "2024-03-01".len())?;
    // `24:00:00` is midnight of the next day.
    if time.strip_prefix("24:").is_some_and(|rest| rest.chars().all(|c| matches!(c, '0' | ':' | '.'))) {
        return Some((day.tomorrow().ok()?, Time::midnight()));
    }
    // Digits finer than a nanosecond are dropped, not refused.
    Some((day, time.get(.."00:00:00.000000000".len()).unwrap_or(time).parse().ok()?))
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

/// Whether the literal names an instant, and not a whole day.
pub fn is_instant(literal: Value) -> bool {
    parts(literal).is_some_and(|(_, datatype)| datatype != "date")
}

/// Notes for the user about times of day, which rules ignore, and about dates that stay text.
pub fn notes(triples: &[Triple]) -> Vec<Message> {
    let has_time = |triple: &&Triple| {
        let instant = triple.spelling.and_then(parts).and_then(|(text, datatype)| read(text, datatype));
        instant.is_some_and(|(_, time)| time != Time::midnight())
    };
    let is_unread = |triple: &&Triple| triple.object.kind() == Kind::Text && parts(triple.object).is_some();
    let timed = described(triples.iter().filter(has_time)).map(|which| message!(rdf_time_ignored, values = which));
    let unread = described(triples.iter().filter(is_unread)).map(|which| message!(rdf_date_unread, values = which));
    timed.into_iter().chain(unread).collect()
}

/// The text and the local datatype name of a literal, if it has one of the date datatypes.
fn parts(literal: Value) -> Option<(&'static str, &'static str)> {
    let Datum::Typed(text, datatype) = literal.datum() else { return None };
    Some((text, datatype.strip_prefix(Xsd.namespace()).filter(|name| DATATYPES.contains(name))?))
}

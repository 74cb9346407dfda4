//! RDF terms to values and back, and the vocabularies that mean something to Prentice.

use std::collections::BTreeSet;

use oxrdf::{Literal, LiteralRef};
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::{Triple, dates, numbers};
use crate::model::{Datum, Field, Message, Value, message};

/// A plain name's IRI is this, followed by the name.
pub const NAMES: &str = "urn:prentice:name:";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RdfVocabulary {
    Rdf,
    Rdfs,
    Owl,
    Xsd,
    Prentice,
    Swrl,
}

impl RdfVocabulary {
    /// Those that an export has prefixes for.
    pub const USUAL: [RdfVocabulary; 5] =
        [RdfVocabulary::Rdf, RdfVocabulary::Rdfs, RdfVocabulary::Owl, RdfVocabulary::Xsd, RdfVocabulary::Prentice];

    /// The vocabulary that an IRI belongs to, and its name there.
    pub fn of(value: Value) -> Option<(RdfVocabulary, &'static str)> {
        let Datum::Iri(iri) = value.datum() else { return None };
        RdfVocabulary::USUAL
            .into_iter()
            .chain([RdfVocabulary::Swrl])
            .find_map(|vocabulary| Some((vocabulary, iri.strip_prefix(vocabulary.namespace())?)))
    }

    pub fn term(self, name: &str) -> Value {
        Value::iri(&format!("{}{name}", self.namespace()))
    }

    pub fn prefix(self) -> &'static str {
        match self {
            RdfVocabulary::Rdf => "rdf",
            RdfVocabulary::Rdfs => "rdfs",
            RdfVocabulary::Owl => "owl",
            RdfVocabulary::Xsd => "xsd",
            RdfVocabulary::Prentice => "prentice",
            RdfVocabulary::Swrl => "swrl",
        }
    }

    pub fn namespace(self) -> &'static str {
        match self {
            RdfVocabulary::Rdf => "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
            RdfVocabulary::Rdfs => "http://www.w3.org/2000/01/rdf-schema#",
            RdfVocabulary::Owl => "http://www.w3.org/2002/07/owl#",
            RdfVocabulary::Xsd => "http://www.w3.org/2001/XMLSchema#",
            RdfVocabulary::Prentice => "urn:prentice:",
            RdfVocabulary::Swrl => "http://www.w3.org/2003/11/swrl#",
        }
    }
}

pub fn is_blank(value: Value) -> bool {
    matches!(value.datum(), Datum::Blank(_))
}

/// Whether the value can be the subject of a triple.
pub fn is_resource(value: Value) -> bool {
    matches!(value.datum(), Datum::Name(_) | Datum::Iri(_) | Datum::Blank(_))
}

pub fn iri_of_name(name: &str) -> String {
    let mut iri = String::from(NAMES);
    for character in name.chars() {
        if character.is_alphanumeric() || matches!(character, '_' | '-') {
            iri.push(character);
        } else {
            iri.extend(character.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
        }
    }
    iri
}

/// The plain name that was exported as this IRI, or else the IRI.
pub fn value_of_iri(iri: &str) -> Value {
    match iri.strip_prefix(NAMES).and_then(|name| percent_decode_str(name).decode_utf8().ok()) {
        Some(name) if iri_of_name(&name) == iri => Value::name(&name),
        _ => Value::iri(iri),
    }
}

/// The literal's value and, if that would be exported differently, the literal itself.
pub fn value_of_literal(literal: LiteralRef<'_>) -> (Value, Option<Value>) {
    let (text, datatype) = (literal.value(), literal.datatype().as_str());
    if let Some(language) = literal.language() {
        return (Value::new(Datum::Tagged(text, language)), None);
    }
    let value = match datatype.strip_prefix(RdfVocabulary::Xsd.namespace()) {
        Some("string") => return (Value::text(text), None),
        Some("gYear") => dates::without_zone(text).parse().ok().map(Value::integer),
        Some("boolean") if matches!(text, "true" | "1") => Some(Value::name("true")),
        Some("boolean") if matches!(text, "false" | "0") => Some(Value::name("false")),
        Some(other) => numbers::read(text, other).or_else(|| dates::read(text, other)),
        None => None,
    };
    let as_written = || Value::new(Datum::Typed(text, datatype));
    match value {
        Some(value) if literal_of(value).is_some_and(|plain| plain.as_ref() == literal) => (value, None),
        Some(value) => (value, Some(as_written())),
        None => (as_written(), None),
    }
}

/// What `"text"^^datatype` is in the facts of an import.
pub fn value_of_typed(text: &str, datatype: &str) -> Value {
    value_of_literal(LiteralRef::new_typed_literal(text, oxrdf::NamedNodeRef::new_unchecked(datatype))).0
}

/// The literal that a number, date or instant is exported as.
pub fn spelled(value: Value) -> Option<Value> {
    literal_of(value).map(|literal| Value::new(Datum::Typed(literal.value(), literal.datatype().as_str())))
}

/// `None` for a resource.
pub fn literal_of(value: Value) -> Option<Literal> {
    use oxrdf::vocab::xsd;
    // ISO 8601 gives a year before 0 six digits, and XML Schema four.
    let with_short_year = || {
        let text = value.to_string();
        text.strip_prefix("-00").map_or_else(|| text.clone(), |rest| format!("-{rest}"))
    };
    Some(match value.datum() {
        Datum::Number(number) if number.is_integer() => Literal::new_typed_literal(number.to_string(), xsd::INTEGER),
        Datum::Number(number) => Literal::new_typed_literal(number.to_string(), xsd::DECIMAL),
        Datum::Date(_) => Literal::new_typed_literal(with_short_year(), xsd::DATE),
        Datum::Instant(_) => Literal::new_typed_literal(with_short_year(), xsd::DATE_TIME),
        Datum::Text(text) => Literal::new_simple_literal(text),
        Datum::Tagged(text, language) => Literal::new_language_tagged_literal_unchecked(text, language),
        Datum::Typed(text, datatype) => Literal::new_typed_literal(text, oxrdf::NamedNode::new_unchecked(datatype)),
        Datum::Name(_) | Datum::Iri(_) | Datum::Blank(_) | Datum::Unknown => return None,
    })
}

/// Such as `2 values of born, such as "2007-05-02T10:00:00Z"`.
pub fn described<'a>(triples: impl Iterator<Item = &'a Triple>) -> Option<Message> {
    let triples = Vec::from_iter(triples);
    let example = triples.first().and_then(|first| first.spelling.unwrap_or(first.object).as_str())?;
    let properties = BTreeSet::from_iter(triples.iter().map(|triple| triple.property));
    let properties = Field::list(properties);
    Some(match triples.len() {
        1 => message!(rdf_one_value, example, properties),
        count => message!(rdf_several_values, count, example, properties),
    })
}

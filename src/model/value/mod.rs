//! Values: four-byte handles that are equal exactly when their contents are.

mod instant;
mod interner;
mod leases;

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::Date;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

pub use instant::Instant;
pub use leases::{Lease, Scope};

/// A name, IRI, number, date, instant or text.
///
/// It is a four-byte handle, and cheap to copy. Names and texts are interned: each is kept once, until the process ends.
// `Ord` follows the contents. `Hash` follows the handle, which differs between runs, so nothing
// that a user sees may depend on the order of a hash table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

/// What a [`Value`] holds. Values of different kinds sort in this order, but instants sort among dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Datum<'a> {
    /// An exact number.
    Number(Decimal),
    /// A day.
    Date(Date),
    /// The name of an object or a category, such as `ann` or `granted`.
    Name(&'a str),
    /// An RDF name, in full.
    Iri(&'a str),
    /// An RDF blank node, by a label that is unique to its file.
    Blank(&'a str),
    /// Free text.
    Text(&'a str),
    /// RDF text and its language tag.
    Tagged(&'a str, &'a str),
    /// An RDF literal that is no number, date or text, and the IRI of its datatype.
    Typed(&'a str, &'a str),
    /// A day with a time.
    Instant(Instant),
    /// Stands for a missing value while a condition is evaluated. Never part of a fact.
    Unknown,
}

/// The kinds of value that users tell apart. IRIs and blank nodes are names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// An object or a category.
    Name,
    /// An exact number.
    Number,
    /// A day, or an instant.
    Date,
    /// Free text.
    Text,
}

const WHOLE: u32 = 1 << 31;
const HUNDREDTHS: u32 = 1 << 30;
const DATE: u32 = 1 << 29;
/// Marks an interned value that is no name, so that the kind of a name is known without reading the table.
const NO_NAME: u32 = 1 << 28;

impl Value {
    pub(crate) const UNKNOWN: Value = Value(0);
    pub(super) const SHARED: Value = Value(1);
    pub(super) const EMPTY_TEXT: Value = Value(NO_NAME | 2);
    pub(super) const ABSENT: Value = Value(3);
    pub(super) const SPELLING: Value = Value(4);
    /// The name `object`: as a domain, range or parent it stands for every concept.
    pub(crate) const OBJECT: Value = Value(5);

    /// The value that holds `datum`.
    pub fn new(datum: Datum<'_>) -> Value {
        match datum {
            Datum::Number(number) => Value::number(number),
            Datum::Date(date) => Value::date(date),
            // The case of a language tag means nothing.
            Datum::Tagged(text, language) => leases::intern(Datum::Tagged(text, &language.to_lowercase())),
            _ => leases::intern(datum),
        }
    }

    /// The name of an object or a category, such as `ann` or `granted`.
    pub fn name(name: &str) -> Value {
        Value::new(Datum::Name(name))
    }

    /// An RDF name, given in full.
    pub fn iri(iri: &str) -> Value {
        Value::new(Datum::Iri(iri))
    }

    /// Free text. It never equals a name with the same letters.
    pub fn text(text: &str) -> Value {
        Value::new(Datum::Text(text))
    }

    /// A whole number.
    #[inline]
    pub fn integer(number: i64) -> Value {
        Value::inline(WHOLE, number.into()).unwrap_or_else(|| leases::intern(Datum::Number(number.into())))
    }

    /// An exact number. `1.50` and `1.5` are the same value.
    pub fn number(number: Decimal) -> Value {
        let number = number.normalize();
        let inline = match number.scale() {
            0 => Value::inline(WHOLE, number.mantissa()),
            1 => Value::inline(HUNDREDTHS, number.mantissa() * 10),
            2 => Value::inline(HUNDREDTHS, number.mantissa()),
            _ => None,
        };
        inline.unwrap_or_else(|| leases::intern(Datum::Number(number)))
    }

    /// A day.
    pub fn date(date: Date) -> Value {
        let packed = i32::from(date.year()) << 9 | i32::from(date.month()) << 5 | i32::from(date.day());
        Value(DATE | (packed + (DATE / 2) as i32) as u32)
    }

    /// A day with a time.
    pub fn instant(instant: Instant) -> Value {
        Value::new(Datum::Instant(instant))
    }

    /// The date or instant that ISO 8601 writes so.
    pub(crate) fn of_iso(text: &str) -> Option<Value> {
        text.parse().map(Value::instant).or_else(|_| text.parse().map(Value::date)).ok()
    }

    /// The bits below `tag` hold `number`, shifted so that handles with one tag sort by value.
    #[inline]
    fn inline(tag: u32, number: i128) -> Option<Value> {
        let shifted = u32::try_from(number + i128::from(tag / 2)).ok()?;
        (shifted < tag).then_some(Value(tag | shifted))
    }

    #[inline]
    fn payload(self, tag: u32) -> i32 {
        (self.0 - tag) as i32 - (tag / 2) as i32
    }

    /// What it holds, to match on.
    pub fn datum(self) -> Datum<'static> {
        match self.0 {
            WHOLE.. => Datum::Number(self.payload(WHOLE).into()),
            HUNDREDTHS.. => Datum::Number(Decimal::new(self.payload(HUNDREDTHS).into(), 2).normalize()),
            DATE.. => {
                let packed = self.payload(DATE);
                Datum::Date(jiff::civil::date((packed >> 9) as i16, (packed >> 5 & 15) as i8, (packed & 31) as i8))
            }
            handle => interner::resolve(handle & !NO_NAME),
        }
    }

    /// Whether it is a name, a number, a date or text.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.0 {
            HUNDREDTHS.. => Kind::Number,
            DATE.. => Kind::Date,
            NO_NAME.. => self.datum().kind(),
            _ => Kind::Name,
        }
    }

    /// The kind of every value whose handle lies between these two, if the handles alone tell it.
    pub(crate) fn kind_between([least, most]: [u32; 2]) -> Option<Kind> {
        match (least, most) {
            (HUNDREDTHS.., _) => Some(Kind::Number),
            (DATE.., ..HUNDREDTHS) => Some(Kind::Date),
            (_, ..NO_NAME) => Some(Kind::Name),
            _ => None,
        }
    }

    /// Whether the value lies on a scale, and so is generalised to an interval.
    pub(crate) fn is_ordered(self) -> bool {
        matches!(self.kind(), Kind::Number | Kind::Date)
    }

    /// The value, if it is a whole number small enough for arithmetic's fast path.
    #[inline]
    pub(crate) fn as_small_integer(self) -> Option<i32> {
        (self.0 >= WHOLE).then(|| self.payload(WHOLE))
    }

    /// The number, if it is one.
    pub fn as_number(self) -> Option<Decimal> {
        match self.datum() {
            Datum::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The size of an RDF number that is too large to calculate with, and is therefore kept as it was written.
    #[inline]
    pub(crate) fn as_huge_number(self) -> Option<f64> {
        let Datum::Typed(text, datatype) = self.interned_non_name()? else { return None };
        let datatype = datatype.strip_prefix("http://www.w3.org/2001/XMLSchema#")?;
        let is_numeric = matches!(datatype, "double" | "float" | "decimal" | "integer");
        text.parse().ok().filter(|size: &f64| is_numeric && size.abs() > 7.9e28)
    }

    /// The order of two numbers, if one of them is too large to calculate with.
    #[inline]
    pub(crate) fn compare_huge(self, other: Value) -> Option<Ordering> {
        self.as_huge_number().or(other.as_huge_number())?;
        let size = |value: Value| value.as_huge_number().or(value.as_number().map(|_| 0.0));
        size(self)?.partial_cmp(&size(other)?)
    }

    /// The day, if it is a date or an instant.
    pub fn as_date(self) -> Option<Date> {
        match self.datum() {
            Datum::Date(date) => Some(date),
            Datum::Instant(instant) => Some(instant.day()),
            _ => None,
        }
    }

    /// The instant, if it is one.
    #[inline]
    pub fn as_instant(self) -> Option<Instant> {
        match self.interned_non_name()? {
            Datum::Instant(instant) => Some(instant),
            _ => None,
        }
    }

    /// The order that conditions test; `None` for values of different kinds. Beside a date, an instant is its day.
    #[inline]
    pub(crate) fn compare(self, other: Value) -> Option<Ordering> {
        if self.shares_tag(other) || self == other {
            return Some(self.0.cmp(&other.0));
        }
        match (self.datum(), other.datum()) {
            (Datum::Instant(own), Datum::Instant(other)) => Some(own.since_epoch().cmp(&other.since_epoch())),
            (Datum::Instant(own), Datum::Date(other)) => Some(own.day().cmp(&other)),
            (Datum::Date(own), Datum::Instant(other)) => Some(own.cmp(&other.day())),
            (Datum::Typed(..), _) | (_, Datum::Typed(..)) if let Some(order) = self.compare_huge(other) => Some(order),
            (own, theirs) => (self.kind() == other.kind()).then(|| own.cmp(&theirs)),
        }
    }

    /// Whether both are stored in their handles in the same way, so that the handles sort as the values do.
    #[inline]
    fn shares_tag(self, other: Value) -> bool {
        self.0 >= DATE && self.0.leading_zeros() == other.0.leading_zeros()
    }

    /// The characters of a name, IRI, blank node or text.
    pub fn as_str(self) -> Option<&'static str> {
        match self.datum() {
            Datum::Name(text)
            | Datum::Iri(text)
            | Datum::Blank(text)
            | Datum::Text(text)
            | Datum::Tagged(text, _)
            | Datum::Typed(text, _) => Some(text),
            Datum::Number(_) | Datum::Date(_) | Datum::Instant(_) | Datum::Unknown => None,
        }
    }

    /// The last segment of an IRI, by which it can be typed and shown.
    pub fn local_name(self) -> Option<&'static str> {
        self.datum().local_name()
    }

    /// Whether it is one of the words `yes`, `no`, `true` and `false`.
    pub fn is_yes_or_no(self) -> bool {
        matches!(self.datum(), Datum::Name("yes" | "no" | "true" | "false"))
    }

    /// Whether it is a blank node or a term of RDF, RDFS, OWL or SWRL: as a predicate, it says nothing about the user's
    /// field.
    pub(crate) fn is_rdf_machinery(self) -> bool {
        const VOCABULARIES: [&str; 4] =
            ["1999/02/22-rdf-syntax-ns#", "2000/01/rdf-schema#", "2002/07/owl#", "2003/11/swrl#"];
        match self.datum() {
            Datum::Blank(_) => true,
            Datum::Iri(iri) => iri
                .strip_prefix("http://www.w3.org/")
                .is_some_and(|path| VOCABULARIES.iter().any(|vocabulary| path.starts_with(vocabulary))),
            _ => false,
        }
    }

    /// The handle itself, for hashing.
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// The value whose [`Value::bits`] these are.
    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Value {
        Value(bits)
    }

    /// About where a number or a day lies among those of its kind.
    pub(crate) fn position(self) -> Option<f64> {
        match self.0 {
            WHOLE.. => Some(self.payload(WHOLE).into()),
            DATE..HUNDREDTHS => Some(self.0.into()),
            _ => self.as_number()?.to_f64(),
        }
    }

    /// Sorts in the usual order. Many names, or many IRIs, are mostly told apart by eight bytes that are read only once.
    pub(crate) fn sort(values: &mut [Value]) {
        let first = values.first().map(|value| value.datum());
        let bytes = |value: &Value| match (first?, value.datum()) {
            (Datum::Name(_), Datum::Name(text)) | (Datum::Iri(_), Datum::Iri(text)) => Some(text.as_bytes()),
            _ => None,
        };
        let Some(texts) = values.iter().map(bytes).collect::<Option<Vec<&[u8]>>>() else {
            return values.sort_unstable();
        };
        let common = |most, text: &&[u8]| texts[0].iter().zip(*text).take(most).take_while(|(a, b)| a == b).count();
        let shared = texts.iter().fold(usize::MAX, common);
        let start =
            |text: &[u8]| u64::from_be_bytes(std::array::from_fn(|at| text.get(shared + at).copied().unwrap_or(0)));
        let mut keyed = Vec::from_iter(texts.iter().map(|text| start(text)).zip(values.iter().copied()));
        keyed.sort_unstable();
        values.iter_mut().zip(keyed).for_each(|(value, (_, sorted))| *value = sorted);
    }

    /// A quick sign that none of the values is repeated: their handles rise, as those of a new table's keys do.
    pub(crate) fn are_plainly_different(values: impl Iterator<Item = Value>) -> bool {
        values.is_sorted_by(|one, next| one.0 < next.0)
    }

    /// A small, dense number for each interned value.
    #[inline]
    pub(crate) fn slot(self) -> Option<usize> {
        (self.0 < DATE).then_some((self.0 & !NO_NAME) as usize)
    }

    /// The value whose [`Value::slot`] this is.
    pub(crate) fn from_slot(slot: usize) -> Value {
        Value::interned(slot as u32, interner::resolve(slot as u32))
    }

    fn interned(id: u32, datum: Datum<'_>) -> Value {
        Value(if datum.kind() == Kind::Name { id } else { id | NO_NAME })
    }

    #[inline]
    fn interned_non_name(self) -> Option<Datum<'static>> {
        (NO_NAME..DATE).contains(&self.0).then(|| self.datum())
    }

    /// The memory that interned values take.
    pub(crate) fn interned_bytes() -> usize {
        interner::bytes()
    }

    /// All that this thread has ever added to [`Value::interned_bytes`].
    pub(crate) fn interned_bytes_of_thread() -> usize {
        interner::bytes_of_thread()
    }
}

impl<'a> Datum<'a> {
    fn kind(self) -> Kind {
        match self {
            Datum::Number(_) => Kind::Number,
            Datum::Date(_) | Datum::Instant(_) => Kind::Date,
            Datum::Text(_) | Datum::Tagged(..) | Datum::Typed(..) => Kind::Text,
            Datum::Name(_) | Datum::Iri(_) | Datum::Blank(_) | Datum::Unknown => Kind::Name,
        }
    }

    /// See [`Value::local_name`].
    pub fn local_name(self) -> Option<&'a str> {
        let Datum::Iri(iri) = self else { return None };
        let trimmed = iri.trim_end_matches(['/', '#']);
        let (_, local) = trimmed.rsplit_once(['/', '#']).or_else(|| trimmed.rsplit_once(':'))?;
        (!local.is_empty()).then_some(local)
    }

    /// The length of its characters.
    pub(crate) fn string_bytes(self) -> usize {
        let mut bytes = 0;
        self.map_strings(|text| {
            bytes += text.len();
            ""
        });
        bytes
    }

    pub(super) fn map_strings<'b>(self, mut map: impl FnMut(&str) -> &'b str) -> Datum<'b> {
        match self {
            Datum::Number(number) => Datum::Number(number),
            Datum::Date(date) => Datum::Date(date),
            Datum::Instant(instant) => Datum::Instant(instant),
            Datum::Name(text) => Datum::Name(map(text)),
            Datum::Iri(text) => Datum::Iri(map(text)),
            Datum::Blank(text) => Datum::Blank(map(text)),
            Datum::Text(text) => Datum::Text(map(text)),
            Datum::Tagged(text, language) => Datum::Tagged(map(text), map(language)),
            Datum::Typed(text, datatype) => Datum::Typed(map(text), map(datatype)),
            Datum::Unknown => Datum::Unknown,
        }
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        if self.shares_tag(*other) || self == other {
            return self.0.cmp(&other.0);
        }
        match (self.datum(), other.datum()) {
            (Datum::Date(day), Datum::Instant(instant)) => Instant::start_of(day).cmp(&instant).then(Ordering::Less),
            (Datum::Instant(own), Datum::Instant(other)) => own.cmp(&other),
            (own, Datum::Instant(instant)) => own.cmp(&Datum::Date(instant.day())),
            (Datum::Instant(_), _) => other.cmp(self).reverse(),
            (own, other) => own.cmp(&other),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The bare contents, with an IRI by its local name: for messages, never for parsing again.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.as_small_integer() {
            return whole.fmt(out);
        }
        match self.datum() {
            Datum::Number(number) => number.fmt(out),
            Datum::Date(date) => date.fmt(out),
            Datum::Instant(instant) => instant.fmt(out),
            Datum::Blank(label) => write!(out, "_:{label}"),
            Datum::Unknown => out.write_str("_"),
            _ => out.write_str(self.local_name().or(self.as_str()).unwrap_or_default()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.datum().fmt(out)
    }
}

impl Kind {
    /// Its name in the language, such as `number`.
    pub fn keyword(self) -> &'static str {
        match self {
            Kind::Name => "name",
            Kind::Number => "number",
            Kind::Date => "date",
            Kind::Text => "text",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.keyword())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_a_few_bytes_gives_the_usual_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            let mut value = || {
                let rest = String::from_iter((0..rng.u8(..12)).map(|_| ['a', 'a', 'a', 'é', '\0'][rng.usize(..5)]));
                let make = [Value::name, Value::iri, Value::text][if round < 40 { round % 2 } else { rng.usize(..3) }];
                make(&format!("{}{rest}", "start".repeat(round % 3)))
            };
            let mut values = Vec::from_iter((0..round).map(|_| value()));
            let mut expected = values.clone();
            expected.sort();
            Value::sort(&mut values);
            assert_eq!(values, expected);
        }
    }

    #[test]
    fn handles_keep_the_equality_and_order_of_their_contents() {
        let mut rng = fastrand::Rng::with_seed(1);
        let data: Vec<Datum> = (0..300)
            .map(|_| match rng.u8(..4) {
                0 => Datum::Date(jiff::civil::date(rng.i16(-9999..=9999), rng.i8(1..=12), rng.i8(1..=28))),
                1 => Datum::Name(["a", "b", "shared"][rng.usize(..3)]),
                _ => {
                    let near = [0, 1 << 29, 1 << 30, -(1 << 29), -(1 << 30), 1 << 40][rng.usize(..6)];
                    Datum::Number(Decimal::new(near + rng.i64(-20..20), rng.u32(..4)))
                }
            })
            .collect();
        for &a in &data {
            assert_eq!(Value::new(a).datum(), a);
            for &b in &data {
                assert_eq!(Value::new(a).cmp(&Value::new(b)), a.cmp(&b), "{a:?} {b:?}");
                assert_eq!(Value::new(a) == Value::new(b), a == b, "{a:?} {b:?}");
            }
        }
    }

    #[test]
    fn constants_are_what_they_say() {
        assert_eq!(Value::OBJECT, Value::name("object"));
        assert_eq!(Value::SHARED, Value::name("shared"));
        assert_eq!(Value::EMPTY_TEXT, Value::text(""));
    }
}

//! The one error type: a cause with a code and fields, and the place that it concerns.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Abbreviations, Binding, Clause, Field, Kind, Message, Origin, Term, Value, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a statement or a file was refused. It displays as its place and its message.
// Boxed, so that a `Result` stays small on the paths that succeed.
#[derive(Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: Message,
    /// What it is about, from the inside outwards.
    contexts: Vec<Message>,
    suggestions: Vec<Field>,
    /// What a higher layer has to add after the cause.
    remarks: Vec<Message>,
    place: Option<Place>,
    culprit: Option<String>,
    circumstances: Vec<Circumstances>,
    abbreviations: Abbreviations,
    /// All of that in words, once `render` has been asked.
    text: OnceLock<String>,
}

impl PartialEq for Details {
    fn eq(&self, other: &Details) -> bool {
        (self.kind, &self.cause, &self.contexts, &self.place)
            == (other.kind, &other.cause, &other.contexts, &other.place)
    }
}

impl Eq for Error {}

/// Where a calculation failed, for a layer that can spell out clauses and names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circumstances {
    /// `None` in the conditions of a query or a rule.
    pub clause: Option<Arc<Clause>>,
    /// The row at fault.
    pub values: Binding,
}

impl Circumstances {
    pub fn object(&self) -> Option<Value> {
        self.values.values().copied().find(|value| value.kind() == Kind::Name)
    }
}

/// The broad class of an [`Error`]. [`Error::code`] names the exact cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text ends inside a statement.
    Incomplete,
    /// The caller may not do this.
    Forbidden,
    /// It ran out of time or memory, or the input is past a stated limit.
    Limit,
    /// The session's cancel flag was set.
    Cancelled,
    /// The change was based on something that has changed since.
    Conflict,
    /// The store could not be opened, read or written.
    Storage,
    /// The statement or file is wrong. A kind that only a newer server knows is read as this too.
    #[serde(other)]
    Invalid,
}

/// A place in a file, or in typed text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// `None` for typed text.
    pub file: Option<String>,
    /// From 1; 0 if the error concerns the whole file.
    pub line: u32,
    /// In characters, from 1; 0 if the error concerns the whole line.
    pub column: u32,
    /// How many characters to underline.
    pub length: u32,
    /// The line itself, where it is at hand.
    pub text: Option<String>,
}

impl Error {
    /// An error of kind [`ErrorKind::Invalid`] in your own words, with the code `other`. Messages start in lower
    /// case and have no full stop.
    pub fn new(message: impl Into<String>) -> Error {
        Error::of_kind(ErrorKind::Invalid, message)
    }

    /// The same, of any kind.
    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::caused_by(kind, message!(other, text = message.into()))
    }

    pub(crate) fn caused_by(kind: ErrorKind, cause: Message) -> Error {
        let (contexts, suggestions, remarks, place, culprit, circumstances, abbreviations, text) = Default::default();
        Error(Box::new(Details {
            kind,
            cause,
            contexts,
            suggestions,
            remarks,
            place,
            culprit,
            circumstances,
            abbreviations,
            text,
        }))
    }

    /// For a change that alters its text.
    fn details(&mut self) -> &mut Details {
        self.0.text.take();
        &mut self.0
    }

    /// Sets the place, unless it already has one.
    pub fn at(mut self, place: Place) -> Error {
        self.0.place.get_or_insert(place);
        self
    }

    /// Replaces the place, for a layer that knows where the text came from.
    pub(crate) fn moved_to(mut self, place: Option<Place>) -> Error {
        self.0.place = place;
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    /// Puts a remark after its message. The code stays that of the cause.
    pub(crate) fn remarking(mut self, remark: Message) -> Error {
        self.details().remarks.push(remark);
        self
    }

    /// Sets the place to where something was stated, if that was in a file.
    pub(crate) fn at_origin(self, origin: Origin) -> Error {
        match origin.source.path() {
            Some(path) => self.at(Place { file: Some(path.to_owned()), line: origin.line, ..Place::default() }),
            None => self,
        }
    }

    /// Puts what the error is about in front of its message.
    pub(crate) fn about(mut self, context: Message) -> Error {
        self.details().contexts.push(context);
        self
    }

    /// The same, without what [`about`](Error::about) added under that code.
    pub(crate) fn without_context(&self, code: &str) -> Error {
        let mut error = self.clone();
        error.details().contexts.retain(|context| context.code() != code);
        error
    }

    /// Names the value or variable at fault, so that it can be underlined in the statement.
    pub fn blaming(mut self, culprit: impl fmt::Display) -> Error {
        self.0.culprit = Some(culprit.to_string());
        self
    }

    /// Blames `name`, and appends those of `known` that it might be a slip for.
    pub(crate) fn suggesting(self, name: Value, known: impl IntoIterator<Item = Value>) -> Error {
        let near = nearest(&name.to_string(), known.into_iter().map(|value| value.to_string()));
        self.suggesting_words(near).blaming(name)
    }

    pub(crate) fn suggesting_words(mut self, words: Vec<String>) -> Error {
        self.details().suggestions.extend(words.into_iter().map(Field::Text));
        self
    }

    /// Adds circumstances around those that it has.
    pub(crate) fn within(mut self, circumstances: Circumstances) -> Error {
        self.details().circumstances.push(circumstances);
        self
    }

    /// Says how its IRIs are written, unless a statement inside this one has.
    pub(crate) fn abbreviating(mut self, abbreviations: impl FnOnce() -> Abbreviations) -> Error {
        if self.0.abbreviations.0.is_none() {
            self.details().abbreviations = abbreviations();
        }
        self
    }

    /// From the failed calculation outwards.
    pub(crate) fn circumstances(&self) -> &[Circumstances] {
        &self.0.circumstances
    }

    /// If it is a failed calculation, names the rule that asked for it.
    pub(crate) fn in_rule(self, rule: Value) -> Error {
        if self.circumstances().is_empty() { self } else { self.about(message!(in_rule, rule = Field::Label(rule))) }
    }

    /// The broad class of the cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// A short name for the cause, such as `unknown_rule`. Unlike the wording, it stays the same between releases.
    pub fn code(&self) -> &str {
        self.0.cause.code()
    }

    pub(crate) fn cause(&self) -> &Message {
        &self.0.cause
    }

    /// All that it says but its place, to quote in another message.
    pub(crate) fn as_message(&self) -> Message {
        let circumstances = self.circumstances().iter().filter(|one| one.clause.is_some() || !one.values.is_empty());
        let circumstances = circumstances.map(|Circumstances { clause, values }| {
            let values =
                values.iter().map(|(&variable, &value)| message!(variable_has, variable, value = Term::Value(value)));

            message!(circumstances, clause = clause.clone(), values = Field::list(values))
        });
        message!(
            whole_error,
            contexts = Field::list(self.0.contexts.iter().rev().cloned()),
            cause = self.cause().clone(),
            suggestions = self.suggestions().to_vec(),
            circumstances = Field::list(circumstances),
            remarks = self.0.remarks.clone()
        )
    }

    /// The same, after its file, line and column.
    pub(crate) fn with_place(&self) -> Message {
        let Place { file, line, column, .. } = self.place().cloned().unwrap_or_default();
        let numbers = [line, column].into_iter().take_while(|&number| number > 0).map(Field::from);
        message!(
            error_at,
            place = Field::list(file.map(Field::Text).into_iter().chain(numbers)),
            error = self.as_message()
        )
    }

    /// What a misspelt name may have been meant for.
    pub(crate) fn suggestions(&self) -> &[Field] {
        &self.0.suggestions
    }

    pub(crate) fn abbreviations(&self) -> &Abbreviations {
        &self.0.abbreviations
    }

    /// What `write` gives, which is worked out once.
    pub(crate) fn text(&self, write: impl FnOnce() -> String) -> &str {
        self.0.text.get_or_init(write)
    }

    /// Where the fault is, if it is in a text or a file.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The value or variable at fault, as it is written.
    pub fn culprit(&self) -> Option<&str> {
        self.0.culprit.as_deref()
    }
}

impl std::error::Error for Error {}

/// Up to three of `known` that `typed` could be a slip for, nearest first.
pub fn nearest(typed: &str, known: impl IntoIterator<Item = String>) -> Vec<String> {
    const LONGEST: usize = 200;
    if typed.len() > LONGEST {
        return Vec::new();
    }
    let folded = typed.to_lowercase();
    let tolerance = (folded.chars().count() / 3).clamp(1, 3);
    let mut near: Vec<(usize, String)> = known
        .into_iter()
        .filter(|name| name != typed && name.len() <= LONGEST)
        .filter_map(|name| {
            let other = name.to_lowercase();
            let close = other.len().abs_diff(folded.len()) <= 2 * tolerance;
            let distance = close.then(|| strsim::osa_distance(&folded, &other)).filter(|&d| d <= tolerance);
            let part = (folded.len() >= 4 && other.contains(&folded)).then_some(tolerance + 1);
            Some((distance.or(part)?, name))
        })
        .collect();
    near.sort();
    near.dedup();
    let best = near.first().map(|(distance, _)| *distance);
    near.into_iter().take_while(|(distance, _)| Some(*distance) == best).take(3).map(|(_, name)| name).collect()
}

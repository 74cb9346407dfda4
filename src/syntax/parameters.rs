//! Values for the `$name` placeholders of a text.
//!
//! Each parameter is parsed separately, as exactly the piece that the grammar expects at its placeholder. This prevents
//! injection: no parameter can add to the statement around it, or end it.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::lexer::{Tok, token_at, tokens};
use super::place::Anchor;
use super::quoting::{is_plain_name, quote, quote_iri};
use super::reader::TokenReader;
use super::{Names, Role, Written, parse_atom, parse_task, parse_value};
use crate::model::{Atom, Error, ErrorKind, MAX_ARITY, Result, Term, Value, error, message};

/// The value of a placeholder: a list of items, each as it would be typed. Most parameters have one item.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter(Vec<String>);

/// Parameters by their names, without the `$`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters(BTreeMap<String, Parameter>);

/// A fact, task or solution that a caller passes by itself, not as part of a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    /// As it would be typed.
    Typed(String),
    /// Its name, and a list of its arguments.
    Parts(String, Parameter),
}

impl Parameter {
    pub fn name(name: &str) -> Parameter {
        Parameter::typed(quote(name, '\''))
    }

    pub fn iri(iri: &str) -> Parameter {
        Parameter::typed(quote_iri(iri))
    }

    pub fn text(text: &str) -> Parameter {
        Parameter::typed(quote(text, '"'))
    }

    pub fn number(number: Decimal) -> Parameter {
        Parameter::typed(number.to_string())
    }

    pub fn date(date: Date) -> Parameter {
        Parameter::typed(date.to_string())
    }

    /// A value, fact, task, step or condition as it would be typed.
    pub fn typed(piece: impl Into<String>) -> Parameter {
        Parameter(vec![piece.into()])
    }

    /// A parameter for a placeholder where the grammar takes a comma-separated list.
    pub fn list(items: impl IntoIterator<Item = Parameter>) -> Parameter {
        Parameter(items.into_iter().flat_map(|item| item.0).collect())
    }

    pub fn values(&self, names: &dyn Names) -> Result<Vec<Value>> {
        self.0.iter().map(|item| parse_value(item, names)).collect()
    }
}

impl Phrase {
    /// `role` says how the phrase's name is resolved.
    pub fn atom(&self, role: Role, names: &dyn Names) -> Result<Atom> {
        match self {
            Phrase::Typed(text) if role == Role::Label => parse_task(text, names),
            Phrase::Typed(text) => parse_atom(text, names),
            Phrase::Parts(name, arguments) if (1..=MAX_ARITY).contains(&arguments.0.len()) => {
                let name = names.resolve(Written::Plain(name), role)?;
                Ok(Atom::new(name, arguments.values(names)?.into_iter().map(Term::Value)))
            }
            Phrase::Parts(name, _) => Err(error!(arity_out_of_range, name = Value::name(name), most = MAX_ARITY)),
        }
    }
}

/// For a person to read, never for parsing.
impl fmt::Display for Parameter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(|item| without_needless_quotes(item))).join(", "))
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Phrase::Typed(text) => out.write_str(text),
            Phrase::Parts(name, arguments) => write!(out, "{name}({arguments})"),
        }
    }
}

impl Parameters {
    pub const NONE: Parameters = Parameters(BTreeMap::new());

    pub fn with(mut self, name: &str, parameter: Parameter) -> Parameters {
        self.0.insert(name.to_owned(), parameter);
        self
    }

    /// Wraps `names` so that it also resolves these parameters.
    pub fn beside<'a>(&'a self, names: &'a dyn Names) -> impl Names {
        NamesWithParameters { names, parameters: self }
    }

    /// `text` with its parameters substituted, cut to about `length` bytes. It is for display, and must never be
    /// parsed.
    pub fn describe(&self, text: &str, length: usize) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for token in tokens(text, 0) {
            if out.len() + token.start - done > length {
                return out + &text[done..token.start] + "…";
            }
            if let Some(parameter) = token.of(text).strip_prefix('$').and_then(|name| self.0.get(name)) {
                out = out + &text[done..token.start] + &parameter.to_string();
                done = token.end;
            }
        }
        out + &text[done..]
    }
}

impl FromIterator<(String, Parameter)> for Parameters {
    fn from_iter<I: IntoIterator<Item = (String, Parameter)>>(pairs: I) -> Parameters {
        Parameters(pairs.into_iter().collect())
    }
}

fn without_needless_quotes(item: &str) -> &str {
    item.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).filter(|name| is_plain_name(name)).unwrap_or(item)
}

struct NamesWithParameters<'a> {
    names: &'a dyn Names,
    parameters: &'a Parameters,
}

impl Names for NamesWithParameters<'_> {
    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value> {
        self.names.resolve(written, role)
    }

    fn abbreviate(&self, iri: Value) -> Option<Written<'_>> {
        self.names.abbreviate(iri)
    }

    fn is_feature(&self, name: &str) -> bool {
        self.names.is_feature(name)
    }

    fn typed(&self, text: &str, datatype: &str) -> Value {
        self.names.typed(text, datatype)
    }

    fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.0.get(name)
    }
}

impl TokenReader<'_> {
    /// Whether the current token is a parameter that stands for a whole fact, step or condition. In `$f(a)` or
    /// `$x > 3`, it stands only for the start of one.
    pub(super) fn at_whole_parameter(&self) -> bool {
        self.at(Tok::Parameter) && !matches!(self.peek(), Tok::Open | Tok::Then) && !self.peek().is_operator()
    }

    /// Parses the current parameter with `read`. It must have exactly one item.
    pub(super) fn bound<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let token = self.token;
        let mut items = self.bound_items(read)?;
        let message = || message!(parameter_is_list, parameter = token.of(self.source.text));
        items.pop().filter(|_| items.is_empty()).ok_or_else(|| self.error_at(token, message()))
    }

    /// Parses each item of the current parameter with `read`.
    pub(super) fn bound_items<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (names, placeholder) = (self.names, self.written());
        let Some(Parameter(items)) = names.parameter(&placeholder[1..]).filter(|_| !self.is_in_parameter) else {
            return Err(self.error(message!(parameter_missing, parameter = placeholder)));
        };
        let mut pieces = Vec::with_capacity(items.len());
        for item in items {
            let mut inner = TokenReader::new(Anchor::start_of(item), token_at(item, 0), names);
            (inner.is_in_parameter, inner.anonymous, inner.literals) = (true, self.anonymous, self.literals);
            let piece = read(&mut inner).and_then(|piece| inner.expect(Tok::End, &message!(want_end)).map(|()| piece));
            // More typing cannot complete a parameter, so its errors are never of the kind `Incomplete`.
            pieces.push(piece.map_err(|error: Error| {
                let place = self.source.place(self.token.start..self.token.end);
                error
                    .about(message!(in_parameter, parameter = placeholder))
                    .with_kind(ErrorKind::Invalid)
                    .moved_to(Some(place))
            })?);
            (self.anonymous, self.literals) = (inner.anonymous, inner.literals);
        }
        self.advance();
        Ok(pieces)
    }
}

//! Values, terms, atoms and templates.

use std::borrow::Cow;
use std::str::FromStr;

use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::model::{
    Allowance, Atom, Datum, Fact, Instant, MAX_ARITY, Message, Piece, Predicate, Result, Template, Term, Value, Values,
    Var, error, message,
};
use crate::syntax::lexer::{Tok, token_at, tokens};
use crate::syntax::place::{Anchor, clip};
use crate::syntax::quoting::unquote;
use crate::syntax::reader::TokenReader;
use crate::syntax::{Role, Written};

/// The most bytes in one name, IRI or text.
const MAX_TOKEN_BYTES: usize = 16 << 20;

impl<'a> TokenReader<'a> {
    pub(in crate::syntax) fn value(&mut self) -> Result<Value> {
        match self.token.kind {
            Tok::Parameter => self.bound(TokenReader::value),
            kind if kind.is_name() => self.thing(),
            Tok::Number => self.number().map(Value::number),
            Tok::Minus if self.peek() == Tok::Number => {
                self.advance();
                self.number().map(|number| Value::number(-number))
            }
            Tok::Date => self.date().map(Value::date),
            Tok::Instant => self.instant().map(Value::instant),
            Tok::Text => self.text_value(),
            _ => self.name(Role::Thing, &message!(want_value)),
        }
    }

    /// `f(a, ?x)` or `no f(?x)`.
    pub(in crate::syntax) fn atom_or_absence(&mut self) -> Result<Atom> {
        if self.at_whole_parameter() {
            return self.bound(TokenReader::atom_or_absence);
        }
        if !self.at_absence() {
            return self.atom(Role::Predicate);
        }
        self.advance();
        self.absent_atom()
    }

    pub(super) fn at_absence(&self) -> bool {
        self.at_word("no") && self.peek().is_name()
    }

    /// What follows `no` in a fact.
    pub(super) fn absence(&mut self) -> Result<Fact> {
        let start = self.token.start;
        let atom = self.absent_atom()?;
        self.ground(&atom, start, &message!(fact_has_variable))
    }

    fn absent_atom(&mut self) -> Result<Atom> {
        let first = self.token;
        let Atom { name, terms } = self.atom(Role::Predicate)?;
        match terms[..] {
            [subject] => Ok(Atom::new(Predicate::ABSENT.name, [Term::Value(name), subject])),
            _ => Err(self.error_at(first, message!(absence_arguments, feature = name))),
        }
    }

    pub(in crate::syntax) fn atom(&mut self, role: Role) -> Result<Atom> {
        if self.at(Tok::Parameter) && self.peek() != Tok::Open {
            return self.bound(|inner| inner.atom(role));
        }
        let name = self.name(role, &if role == Role::Label { message!(want_task) } else { message!(want_name) })?;
        if !self.eat(Tok::Open) {
            return Err(self.expected(&message!(want_arguments, name = clip(&name.to_string(), 40))));
        }
        if self.at(Tok::Close) {
            return Err(self.error(message!(arguments_missing)));
        }
        let mut terms = Vec::with_capacity(2);
        loop {
            if terms.len() == MAX_ARITY {
                return Err(self.past_limit(message!(too_many_arguments, most = MAX_ARITY)));
            }
            terms.push(self.term()?);
            match self.token.kind {
                Tok::Comma => self.advance(),
                Tok::Close => break,
                Tok::Word | Tok::Number if self.previous.kind == Tok::Word => {
                    return Err(self.error(message!(comma_missing)));
                }
                Tok::Open | Tok::Plus | Tok::Minus | Tok::Star
                    if self.previous.kind != Tok::Word || self.at(Tok::Open) =>
                {
                    return Err(self.error(message!(argument_calculated)));
                }
                _ => return Err(self.expected(&message!(want_comma_or_bracket))),
            }
        }
        self.advance();
        Ok(Atom { name, terms })
    }

    /// Converts `atom` to a fact. If it has a variable, fails with `complaint` at the first variable after the byte
    /// `start`.
    pub(super) fn ground(&self, atom: &Atom, start: usize, complaint: &Message) -> Result<Fact> {
        let mut values = Values::new();
        for term in &atom.terms {
            let Term::Value(value) = *term else {
                let variable =
                    tokens(self.source.text, start).find(|t| matches!(t.kind, Tok::Variable | Tok::Wildcard));
                return Err(self.error_at(variable.unwrap_or(self.token), complaint.clone()));
            };
            values.push(value);
        }
        Ok(Fact { name: atom.name, values })
    }

    pub(super) fn term(&mut self) -> Result<Term> {
        Allowance::check()?;
        match self.token.kind {
            Tok::Variable => self.variable().map(Term::Var),
            Tok::Wildcard => {
                self.advance();
                Ok(Term::Var(self.fresh_variable()))
            }
            _ => self.value().map(Term::Value),
        }
    }

    pub(super) fn variable(&mut self) -> Result<Var> {
        if !self.at(Tok::Variable) {
            return Err(self.expected(&message!(want_variable)));
        }
        let variable = Var::named(&self.contents()?[1..]);
        self.advance();
        Ok(variable)
    }

    pub(super) fn thing(&mut self) -> Result<Value> {
        self.name(Role::Thing, &message!(want_name))
    }

    pub(super) fn outcome(&mut self) -> Result<Value> {
        self.name(Role::Predicate, &message!(want_name))
    }

    pub(super) fn optional_thing(&mut self) -> Result<Option<Value>> {
        self.token.kind.is_name().then(|| self.thing()).transpose()
    }

    pub(super) fn label(&mut self) -> Result<Value> {
        self.name(Role::Label, &message!(want_name))
    }

    fn name(&mut self, role: Role, what: &Message) -> Result<Value> {
        let resolved = match self.token.kind {
            Tok::Word | Tok::Quoted => self.names.resolve(Written::Plain(&self.contents()?), role),
            Tok::Prefixed => {
                let written = self.contents()?;
                let (prefix, local) = written.split_once(':').unwrap_or_default();
                self.names.resolve(Written::Prefixed(prefix, local), role)
            }
            Tok::Parameter => return self.bound(|inner| inner.name(role, what)),
            Tok::Iri => Ok(Value::iri(&self.contents()?)),
            Tok::Blank => Ok(Value::new(Datum::Blank(&self.contents()?))),
            Tok::NumberedWord => {
                let word = clip(self.written(), 40);
                Err(error!(number_has_letters, word))
            }
            _ => return Err(self.expected(what)),
        };
        let name = resolved.map_err(|error| error.at(self.source.place(self.token.start..self.token.end)))?;
        self.advance();
        Ok(self.names.renamed(name))
    }

    /// Reads the current token, which must be of one of `kinds`, and returns its text without quotes.
    pub(super) fn string(&mut self, kinds: &[Tok], what: &Message) -> Result<String> {
        if self.at(Tok::Parameter) {
            return self.bound(|inner| inner.string(kinds, what));
        }
        if !kinds.contains(&self.token.kind) {
            return Err(self.expected(what));
        }
        let contents = self.contents()?.into_owned();
        self.advance();
        Ok(contents)
    }

    pub(super) fn text(&mut self) -> Result<String> {
        self.string(&[Tok::Text], &message!(want_text))
    }

    /// An IRI in full or with a prefix, but never by its local name.
    pub(super) fn iri(&mut self) -> Result<String> {
        if self.at(Tok::Prefixed) {
            return Ok(self.thing()?.as_str().unwrap_or_default().to_owned());
        }
        self.string(&[Tok::Iri], &message!(want_iri))
    }

    /// The current token's text, with quotes removed and escapes decoded.
    fn contents(&self) -> Result<Cow<'a, str>> {
        Allowance::check()?;
        let written = self.written();
        if written.len() > MAX_TOKEN_BYTES {
            return Err(self.past_limit(message!(token_too_long, megabytes = MAX_TOKEN_BYTES >> 20)));
        }
        let contents = match self.token.kind {
            Tok::Quoted | Tok::Text | Tok::Iri => unquote(written),
            Tok::Blank if written.ends_with('\'') => unquote(&written[2..]),
            Tok::Blank => Ok(written[2..].into()),
            _ => Ok(written.into()),
        };
        contents.map_err(|message| self.error(message))
    }

    fn text_value(&mut self) -> Result<Value> {
        let text = self.contents()?;
        self.advance();
        if self.eat(Tok::Carets) {
            return Ok(self.names.typed(&text, &self.iri()?));
        }
        if self.at(Tok::Language) {
            return Ok(Value::new(Datum::Tagged(
                &text,
                &self.string(&[Tok::Language], &message!(want_language))?[1..],
            )));
        }
        Ok(Value::text(&text))
    }

    fn number(&mut self) -> Result<Decimal> {
        let written = self.written();
        let shown = || clip(written, 40);
        let number = match written.as_bytes() {
            [b'.', ..] => Err(message!(number_starts_with_point, written = shown())),
            [b'0', b'0'..=b'9', ..] => Err(message!(number_has_leading_zero, written = shown())),
            _ => written.parse::<i64>().map(Decimal::from).or_else(|_| {
                let digits =
                    if written.contains('.') { written.trim_end_matches('0').trim_end_matches('.') } else { written };
                let exact = (digits.len() <= 31).then(|| Decimal::from_str_exact(digits).ok()).flatten();
                exact.ok_or_else(|| message!(number_too_long, written = shown()))
            }),
        };
        let number = number.map_err(|message| self.error(message))?;
        self.advance();
        Ok(number)
    }

    pub(super) fn whole_number<N: FromStr>(&mut self) -> Result<N> {
        if self.at(Tok::Parameter) {
            return self.bound(TokenReader::whole_number);
        }
        let number = self.written().parse().ok().filter(|_| self.at(Tok::Number));
        let number = number.ok_or_else(|| self.expected(&message!(want_whole_number)))?;
        self.advance();
        Ok(number)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        self.whole_number()
    }

    pub(super) fn date(&mut self) -> Result<Date> {
        let written = self.written();
        let date = written.parse().map_err(|_| self.error(message!(date_invalid, written)))?;
        self.advance();
        Ok(date)
    }

    fn instant(&mut self) -> Result<Instant> {
        let written = self.written();
        let instant =
            written.parse().map_err(|_| self.error(message!(instant_invalid, written = clip(written, 50))))?;
        self.advance();
        Ok(instant)
    }

    /// Reads text with placeholders: `{?x}` or `{VALUE}`. A doubled brace is a literal brace.
    pub(super) fn template(&mut self) -> Result<Template> {
        let token = self.token;
        let text = self.text()?;
        let (mut pieces, mut words, mut rest) = (Vec::new(), String::new(), text.as_str());
        while let Some(brace) = rest.find(['{', '}']) {
            words += &rest[..brace];
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with('}') {
                words += &rest[..1];
                rest = rest[1..].strip_prefix(&rest[..1]).unwrap_or(&rest[1..]);
                continue;
            }
            let mut inner = TokenReader::new(Anchor::start_of(rest), token_at(rest, 1), self.names);
            let term = match inner.term() {
                Ok(term) if inner.at(Tok::CloseBrace) && inner.anonymous == 0 => term,
                Err(error) if inner.token.kind.is_name() => {
                    return Err(error.moved_to(Some(self.source.place(token.start..token.end))));
                }
                _ => {
                    let shown = clip(rest.split_inclusive('}').next().unwrap_or(rest), 40);
                    return Err(self.error_at(token, message!(template_place_invalid, written = shown)));
                }
            };
            pieces.extend((!words.is_empty()).then(|| Piece::Words(std::mem::take(&mut words))));
            pieces.push(Piece::Term(term));
            rest = &rest[inner.token.end..];
        }
        words += rest;
        pieces.extend((!words.is_empty()).then_some(Piece::Words(words)));
        Ok(Template(pieces))
    }
}

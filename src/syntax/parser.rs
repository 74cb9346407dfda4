//! The parser's entry points: for a text of statements, or for one piece of a statement.

use super::lexer::{Tok, Token, token_at, tokens};
use super::place::{Anchor, newlines};
use super::quoting::unquote;
use super::reader::TokenReader;
use super::{Names, Role, Statement, Written, statement_end};
use crate::model::{Atom, Error, ImportOptions, Literal, Result, Value, error, message};

/// Parses one statement at a time, because a statement can change what the names in the next one mean.
pub struct Parser<'t> {
    text: &'t str,
    file: Option<String>,
    offset: usize,
    line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parsed<'t> {
    pub statement: Statement,
    /// The statement's text, from its first token to its full stop.
    pub text: &'t str,
    pub line: u32,
    /// The byte at which it starts in the parser's text.
    pub start: usize,
}

/// A resolver that takes every name literally. It knows no prefixes, and no name stands for an IRI.
#[derive(Clone, Copy, Debug)]
pub struct PlainNames;

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, file: Option<&str>) -> Parser<'t> {
        Parser { text, file: file.map(str::to_owned), offset: 0, line: 1 }
    }

    /// Parses the next statement. After an error, parsing resumes behind that statement's full stop.
    pub fn next(&mut self, names: &dyn Names) -> Option<Result<Parsed<'t>>> {
        let first = token_at(self.text, self.offset);
        if first.kind == Tok::End {
            return None;
        }
        self.skip_to(first.start);
        let (start, line) = (self.offset, self.line);
        let mut reader = TokenReader::new(self.anchor(start, line), first, names);
        let statement = reader.whole_statement();
        let end = match statement {
            Ok(_) => reader.token.end,
            Err(_) => statement_end(&self.text[start..]).map_or(self.text.len(), |length| start + length),
        };
        self.skip_to(end);
        Some(statement.map(|statement| Parsed { statement, text: &self.text[start..end], line, start }))
    }

    /// Gives `error` a place in the text: the name that it blames, or else the statement's start. An error that already
    /// has a place is unchanged.
    pub fn locate(&self, parsed: &Parsed<'_>, error: Error) -> Error {
        if error.place().is_some() {
            return error;
        }
        // Skip the keyword, which may be spelled like the blamed name, as in `task task(?x)`.
        let own = || tokens(&self.text[..parsed.start + parsed.text.len()], parsed.start);
        let keywords = usize::from(own().nth(1).is_some_and(|second| second.kind != Tok::Open));
        let blamed = error.culprit().and_then(|culprit| {
            let in_template = format!("{{{culprit}}}");
            let quoting = |token: &Token| token.kind == Tok::Text && token.of(self.text).contains(&in_template);
            own().skip(keywords).find(|&token| self.displays_as(token, culprit)).or_else(|| own().find(quoting))
        });
        let token = blamed.unwrap_or_else(|| token_at(self.text, parsed.start));
        error.at(self.anchor(parsed.start, parsed.line).place(token.start..token.end))
    }

    fn displays_as(&self, token: Token, culprit: &str) -> bool {
        let written = token.of(self.text);
        match token.kind {
            Tok::Quoted | Tok::Text => unquote(written).is_ok_and(|text| text == culprit),
            Tok::Iri => unquote(written).is_ok_and(|iri| iri == culprit || Value::iri(&iri).to_string() == culprit),
            Tok::Prefixed => written == culprit || written.split_once(':').is_some_and(|(_, local)| local == culprit),
            Tok::Number => parse_value(written, &PlainNames)
                .is_ok_and(|number| number.to_string() == culprit.strip_prefix('-').unwrap_or(culprit)),
            _ => written == culprit,
        }
    }

    fn anchor(&self, offset: usize, line: u32) -> Anchor<'_> {
        Anchor { text: self.text, file: self.file.as_deref(), offset, line }
    }

    fn skip_to(&mut self, offset: usize) {
        self.line = self.line.saturating_add(newlines(&self.text[self.offset..offset]));
        self.offset = offset;
    }
}

/// Conditions, as they follow `?-`; the full stop is optional.
pub fn parse_body(text: &str, names: &dyn Names) -> Result<Vec<Literal>> {
    parse_piece(text, names, |reader| reader.body())
}

pub fn parse_value(text: &str, names: &dyn Names) -> Result<Value> {
    parse_piece(text, names, |reader| reader.value())
}

/// `f(a, ?x)` or `no f(a)`.
pub fn parse_atom(text: &str, names: &dyn Names) -> Result<Atom> {
    parse_piece(text, names, |reader| reader.atom_or_absence())
}

/// `test(?w)`: a task or solution.
pub fn parse_task(text: &str, names: &dyn Names) -> Result<Atom> {
    parse_piece(text, names, |reader| reader.atom(Role::Label))
}

/// What follows the path of an `import`, with IRIs in full.
pub fn parse_import_options(text: &str) -> Result<ImportOptions> {
    parse_piece(text, &PlainNames, |reader| Ok(reader.import_options()?.0))
}

fn parse_piece<T>(text: &str, names: &dyn Names, read: impl FnOnce(&mut TokenReader) -> Result<T>) -> Result<T> {
    let mut reader = TokenReader::new(Anchor::start_of(text), token_at(text, 0), names);
    let piece = read(&mut reader)?;
    reader.eat(Tok::Stop);
    reader.expect(Tok::End, &message!(want_end))?;
    Ok(piece)
}

impl Names for PlainNames {
    fn resolve(&self, written: Written<'_>, _: Role) -> Result<Value> {
        match written {
            Written::Plain(name) => Ok(Value::name(name)),
            Written::Prefixed(prefix, _) => Err(error!(prefix_undeclared, prefix)),
        }
    }

    fn abbreviate(&self, _: Value) -> Option<Written<'_>> {
        None
    }
}

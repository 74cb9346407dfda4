//! A cursor over the tokens of one statement, and the errors that it gives.

use super::Names;
use super::lexer::{Tok, Token, token_at, tokens};
use super::place::{Anchor, clip};
use crate::model::{Error, ErrorKind, Result, Var, nearest};

/// How deep brackets, `not`, aggregates and statements may lie inside each other.
const MAX_NESTING: usize = 64;

pub(super) struct TokenReader<'a> {
    pub source: Anchor<'a>,
    pub names: &'a dyn Names,
    pub token: Token,
    pub previous: Token,
    /// How many anonymous variables and literals the statement has so far.
    pub anonymous: usize,
    pub literals: usize,
    pub is_in_parameter: bool,
    depth: usize,
    /// Keywords that were looked for at the token that starts at `tried_at`, for the error.
    tried: Vec<&'static str>,
    tried_at: usize,
}

impl<'a> TokenReader<'a> {
    pub fn new(source: Anchor<'a>, first: Token, names: &'a dyn Names) -> TokenReader<'a> {
        let (token, previous) = (first, Token { kind: Tok::Stop, start: first.start, end: first.start });
        TokenReader {
            source,
            names,
            token,
            previous,
            anonymous: 0,
            literals: 0,
            is_in_parameter: false,
            depth: 0,
            tried: Vec::new(),
            tried_at: 0,
        }
    }

    pub fn written(&self) -> &'a str {
        self.token.of(self.source.text)
    }

    pub fn at(&self, kind: Tok) -> bool {
        self.token.kind == kind
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.at(Tok::Word) && self.written() == word
    }

    /// The kind of the token after this one.
    pub fn peek(&self) -> Tok {
        token_at(self.source.text, self.token.end).kind
    }

    /// The token after the bracket that closes the next opening one.
    pub fn after_brackets(&self) -> Tok {
        let mut depth = 0;
        for token in tokens(self.source.text, self.token.start) {
            match token.kind {
                Tok::Open => depth += 1,
                Tok::Close if depth <= 1 => return token_at(self.source.text, token.end).kind,
                Tok::Close => depth -= 1,
                _ if depth > MAX_NESTING || token.ends_statement(self.source.text) => break,
                _ => {}
            }
        }
        Tok::End
    }

    pub fn advance(&mut self) {
        self.previous = self.token;
        self.token = token_at(self.source.text, self.token.end);
    }

    pub fn eat(&mut self, kind: Tok) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, kind: Tok, what: &str) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    pub fn eat_word(&mut self, word: &'static str) -> bool {
        if self.at_word(word) {
            self.advance();
            return true;
        }
        if self.tried_at != self.token.start {
            self.tried.clear();
            self.tried_at = self.token.start;
        }
        self.tried.push(word);
        false
    }

    pub fn expect_word(&mut self, word: &'static str) -> Result<()> {
        self.choice(&[(word, ())])
    }

    /// What the keyword at hand stands for; it must be one of `choices`.
    pub fn choice<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Result<T> {
        if self.at(Tok::Parameter) {
            return self.bound(|inner| inner.choice(choices));
        }
        let chosen = choices.iter().find(|(word, _)| self.eat_word(word));
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| self.expected(""))
    }

    /// What `read` finds after `word`, if `word` is next.
    pub fn after<T>(&mut self, word: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat_word(word).then(|| read(self)).transpose()
    }

    /// Calls `read` after each of `words` that comes next. They may come in any order, once each.
    pub fn options(
        &mut self,
        words: &[&'static str],
        mut read: impl FnMut(&mut Self, &'static str) -> Result<()>,
    ) -> Result<()> {
        let mut left = words.to_vec();
        while let Some(position) = left.iter().position(|word| self.eat_word(word)) {
            read(self, left.remove(position))?;
        }
        match words.iter().find(|word| self.at_word(word)) {
            Some(word) => Err(self.error(format!("`{word}` is given twice"))),
            None => Ok(()),
        }
    }

    /// One or more of what `read` finds, with commas between.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            if self.at_whole_parameter() {
                items.extend(self.bound_items(&mut read)?);
            } else {
                items.push(read(self)?);
            }
            if !self.eat(Tok::Comma) {
                return Ok(items);
            }
        }
    }

    /// Every recursion of the grammar goes through here, which bounds the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.past_limit(format!("this is nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// Reads `a:b` as a name and a colon, where the grammar has no use for a prefix.
    pub fn split_prefixed(&mut self) {
        if let (Tok::Prefixed, Some(colon)) = (self.token.kind, self.written().find(':')) {
            self.token = Token { kind: Tok::Word, start: self.token.start, end: self.token.start + colon };
        }
    }

    pub fn fresh_variable(&mut self) -> Var {
        self.anonymous += 1;
        Var::anonymous(self.anonymous - 1)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.error_at(self.token, message)
    }

    pub fn error_at(&self, token: Token, message: impl Into<String>) -> Error {
        Error::new(message).at(self.source.place(token.start..token.end))
    }

    pub fn past_limit(&self, message: String) -> Error {
        Error::of_kind(ErrorKind::Limit, message).at(self.source.place(self.token.start..self.token.end))
    }

    /// The error for a token that is neither `what` nor a keyword that was looked for here.
    pub fn expected(&self, what: &str) -> Error {
        let tried = if self.tried_at == self.token.start { &self.tried[..] } else { &[] };
        let mut wanted: Vec<String> = tried.iter().map(|word| format!("`{word}`")).collect();
        wanted.extend((!what.is_empty()).then(|| what.to_owned()));
        let wanted = match wanted.split_last() {
            Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
            _ => wanted.concat(),
        };
        let after_previous = self.previous.end..self.previous.end;
        let found = match self.token.kind {
            Tok::End => {
                let message = format!("the input ends inside a statement; expected {wanted}");
                return Error::of_kind(ErrorKind::Incomplete, message).at(self.source.place(after_previous));
            }
            Tok::Unclosed => return self.error("this quote is not closed on its line"),
            Tok::Stop => "the full stop".to_owned(),
            _ => format!("`{}`", clip(self.written(), 40)),
        };
        let near = if self.at(Tok::Word) { suggestion(self.written(), tried.iter().copied()) } else { None };
        let hint = near.or_else(|| self.habit().map(str::to_owned));
        let on_new_line = self.source.text[self.previous.end..self.token.start].contains('\n');
        if hint.is_none() && on_new_line && what.ends_with("a full stop") {
            let message = format!("a full stop or comma is missing here, before {found}");
            return Error::new(message).at(self.source.place(after_previous));
        }
        self.error(format!(
            "expected {wanted}, found {found}{}",
            hint.map_or(String::new(), |hint| format!("; {hint}"))
        ))
    }

    /// A hint for what other languages, or a word processor, would have put here.
    fn habit(&self) -> Option<&'static str> {
        let touches_name = self.previous.kind == Tok::Word && self.previous.end == self.token.start;
        Some(match self.written() {
            "“" | "”" | "„" | "«" | "»" => "use straight quotes: \"text\"",
            "‘" | "’" | "`" | "´" => "use straight quotes: 'a name'",
            "–" | "—" | "−" => "use a plain `-`",
            "\\+" | "!" | "~" | "NOT" => "negation is written `not`",
            "==" | "=:=" | "is" => "write `=`",
            "<>" | "\\=" | "\\==" | "=\\=" | "≠" => "write `!=`",
            "=<" | "≤" => "write `<=`",
            "=>" if self.literals > 0 => "\"at least\" is written `>=`",
            "≥" => "write `>=`",
            "->" | "→" | "⇒" => "a step is written `task(…) => result(…)`",
            ";" | "|" | "||" | "or" | "OR" => {
                "statements end with a full stop; for alternatives, write a clause for each"
            }
            "&" | "&&" | "and" | "AND" => "conditions are joined by commas",
            "#" | "//" | "/*" => "a comment starts with `%`",
            "[" => "there are no lists; state one fact for each item",
            "?" => "a question starts with `?-`, and a variable is written `?x`",
            ":-" if self.previous.kind == Tok::Stop => "a question starts with `?-`",
            "<" if self.source.text[self.token.end..].starts_with(char::is_alphabetic) => {
                "an IRI has a scheme and no spaces: <http://example.org/a>"
            }
            "-" | "." | "/"
                if touches_name && self.source.text[self.token.end..].starts_with(char::is_alphanumeric) =>
            {
                "a name with such a character goes in single quotes: 'cap-shape'"
            }
            _ => return None,
        })
    }
}

/// "did you mean …?", if `typed` could be a slip for any of `known`.
pub(super) fn suggestion<'k>(typed: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let near = nearest(typed, known.map(str::to_owned));
    (!near.is_empty()).then(|| format!("did you mean `{}`?", near.join("` or `")))
}

//! A cursor over the tokens of one statement, with helpers for parsing and for syntax errors.

use super::Names;
use super::lexer::{Tok, Token, token_at, tokens};
use super::place::{Anchor, clip};
use crate::model::{Allowance, Error, ErrorKind, Field, Message, Result, Var, error, message, nearest};

/// The deepest nesting of brackets, `not`, aggregates and statements.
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
    /// The keywords that were tried at the token starting at `tried_at`. A syntax error lists them as expected.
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

    /// Whether `token` goes on from an operand to a comparison: it is an operator, or starts `in (` or `not in (`.
    pub fn continues_comparison(&self, token: Token) -> bool {
        let text = self.source.text;
        let mut next = tokens(text, token.start).take(3).map(|token| token.of(text)).peekable();
        next.next_if_eq(&"not");
        token.kind.is_operator() || next.next() == Some("in") && next.next() == Some("(")
    }

    /// Looks ahead: the kind of the token that follows the next balanced pair of brackets.
    pub fn after_brackets(&self) -> Tok {
        self.token_after_brackets().kind
    }

    pub fn token_after_brackets(&self) -> Token {
        let mut depth = 0;
        for token in tokens(self.source.text, self.token.start) {
            match token.kind {
                Tok::Open => depth += 1,
                Tok::Close if depth <= 1 => return token_at(self.source.text, token.end),
                Tok::Close => depth -= 1,
                _ if depth > MAX_NESTING || token.ends_statement(self.source.text) => break,
                _ => {}
            }
        }
        token_at(self.source.text, self.source.text.len())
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

    pub fn expect(&mut self, kind: Tok, what: &Message) -> Result<()> {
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

    /// Reads one of the keywords in `choices`, and returns the value paired with it.
    pub fn choice<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Result<T> {
        if self.at(Tok::Parameter) {
            return self.bound(|inner| inner.choice(choices));
        }
        let chosen = choices.iter().find(|(word, _)| self.eat_word(word));
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| self.unexpected(None))
    }

    /// If `word` is next, consumes it and parses what follows with `read`.
    pub fn after<T>(&mut self, word: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat_word(word).then(|| read(self)).transpose()
    }

    /// Parses options that each start with one of `words`, calling `read` after the keyword. They may come in any
    /// order, but each only once.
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
            Some(&word) => Err(self.error(message!(option_twice, word))),
            None => Ok(()),
        }
    }

    /// Parses one or more items with `read`, separated by commas.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            Allowance::check()?;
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

    /// Runs `read` one level deeper. The grammar recurses through this, so deep nesting is an error and not a stack
    /// overflow.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.past_limit(message!(nested_too_deep, most = MAX_NESTING)));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// Splits a token such as `a:b`, so that it is read as `a`, `:` and `b`. For places where a prefixed name cannot
    /// occur.
    pub fn split_prefixed(&mut self) {
        if let (Tok::Prefixed, Some(colon)) = (self.token.kind, self.written().find(':')) {
            self.token = Token { kind: Tok::Word, start: self.token.start, end: self.token.start + colon };
        }
    }

    pub fn fresh_variable(&mut self) -> Var {
        self.anonymous += 1;
        Var::anonymous(self.anonymous - 1)
    }

    pub fn error(&self, message: Message) -> Error {
        self.error_at(self.token, message)
    }

    pub fn error_at(&self, token: Token, message: Message) -> Error {
        Error::caused_by(ErrorKind::Invalid, message).at(self.source.place(token.start..token.end))
    }

    pub fn past_limit(&self, message: Message) -> Error {
        Error::caused_by(ErrorKind::Limit, message).at(self.source.place(self.token.start..self.token.end))
    }

    /// The error for an unexpected token. It lists `what`, and the keywords that were tried here, as expected.
    pub fn expected(&self, what: &Message) -> Error {
        self.unexpected(Some(what))
    }

    pub fn unexpected(&self, what: Option<&Message>) -> Error {
        let tried = if self.tried_at == self.token.start { &self.tried[..] } else { &[] };
        let keywords = tried.iter().map(|&word| message!(as_typed, text = Field::Code(word.to_owned())));
        let wanted = Field::list(keywords.chain(what.cloned()));
        let after_previous = || self.source.place(self.previous.end..self.previous.end);
        let found = match self.token.kind {
            Tok::End => return error!(Incomplete: statement_unfinished, wanted).at(after_previous()),
            Tok::Unclosed => return self.error(message!(quote_unclosed)),
            Tok::Stop => message!(found_full_stop),
            _ => message!(as_typed, text = Field::Code(clip(self.written(), 40))),
        };
        let near = if self.at(Tok::Word) { near_words(self.written(), tried.iter().copied()) } else { Vec::new() };
        let hint = self.foreign_token_hint().filter(|_| near.is_empty());
        let on_new_line = self.source.text[self.previous.end..self.token.start].contains('\n');
        let could_end = what.is_some_and(|what| matches!(what.code(), "want_full_stop" | "want_if_or_full_stop"));
        if near.is_empty() && hint.is_none() && on_new_line && could_end {
            return error!(full_stop_missing, found).at(after_previous());
        }
        self.error(message!(unexpected_token, wanted, found, hint)).suggesting_words(near)
    }

    /// A hint for a token that comes from another language or a word processor, such as `==` or a curly quote.
    fn foreign_token_hint(&self) -> Option<Message> {
        let touches_name = self.previous.kind == Tok::Word && self.previous.end == self.token.start;
        let write = |fix: &str| message!(hint_write, fix = Field::Code(fix.to_owned()));
        Some(match self.written() {
            "“" | "”" | "„" | "«" | "»" => message!(hint_straight_double_quotes),
            "‘" | "’" | "`" | "´" => message!(hint_straight_single_quotes),
            "–" | "—" | "−" => message!(hint_plain_minus),
            "\\+" | "!" | "~" | "NOT" => message!(hint_not),
            "==" | "=:=" | "is" => write("="),
            "<>" | "\\=" | "\\==" | "=\\=" | "≠" => write("!="),
            "=<" | "≤" => write("<="),
            "=>" if self.literals > 0 => message!(hint_at_least),
            "≥" => write(">="),
            "->" | "→" | "⇒" => message!(hint_step),
            ";" | "|" | "||" | "OR" => {
                message!(hint_alternatives)
            }
            "&" | "&&" | "and" | "AND" => message!(hint_commas),
            "#" | "//" | "/*" => message!(hint_comment),
            "[" => message!(hint_no_lists),
            "?" => message!(hint_question_or_variable),
            ":-" if self.previous.kind == Tok::Stop => message!(hint_question),
            "<" if self.source.text[self.token.end..].starts_with(char::is_alphabetic) => {
                message!(hint_iri)
            }
            "-" | "." | "/"
                if touches_name && self.source.text[self.token.end..].starts_with(char::is_alphanumeric) =>
            {
                message!(hint_quote_name)
            }
            _ => return None,
        })
    }
}

/// The words in `known` for which `typed` could be a typo.
pub(super) fn near_words<'k>(typed: &str, known: impl Iterator<Item = &'k str>) -> Vec<String> {
    nearest(typed, known.map(str::to_owned))
}

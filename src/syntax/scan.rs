//! Splits and classifies text by its tokens alone, without parsing, for prompts and editors.

use std::ops::Range;

use super::lexer::{Tok, token_at, token_or_comment_at, tokens};
use super::place::newlines;

/// The byte offset just past the first statement's full stop, found from tokens alone.
pub fn statement_end(text: &str) -> Option<usize> {
    tokens(text, 0).find(|token| token.ends_statement(text)).map(|token| token.end)
}

/// Whether there is nothing but spaces and comments.
pub fn is_blank(text: &str) -> bool {
    token_at(text, 0).kind == Tok::End
}

/// Cuts a stream into statements, in time linear in its length.
#[derive(Debug, Default)]
pub struct StatementSplitter {
    buffer: String,
    /// The offset of the next statement in the buffer, and the lines and columns of input before it.
    start: usize,
    lines_before: u32,
    columns_before: u32,
    /// The buffer has been searched up to here, and no statement ends after `start`.
    scanned: usize,
}

/// One statement of a stream, from its first token on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub text: String,
    /// Where it starts in the stream, from 1.
    pub line: u32,
    pub column: u32,
}

impl StatementSplitter {
    /// Adds input. It must be whole lines; only the last line of the stream may lack its line end.
    pub fn push(&mut self, lines: &str) {
        self.buffer.drain(..self.start);
        self.scanned -= self.start;
        self.start = 0;
        self.buffer += lines;
    }

    /// The next statement, once it is complete.
    pub fn pop(&mut self) -> Option<Chunk> {
        if self.scanned == self.start {
            self.skip_to(token_at(&self.buffer, self.start).start);
        }
        let Some(length) = statement_end(&self.buffer[self.scanned..]) else {
            self.scanned = self.buffer.len();
            return None;
        };
        Some(self.take(self.scanned + length))
    }

    /// At the end of the stream, returns the unfinished statement, if any. Call it after [`StatementSplitter::pop`] has
    /// returned `None`.
    pub fn finish(&mut self) -> Option<Chunk> {
        (self.pending() > 0).then(|| self.take(self.buffer.len()))
    }

    /// The number of buffered bytes that have not yet been returned as a statement.
    pub fn pending(&self) -> usize {
        self.buffer.len() - self.start
    }

    fn take(&mut self, end: usize) -> Chunk {
        let text = self.buffer[self.start..end].to_owned();
        let chunk =
            Chunk { text, line: self.lines_before.saturating_add(1), column: self.columns_before.saturating_add(1) };
        self.skip_to(end);
        chunk
    }

    fn skip_to(&mut self, end: usize) {
        let skipped = &self.buffer[self.start..end];
        let last_line = skipped.rsplit('\n').next().unwrap_or_default();
        let columns = last_line.trim_start_matches('\u{FEFF}').chars().count() as u32;
        let same_line = last_line.len() == skipped.len();
        self.columns_before = if same_line { self.columns_before.saturating_add(columns) } else { columns };
        self.lines_before = self.lines_before.saturating_add(newlines(skipped));
        (self.start, self.scanned) = (end, end);
    }
}

/// What a piece of text looks like, for highlighting and completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Keyword,
    /// A name before an opening bracket.
    Predicate,
    Name,
    Variable,
    /// A number or date.
    Number,
    Text,
    Comment,
    Punctuation,
    /// A quote that is still open, or a character that is no part of the language.
    Invalid,
}

/// Words that join the parts of a statement.
pub fn connectives() -> impl Iterator<Item = &'static str> {
    CONNECTIVES.split(' ')
}

const CONNECTIVES: &str = "not no nothing first where when because question answer keeping tagged for with under top \
    kind about hint by before weight adjacent as key base replacing from to into using ignoring gives version dialect implies inverse \
    single open symmetric transitive stale count sum min max mean or in order ascending descending given";

/// The tokens and comments of `text`. No word is reserved, so keywords are a guess from the context.
pub fn classify(text: &str) -> Vec<(Range<usize>, TokenClass)> {
    let mut classes = Vec::new();
    let (mut depth, mut previous, mut opens_statement) = (0_usize, Tok::Stop, true);
    let mut token = token_or_comment_at(text, 0);
    while token.kind != Tok::End {
        let word = token.of(text);
        let next = token_or_comment_at(text, token.end);
        let is_value = previous.is_operator() || depth > 0 && matches!(next.kind, Tok::Comma | Tok::Close);
        let class = match token.kind {
            _ if token.kind.is_name() && next.kind == Tok::Open && next.start == token.end => TokenClass::Predicate,
            Tok::Word if opens_statement && super::keywords().any(|keyword| keyword == word) => TokenClass::Keyword,
            Tok::Word if next.kind == Tok::OpenBrace || !is_value => {
                if connectives().any(|known| known == word) {
                    TokenClass::Keyword
                } else {
                    TokenClass::Name
                }
            }
            Tok::Query | Tok::If | Tok::Then => TokenClass::Keyword,
            Tok::Variable | Tok::Wildcard => TokenClass::Variable,
            Tok::Number | Tok::Date | Tok::Instant => TokenClass::Number,
            Tok::Text | Tok::Language => TokenClass::Text,
            Tok::Comment => TokenClass::Comment,
            Tok::Stray | Tok::Unclosed | Tok::NumberedWord => TokenClass::Invalid,
            kind if kind.is_name() => TokenClass::Name,
            _ => TokenClass::Punctuation,
        };
        match token.kind {
            Tok::Open => depth += 1,
            Tok::Close => depth = depth.saturating_sub(1),
            Tok::Stop => depth = 0,
            _ => {}
        }
        if token.kind != Tok::Comment {
            opens_statement = token.kind == Tok::Stop || matches!(word, "try" | "retract" | "from");
            previous = token.kind;
        }
        classes.push((token.start..token.end, class));
        token = next;
    }
    classes
}

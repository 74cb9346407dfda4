//! The lexer. No token spans more than one line, so input can be split line by line.

use logos::{Lexer, Logos};

/// The kinds of token. Whitespace and runs of Unicode are scanned outside logos, because in a debug build logos takes a
/// stack frame for each change of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
pub(super) enum Tok {
    #[regex(r"[A-Za-z_]|[^\x00-\x7F]", word)]
    Word,
    Prefixed,
    Wildcard,
    Blank,
    #[token("'", |lexer| quoted(lexer, b'\'', Tok::Quoted))]
    Quoted,
    #[token("\"", |lexer| quoted(lexer, b'"', Tok::Text))]
    Text,
    /// A quote that is still open at the end of its line.
    Unclosed,
    #[token("?", variable)]
    Variable,
    #[token("$", parameter)]
    Parameter,
    #[regex(r"[0-9]+(\.[0-9]+)?|\.[0-9]+", number)]
    Number,
    /// A word that starts with a digit, such as `5more`.
    NumberedWord,
    /// This also matches malformed dates, which would otherwise be read as arithmetic.
    #[regex(r"([0-9]{4}|-00[0-9]{4})-[0-9]{1,2}-[0-9]{1,2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{4}|[0-9]{4}/[0-9]{2}/[0-9]{2}")]
    Date,
    #[regex(
        r"([0-9]{4}|-00[0-9]{4})-[0-9]{2}-[0-9]{2}T[0-9]{1,2}:[0-9:]*[0-9](\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9:]*[0-9])?"
    )]
    Instant,
    Iri,
    #[regex(r"@[A-Za-z0-9-]+")]
    Language,
    #[token("%", comment)]
    Comment,
    #[token(".")]
    Stop,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(":-")]
    If,
    #[token("?-")]
    Query,
    #[token("=>")]
    Then,
    #[token("->")]
    Arrow,
    #[token("^^")]
    Carets,
    #[token("=")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<", less_or_iri)]
    Less,
    #[token("<=")]
    AtMost,
    #[token(">")]
    Greater,
    #[token(">=")]
    AtLeast,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    /// Text that is not in the language. An operator of another language is one token, so that the hint can name
    /// it.
    #[regex(r"==|=<|<>|\\\+|\\==?|=\\=|=:=|&&|\|\||//|/\*")]
    Stray,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: Tok,
    pub start: usize,
    pub end: usize,
}

impl Tok {
    pub fn is_name(self) -> bool {
        matches!(self, Tok::Word | Tok::Quoted | Tok::Prefixed | Tok::Iri | Tok::Blank | Tok::Parameter)
    }

    pub fn is_operator(self) -> bool {
        let compares =
            matches!(self, Tok::Equal | Tok::NotEqual | Tok::Less | Tok::AtMost | Tok::Greater | Tok::AtLeast);
        compares || matches!(self, Tok::Plus | Tok::Minus | Tok::Star | Tok::Slash)
    }
}

impl Token {
    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }

    /// Whether the token is a full stop, or an unclosed quote whose line ends in one.
    pub fn ends_statement(self, text: &str) -> bool {
        self.kind == Tok::Stop || self.kind == Tok::Unclosed && self.of(text).trim_end().ends_with('.')
    }
}

/// The first token at or after the byte `from`, skipping comments.
#[inline]
pub(super) fn token_at(text: &str, mut from: usize) -> Token {
    loop {
        let token = token_or_comment_at(text, from);
        if token.kind != Tok::Comment {
            return token;
        }
        from = token.end;
    }
}

pub(super) fn token_or_comment_at(text: &str, from: usize) -> Token {
    let rest = text[from..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let from = text.len() - rest.len();
    let mut lexer = Tok::lexer(rest);
    match lexer.next() {
        Some(kind) => {
            Token { kind: kind.unwrap_or(Tok::Stray), start: from + lexer.span().start, end: from + lexer.span().end }
        }
        None => Token { kind: Tok::End, start: text.len(), end: text.len() },
    }
}

/// The tokens from the byte `from` on, skipping comments.
pub(super) fn tokens(text: &str, from: usize) -> impl Iterator<Item = Token> {
    std::iter::successors(Some(token_at(text, from)), |token| Some(token_at(text, token.end)))
        .take_while(|token| token.kind != Tok::End)
}

fn is_word_char(c: char) -> bool {
    let combining = matches!(c, '\u{300}'..='\u{36F}' | '\u{900}'..='\u{963}' | '\u{966}'..='\u{EFF}');
    c.is_alphanumeric() || c == '_' || combining
}

fn word_length(text: &str) -> usize {
    let ascii = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let rest = &text[ascii..];
    if rest.as_bytes().first().is_none_or(u8::is_ascii) {
        return ascii;
    }
    ascii + rest.find(|c| !is_word_char(c)).unwrap_or(rest.len())
}

/// The length of the local part of a prefixed name. It may contain hyphens, as in `ex:cap-shape`.
fn local_length(text: &str) -> usize {
    let mut length = word_length(text);
    while length > 0
        && let Some(more) = text[length..].strip_prefix('-').map(word_length).filter(|&more| more > 0)
    {
        length += 1 + more;
    }
    length
}

fn word(lexer: &mut Lexer<Tok>) -> Tok {
    if !lexer.slice().starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Tok::Stray;
    }
    lexer.bump(word_length(lexer.remainder()));
    let underscore = lexer.slice() == "_";
    if underscore && lexer.remainder().starts_with(":'") {
        lexer.bump(2);
        return quoted(lexer, b'\'', Tok::Blank);
    }
    match lexer.remainder().strip_prefix(':').map_or(0, local_length) {
        0 if underscore => Tok::Wildcard,
        0 => Tok::Word,
        local => {
            lexer.bump(1 + local);
            if underscore { Tok::Blank } else { Tok::Prefixed }
        }
    }
}

fn variable(lexer: &mut Lexer<Tok>) -> Tok {
    let length = word_length(lexer.remainder());
    lexer.bump(length);
    if length == 0 { Tok::Stray } else { Tok::Variable }
}

fn parameter(lexer: &mut Lexer<Tok>) -> Tok {
    if !lexer.remainder().starts_with(char::is_alphabetic) {
        return Tok::Stray;
    }
    lexer.bump(word_length(lexer.remainder()));
    Tok::Parameter
}

fn number(lexer: &mut Lexer<Tok>) -> Tok {
    let length = word_length(lexer.remainder());
    lexer.bump(length);
    if length == 0 { Tok::Number } else { Tok::NumberedWord }
}

fn quoted(lexer: &mut Lexer<Tok>, quote: u8, kind: Tok) -> Tok {
    let rest = lexer.remainder();
    let mut escaped = false;
    for (at, byte) in rest.bytes().enumerate() {
        if byte == b'\n' || byte == b'\r' {
            lexer.bump(at);
            return Tok::Unclosed;
        }
        if byte == quote && !escaped {
            lexer.bump(at + 1);
            return kind;
        }
        escaped = byte == b'\\' && !escaped;
    }
    lexer.bump(rest.len());
    Tok::Unclosed
}

fn comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
}

/// An IRI starts with a scheme or an escape and has no spaces, so `?a<?b,?c>3` is two comparisons.
fn less_or_iri(lexer: &mut Lexer<Tok>) -> Tok {
    let rest = lexer.remainder();
    let end = rest.bytes().position(|byte| byte <= b' ' || b"<>\"".contains(&byte));
    match end {
        Some(end) if rest[end..].starts_with('>') && (has_scheme(&rest[..end]) || rest.starts_with("\\u")) => {
            lexer.bump(end + 1);
            Tok::Iri
        }
        _ => Tok::Less,
    }
}

pub(super) fn has_scheme(iri: &str) -> bool {
    iri.starts_with(|c: char| c.is_ascii_alphabetic())
        && iri.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c)).starts_with(':')
}

//! Quotes and escapes, in both directions.

use std::borrow::Cow;

use super::lexer::{Tok, has_scheme, token_at};
use crate::model::{Message, message};

/// Whether `name` can be written without quotes.
pub fn is_plain_name(name: &str) -> bool {
    is_one_token(name, Tok::Word)
}

/// Whether `c` is a control character, a line separator or a bidirectional override, which could garble a terminal.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub(super) fn is_one_token(text: &str, kind: Tok) -> bool {
    let token = token_at(text, 0);
    (token.kind, token.start, token.end) == (kind, 0, text.len())
}

pub fn quote(text: &str, mark: char) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(mark);
    for c in text.chars() {
        match c {
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            _ if c == '\\' || c == mark => out.extend(['\\', c]),
            _ if is_unprintable(c) => out += &code(c),
            _ => out.push(c),
        }
    }
    out.push(mark);
    out
}

pub(super) fn quote_iri(iri: &str) -> String {
    let mut out = String::from("<");
    for (at, c) in iri.char_indices() {
        if is_unprintable(c) || " <>\"\\".contains(c) || at == 0 && !has_scheme(iri) {
            out += &code(c);
        } else {
            out.push(c);
        }
    }
    out + ">"
}

fn code(c: char) -> String {
    match u32::from(c) {
        short @ ..=0xFFFF => format!("\\u{short:04X}"),
        long => format!("\\u{{{long:X}}}"),
    }
}

/// Strips the quotes from `quoted`, and decodes its escapes.
pub(super) fn unquote(quoted: &str) -> Result<Cow<'_, str>, Message> {
    let mut rest = &quoted[1..quoted.len() - 1];
    if !rest.contains('\\') {
        return Ok(rest.into());
    }
    let mut out = String::with_capacity(rest.len());
    while let Some((before, escape)) = rest.split_once('\\') {
        let (c, length) = unescape(escape).ok_or_else(|| {
            let shown: String = escape.chars().take(1).collect();
            message!(escape_unknown, character = shown)
        })?;
        out += before;
        out.push(c);
        rest = &escape[length..];
    }
    Ok((out + rest).into())
}

/// Decodes the escape that follows a backslash. Returns the character, and the escape's length in bytes.
fn unescape(escape: &str) -> Option<(char, usize)> {
    let coded = |digits: &str| u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
    Some(match escape.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        c @ ('\\' | '"' | '\'') => (c, 1),
        'u' if escape.starts_with("u{") => {
            let end = escape.find('}')?;
            (coded(&escape[2..end])?, end + 1)
        }
        'u' => (coded(escape.get(1..5)?)?, 5),
        _ => return None,
    })
}

//! The palette. It keeps to the terminal's own colours, which suit light and dark backgrounds.

use anstyle::{AnsiColor, Style};

use crate::syntax::TokenClass;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const PROMPT: Style = AnsiColor::Green.on_default().bold();
pub(super) const HINT: Style = AnsiColor::Cyan.on_default();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

pub(super) fn of_confidence(confidence: &str) -> Style {
    match confidence {
        "judged" | "sure" => GOOD,
        "plausible" | "guess" => DOUBTFUL,
        _ => AnsiColor::Magenta.on_default(),
    }
}

pub(super) fn of_class(class: TokenClass) -> Style {
    match class {
        TokenClass::Keyword => AnsiColor::Magenta.on_default().bold(),
        TokenClass::Predicate => AnsiColor::Cyan.on_default(),
        TokenClass::Variable | TokenClass::Number => AnsiColor::Yellow.on_default(),
        TokenClass::Text => AnsiColor::Green.on_default(),
        TokenClass::Comment => DIM,
        TokenClass::Invalid => AnsiColor::Red.on_default(),
        TokenClass::Name | TokenClass::Punctuation => PLAIN,
    }
}

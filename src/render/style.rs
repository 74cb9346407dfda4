//! The palette. It keeps to the terminal's own colours, which suit light and dark backgrounds.

use anstyle::{AnsiColor, Style};

use crate::syntax::Class;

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

pub(super) fn of_class(class: Class) -> Style {
    match class {
        Class::Keyword => AnsiColor::Magenta.on_default().bold(),
        Class::Predicate => AnsiColor::Cyan.on_default(),
        Class::Variable | Class::Number => AnsiColor::Yellow.on_default(),
        Class::Text => AnsiColor::Green.on_default(),
        Class::Comment => DIM,
        Class::Invalid => AnsiColor::Red.on_default(),
        Class::Name | Class::Punctuation => PLAIN,
    }
}

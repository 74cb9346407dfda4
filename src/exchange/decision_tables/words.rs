//! The spellings that reading and writing must agree on.

use crate::model::{Comparator, Function, Value};

/// The longer of two that start alike comes first.
pub const COMPARATORS: [(&str, Comparator); 9] = [
    ("<=", Comparator::AtMost),
    (">=", Comparator::AtLeast),
    ("!=", Comparator::NotEqual),
    ("<", Comparator::Less),
    (">", Comparator::Greater),
    ("=", Comparator::Equal),
    ("≤", Comparator::AtMost),
    ("≥", Comparator::AtLeast),
    ("≠", Comparator::NotEqual),
];

/// By how tightly they bind, the loosest first.
pub const OPERATORS: [&[(&str, Function)]; 3] = [
    &[("+", Function::Add), ("-", Function::Subtract)],
    &[("*", Function::Multiply), ("/", Function::Divide)],
    &[("**", Function::Pow)],
];

/// Each with the least and the most arguments that it takes.
pub const FUNCTIONS: [(&str, Function, [usize; 2]); 8] = [
    ("abs", Function::Abs, [1, 1]),
    ("floor", Function::Floor, [1, 1]),
    ("ceiling", Function::Ceil, [1, 1]),
    ("round half up", Function::Round, [2, 2]),
    ("modulo", Function::Mod, [2, 2]),
    ("min", Function::Min, [2, usize::MAX]),
    ("max", Function::Max, [2, usize::MAX]),
    ("date", Function::Date, [3, 3]),
];

pub const KEYWORDS: [&str; 18] = [
    "and",
    "between",
    "else",
    "every",
    "false",
    "for",
    "function",
    "if",
    "in",
    "instance",
    "not",
    "null",
    "or",
    "return",
    "satisfies",
    "some",
    "then",
    "true",
];

/// How the id of a DMN rule starts if it only keeps the table from deciding on a missing value.
pub const GUARD_ID: &str = "prentice_unknown_";

/// The headings in a sheet.
pub mod sheet {
    pub const POLICY: &str = "hit policy";
    pub const RULE: &str = "rule";
    pub const INPUT: &str = "if ";
    pub const OUTPUT: &str = "then ";
    pub const NOTE: &str = "note";
    pub const DEFAULT: &str = "default";
    pub const PRIORITY: &str = "priority";
}

/// A table's column of truth values holds these names.
pub fn truth(holds: bool) -> Value {
    Value::name(if holds { "true" } else { "false" })
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a sheet may have the text without quotes: it is words, such as `self-employed`, and no calculation.
pub fn is_bare(text: &str) -> bool {
    let is_word = |word: &str| word.split(['-', '.', '\'']).all(|it| !it.is_empty() && it.chars().all(is_name_part));
    text.starts_with(char::is_alphabetic)
        && text.split(' ').all(|word| is_word(word) && !KEYWORDS.contains(&&*word.to_lowercase()))
}

/// A word of letters, digits and `_` that looks like `name`, and that is not taken.
pub fn identifier(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut word = name.replace(|character| !is_name_part(character), "_");
    if !word.starts_with(char::is_alphabetic) {
        word.insert(0, 'v');
    }
    while is_taken(&word) {
        word.push('_');
    }
    word
}

//! Spells values, tests and calculations in FEEL. A sheet has its words and dates without quotes.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::columns::{Argument, Column, Content};
use crate::exchange::decision_tables::DecisionTableFormat;
use crate::exchange::decision_tables::value_set::ValueSet;
use crate::exchange::decision_tables::words::{COMPARATORS, FUNCTIONS, OPERATORS, is_bare, truth};
use crate::model::{Function, Kind, Value};

pub struct FeelWriter<'w> {
    pub format: DecisionTableFormat,
    pub columns: &'w [Column],
    /// How each column of a feature or a concept is named in an expression.
    pub names: Vec<String>,
}

/// A name or text as a table has it. An IRI goes by its local name.
pub fn spelling(value: Value) -> String {
    value.local_name().or(value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
}

pub fn is_truth(value: Value) -> bool {
    [true, false].map(truth).contains(&value)
}

impl FeelWriter<'_> {
    /// `true` and `false` are strings, unless `holds_truths` says that their column has nothing else.
    pub fn value(&self, value: Value, holds_truths: bool) -> String {
        let (text, is_sheet) = (spelling(value), self.format == DecisionTableFormat::Sheet);
        match value.kind() {
            Kind::Number => text,
            Kind::Date if value.as_instant().is_some() => format!("date and time(\"{text}\")"),
            Kind::Date if is_sheet => text,
            Kind::Date => format!("date(\"{text}\")"),
            _ if holds_truths || is_sheet && is_bare(&text) => text,
            _ => format!("\"{}\"", String::from_iter(text.chars().map(escaped))),
        }
    }

    pub fn test(&self, column: usize, cell: Option<&ValueSet>) -> String {
        let Some(cell) = cell.filter(|&cell| *cell != ValueSet::ALL) else { return "-".to_owned() };
        let Column { domain, .. } = &self.columns[column];
        let listed = |values: Vec<Value>, has_null: bool| {
            let values = values.into_iter().map(|value| self.value(value, self.columns[column].holds_truths()));
            Vec::from_iter(values.chain(has_null.then(|| "null".to_owned()))).join(", ")
        };
        match (cell.points(), ValueSet::NOT_NULL.without(cell).points()) {
            _ if !cell.has_null && cell.or(&ValueSet::NULL).covers(domain) => "not(null)".to_owned(),
            (Some(values), _) => listed(values, cell.has_null),
            // Prentice never lets a missing value pass, so a sheet need not say so.
            (_, Some(others)) => {
                let must_say = domain.has_null || self.format == DecisionTableFormat::Dmn;
                format!("not({})", listed(others, !cell.has_null && must_say))
            }
            _ => {
                let stretches = cell.stretches().into_iter().map(|ends| self.stretch(ends));
                Vec::from_iter(stretches.chain(cell.has_null.then(|| "null".to_owned()))).join(", ")
            }
        }
    }

    pub fn expression(&self, column: usize) -> String {
        match &self.columns[column].content {
            Content::Feature | Content::Concept => self.names[column].clone(),
            Content::Comparison(one, comparator, other) => {
                let sign = COMPARATORS.into_iter().find(|known| known.1 == *comparator).map_or("", |known| known.0);
                format!("{} {sign} {}", self.expression(*one), self.expression(*other))
            }
            Content::Calculation(function, arguments) => match (operator(*function), &arguments[..]) {
                (Some((sign, level)), &[left, right]) => {
                    format!("{} {sign} {}", self.operand(left, level), self.operand(right, level + 1))
                }
                (_, &[only]) if *function == Function::Negate => format!("-{}", self.operand(only, OPERATORS.len())),
                _ => {
                    let name = FUNCTIONS.into_iter().find(|known| known.1 == *function).map_or("", |known| known.0);
                    format!("{name}({})", Vec::from_iter(arguments.iter().map(|&it| self.operand(it, 0))).join(", "))
                }
            },
        }
    }

    /// In brackets, unless it binds at least as tightly as the operators of `level`.
    fn operand(&self, argument: Argument, level: usize) -> String {
        let (text, own) = match argument {
            Argument::Constant(value) => (self.value(value, false), None),
            Argument::Column(column) => match self.columns[column].content {
                Content::Calculation(function, _) => (self.expression(column), operator(function)),
                _ => (self.expression(column), None),
            },
        };
        let is_looser = own.is_some_and(|(sign, own)| own < level || sign == "**" && own == level);
        if is_looser || level > 0 && text.starts_with('-') { format!("({text})") } else { text }
    }

    fn stretch(&self, ends: [Bound<Value>; 2]) -> String {
        let value = |value| self.value(value, false);
        match ends {
            [Included(low), Included(high)] if low == high => value(low),
            [Unbounded, Included(high)] => format!("<= {}", value(high)),
            [Unbounded, Excluded(high)] => format!("< {}", value(high)),
            [Included(low), Unbounded] => format!(">= {}", value(low)),
            [Excluded(low), Unbounded] => format!("> {}", value(low)),
            [from @ (Included(low) | Excluded(low)), to @ (Included(high) | Excluded(high))] => {
                let opening = if matches!(from, Included(_)) { '[' } else { '(' };
                let closing = if matches!(to, Included(_)) { ']' } else { ')' };
                format!("{opening}{}..{}{closing}", value(low), value(high))
            }
            [Unbounded, Unbounded] => "not(null)".to_owned(),
        }
    }
}

/// Its sign and its level, if the function is written between its operands.
fn operator(function: Function) -> Option<(&'static str, usize)> {
    let mut levels = OPERATORS.into_iter().enumerate();
    levels.find_map(|(level, signs)| Some((signs.iter().find(|known| known.1 == function)?.0, level)))
}

fn escaped(character: char) -> String {
    match character {
        '"' | '\\' => format!("\\{character}"),
        _ if !is_printable(character) => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    }
}

/// Whether XML can hold it, and reading a file leaves it as it is.
pub fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{FFFE}' | '\u{FFFF}' | '\u{A0}' | '\u{2009}' | '\u{202F}')
}

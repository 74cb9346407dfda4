//! Prints values, conditions and declarations as text that parses back to the same thing.

mod bodies;
mod declarations;
mod trees;

use super::lexer::Tok;
use super::quoting::{is_one_token, is_plain_name, quote, quote_iri};
use super::{Names, Written};
use crate::model::{Atom, Datum, Fact, Piece, Predicate, Step, StepPattern, Template, Term, Value};

#[derive(Clone, Copy)]
pub struct Printer<'n> {
    names: &'n dyn Names,
    /// Returns true for a plain name that needs quotes here, because the grammar would take it for something else.
    misread: fn(&str) -> bool,
}

impl<'n> Printer<'n> {
    pub fn new(names: &'n dyn Names) -> Printer<'n> {
        Printer { names, misread: |_| false }
    }

    pub fn value(&self, value: Value) -> String {
        match value.datum() {
            Datum::Number(_) | Datum::Date(_) | Datum::Instant(_) | Datum::Unknown => value.to_string(),
            Datum::Name(name) => self.name(name),
            Datum::Iri(iri) => match self.names.abbreviate(value) {
                Some(Written::Plain(name)) => self.name(name),
                written => written.and_then(prefixed).unwrap_or_else(|| quote_iri(iri)),
            },
            Datum::Blank(label) => Some(value.to_string())
                .filter(|plain| is_one_token(plain, Tok::Blank) && !label.starts_with('\''))
                .unwrap_or_else(|| format!("_:{}", quote(label, '\''))),
            Datum::Text(text) => quote(text, '"'),
            Datum::Tagged(text, language) => format!("{}@{language}", quote(text, '"')),
            Datum::Typed(text, datatype) => {
                let short = self.names.abbreviate(Value::iri(datatype)).and_then(prefixed);
                format!("{}^^{}", quote(text, '"'), short.unwrap_or_else(|| quote_iri(datatype)))
            }
        }
    }

    /// The name of a task, solution, rule, tag or scenario.
    pub fn label(&self, label: Value) -> String {
        match label.datum() {
            Datum::Iri(iri) => self.names.abbreviate(label).and_then(prefixed).unwrap_or_else(|| quote_iri(iri)),
            _ => self.value(label),
        }
    }

    /// The value without quotes, for JSON cells and sentences.
    pub fn bare(&self, value: Value) -> String {
        let Datum::Iri(iri) = value.datum() else { return value.to_string() };
        match self.names.abbreviate(value) {
            Some(Written::Plain(name)) => name.to_owned(),
            written => written.and_then(prefixed).unwrap_or_else(|| quote_iri(iri)),
        }
    }

    pub fn term(&self, term: Term) -> String {
        match term {
            Term::Var(var) => var.to_string(),
            Term::Value(value) => self.value(value),
        }
    }

    pub fn fact(&self, fact: &Fact) -> String {
        self.atom(&fact.into())
    }

    pub fn atom(&self, atom: &Atom) -> String {
        match atom.terms[..] {
            [Term::Value(feature), subject] if atom.predicate() == Predicate::ABSENT => {
                format!("no {}({})", self.value(feature), self.term(subject))
            }
            _ => format!("{}({})", self.value(atom.name), self.terms(&atom.terms)),
        }
    }

    /// A task or solution about particular objects.
    pub fn task(&self, task: &Fact) -> String {
        self.task_pattern(&task.into())
    }

    /// A task or solution that may have variables.
    pub fn task_pattern(&self, task: &Atom) -> String {
        format!("{}({})", self.label(task.name), self.terms(&task.terms))
    }

    pub fn step(&self, step: &Step) -> String {
        format!("{} => {}", self.task(&step.task), commas(&step.then, |task| self.task(task)))
    }

    pub fn pattern(&self, step: &StepPattern) -> String {
        format!("{} => {}", self.task_pattern(&step.task), commas(&step.then, |task| self.task_pattern(task)))
    }

    /// Prints a template, including its double quotes.
    pub fn template(&self, template: &Template) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Words(words) => words.replace('{', "{{").replace('}', "}}"),
            Piece::Term(term) => format!("{{{}}}", self.term(*term)),
        };
        quote(&template.0.iter().map(piece).collect::<String>(), '"')
    }

    fn terms(&self, terms: &[Term]) -> String {
        commas(terms, |&term| self.term(term))
    }

    fn name(&self, name: &str) -> String {
        if is_plain_name(name) && !(self.misread)(name) { name.to_owned() } else { quote(name, '\'') }
    }

    fn quoting(&self, misread: fn(&str) -> bool) -> Printer<'n> {
        Printer { misread, ..*self }
    }
}

fn prefixed(written: Written<'_>) -> Option<String> {
    let Written::Prefixed(prefix, local) = written else { return None };
    Some(format!("{prefix}:{local}")).filter(|text| is_one_token(text, Tok::Prefixed))
}

fn commas<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(", ")
}

/// The word for `meaning` in one of the grammar's tables.
fn word_for<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> &'static str {
    table.iter().find(|entry| entry.1 == meaning).map_or("", |entry| entry.0)
}

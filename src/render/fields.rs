//! Fields as the cells of a table, as text, and as JSON that keeps their kinds.

use serde_json::{Value as Json, json};

use crate::exchange::cell_json;
use crate::model::{
    Abbreviations, Aggregator, Atom, Cell, Datum, Expr, Field, Literal, Message, Piece, Range, Result, Term, Value,
};
use crate::syntax::{Names, PlainNames, Printer, Role, Written};

/// Writes the fields and messages of one result.
#[derive(Clone, Copy)]
pub struct Wording<'w> {
    abbreviations: &'w Abbreviations,
    gives_parts: bool,
}

impl<'w> Wording<'w> {
    pub fn new(abbreviations: &'w Abbreviations) -> Wording<'w> {
        Wording { abbreviations, gives_parts: false }
    }

    /// Gives each message its `parts` too.
    pub fn with_parts(self) -> Wording<'w> {
        Wording { gives_parts: true, ..self }
    }

    pub(super) fn printer(&self) -> Printer<'_> {
        Printer::new(self)
    }

    pub fn cell(&self, field: &Field) -> Cell {
        match field {
            Field::Null => Cell::Null,
            Field::Bool(truth) => Cell::Bool(*truth),
            Field::Count(count) => Cell::Number((*count).into()),
            Field::Measure(measure) => Cell::Float(*measure),
            Field::Value(value) => self.value_cell(*value),
            Field::Label(label) => Cell::text(label),
            Field::List(items) => Cell::list(items.iter().map(|item| self.cell(item))),
            Field::Record(entries) => {
                Cell::Record(entries.iter().map(|(name, item)| (self.printer().bare(*name), self.cell(item))).collect())
            }
            _ => Cell::Text(self.text(field)),
        }
    }

    pub fn value_cell(&self, value: Value) -> Cell {
        if value.is_ordered() || value == Value::UNKNOWN {
            value.into()
        } else {
            Cell::Text(self.printer().bare(value))
        }
    }

    /// A value as it reads in a sentence.
    pub(super) fn word(&self, value: Value) -> String {
        match value.datum() {
            Datum::Unknown => "(unknown)".to_owned(),
            Datum::Name(name) => name.replace('_', " "),
            _ => self.printer().bare(value),
        }
    }

    /// As it reads in a message: what belongs to the language is written as it would be typed.
    pub fn text(&self, field: &Field) -> String {
        let printer = self.printer();
        match field {
            Field::Null => String::new(),
            Field::Bool(truth) => truth.to_string(),
            Field::Count(count) => count.to_string(),
            Field::Measure(measure) => Cell::Float(*measure).to_string(),
            Field::Keyword(word) => (*word).to_owned(),
            Field::Text(text) | Field::Code(text) => text.clone(),
            Field::Time(seconds) => jiff::Timestamp::from_second(*seconds).unwrap_or_default().to_string(),
            Field::Value(value) => printer.value(*value),
            Field::Term(term) => printer.term(*term),
            Field::Label(label) => label.to_string(),
            Field::Fact(atom) => printer.atom(atom),
            Field::Task(atom) => printer.task_pattern(atom),
            Field::Step(step) => printer.pattern(step),
            Field::Conditions(body) => printer.body(body),
            Field::Aggregate(aggregate) => printer.aggregate(aggregate),
            Field::Expr(expr) => printer.expr(expr),
            Field::Range(range) => printer.range(*range),
            Field::Sentence(sentence) => sentence.fill(|term| match term {
                Term::Value(value) => self.word(value),
                Term::Var(var) => var.to_string(),
            }),
            Field::Clause(clause) => printer.clause(clause),
            Field::Declaration(declaration) => printer.declaration(declaration),
            Field::Record(_) => self.cell(field).to_string(),
            Field::Message(message) => self.message(message),
            Field::List(items) => Vec::from_iter(items.iter().map(|item| self.text(item))).join(", "),
        }
    }

    /// A value, fact, task, step, condition, sentence or message is an object with its `kind`, its `text` and its parts.
    /// All else is as in a table.
    pub fn typed_json(&self, field: &Field) -> Json {
        let text = || self.text(field);
        match field {
            Field::Value(value) => self.term_json(Term::Value(*value)),
            Field::Term(term) | Field::Expr(Expr::Term(term)) => self.term_json(*term),
            Field::Fact(atom) => self.atom_json("fact", atom, text()),
            Field::Task(atom) => self.atom_json("task", atom, text()),
            Field::Step(step) => {
                let task = |atom: &Atom| self.typed_json(&Field::Task(atom.clone()));
                json!({"kind": "step", "text": text(), "task": task(&step.task), "then": Vec::from_iter(step.then.iter().map(task))})
            }
            Field::Conditions(body) => self.conditions_json("conditions", body, text()),
            Field::Range(Range::Concept(concept)) => self.term_json(Term::Value(*concept)),
            Field::Sentence(sentence) => {
                let part = |piece: &Piece| match piece {
                    Piece::Words(words) => json!(words),
                    Piece::Term(term) => self.term_json(*term),
                };
                json!({"kind": "sentence", "text": text(), "parts": Vec::from_iter(sentence.0.iter().map(part))})
            }
            Field::Message(message) => self.message_json(message),
            Field::List(items) => items.iter().map(|item| self.typed_json(item)).collect(),
            _ => cell_json(&self.cell(field)),
        }
    }

    pub fn message_json(&self, message: &Message) -> Json {
        let fields =
            serde_json::Map::from_iter(message.fields().map(|(name, field)| (name.to_owned(), self.typed_json(field))));
        let mut json =
            json!({"kind": "message", "text": self.message(message), "code": message.code(), "fields": fields});
        if self.gives_parts {
            json["parts"] = self.parts(message).into();
        }
        json
    }

    /// The same, as a whole sentence.
    pub fn note_json(&self, note: &Message) -> Json {
        let mut json = self.message_json(note);
        json["text"] = self.note(note).into();
        if self.gives_parts {
            json["parts"] = self.note_parts(note).into();
        }
        json
    }

    /// `typed` reads back as the same term in a statement, and `words` is how a sentence has it.
    fn term_json(&self, term: Term) -> Json {
        let (kind, text, words) = match term {
            Term::Var(var) => ("variable", var.to_string(), var.to_string()),
            Term::Value(Value::UNKNOWN) => ("unknown", "_".to_owned(), self.word(Value::UNKNOWN)),
            Term::Value(value) => {
                let names =
                    self.abbreviations.0.as_ref().filter(|_| matches!(value.datum(), Datum::Iri(_) | Datum::Blank(_)));
                let words = names.and_then(|names| names.label(value)).map_or_else(|| self.word(value), str::to_owned);
                (value.kind().keyword(), self.printer().bare(value), words)
            }
        };
        json!({"kind": kind, "text": text, "typed": self.printer().term(term), "words": words})
    }

    fn conditions_json(&self, kind: &str, body: &[Literal], text: String) -> Json {
        let part = |literal: &Literal| {
            let text = self.printer().literal(literal);
            match literal {
                Literal::Atom(atom) => self.atom_json("fact", atom, text),
                Literal::Not(inner) => self.conditions_json("not", inner, text),
                _ if literal.as_match().is_some() => json!({"kind": "match", "text": text}),
                Literal::Compare(left, comparator, right) => {
                    let [left, right] = [left, right].map(|side| self.typed_json(&Field::Expr(side.clone())));
                    let comparator = self.text(&(*comparator).into());
                    json!({"kind": "comparison", "text": text, "left": left, "comparator": comparator, "right": right})
                }
                Literal::Aggregate(aggregate) => json!({
                    "kind": "aggregate",
                    "text": text,
                    "is_count": aggregate.aggregator == Aggregator::Count,
                    "result": self.term_json(aggregate.result),
                    "of": self.conditions_json("conditions", &aggregate.body, self.printer().body(&aggregate.body)),
                }),
                Literal::Or(alternatives) => {
                    let part =
                        |body: &Vec<Literal>| self.conditions_json("conditions", body, self.printer().body(body));
                    json!({"kind": "or", "text": text, "parts": Vec::from_iter(alternatives.iter().map(part))})
                }
            }
        };
        json!({"kind": kind, "text": text, "parts": Vec::from_iter(body.iter().map(part))})
    }

    /// `no income(ann)` is the kind `absence`, with the name `income` and one argument.
    fn atom_json(&self, kind: &str, atom: &Atom, text: String) -> Json {
        let (kind, name, terms) = match atom.as_absence() {
            Some((feature, _)) => ("absence", feature, &atom.terms[1..]),
            None => (kind, atom.name, &atom.terms[..]),
        };
        let arguments = Vec::from_iter(terms.iter().map(|&term| self.term_json(term)));
        json!({"kind": kind, "text": text, "name": self.term_json(Term::Value(name)), "arguments": arguments})
    }
}

impl Names for Wording<'_> {
    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value> {
        PlainNames.resolve(written, role)
    }

    fn abbreviate(&self, iri: Value) -> Option<Written<'_>> {
        Some(match self.abbreviations.0.as_ref()?.abbreviate(iri)? {
            (Some(prefix), rest) => Written::Prefixed(prefix, rest),
            (None, local) => Written::Plain(local),
        })
    }
}

//! Resolves written names, and finds the expert's words for tasks.

use rustc_hash::FxHashSet;

use super::index::NameIndex;
use super::renamer::Renamer;
use crate::exchange::{column_name, value_of_typed};
use crate::model::{
    Atom, Datum, Error, Field, Message, Ontology, Predicate, Result, Step, Term, Value, error, message,
};
use crate::syntax::{Names, Printer, Role, Written, is_plain_name};

/// Resolves written names. A plain name stands for the one IRI that has it as its local name, unless the plain name is
/// itself in use: what was stated under it must stay reachable.
#[derive(Clone, Copy)]
pub struct NameResolver<'a> {
    pub name_index: &'a NameIndex,
    pub ontology: &'a Ontology,
    /// The names when the transaction began. Reading a file again withdraws its names, which must keep their meaning.
    pub before: (&'a NameIndex, &'a Ontology),
    /// Plain names that `join names` has replaced by their IRIs in this transaction.
    pub joined: Option<&'a FxHashSet<Value>>,
    /// Set by `names exact`: no plain name stands for an IRI.
    pub exact: bool,
    /// The renamings of the file that is being read.
    pub renamer: Option<&'a Renamer>,
}

impl<'a> NameResolver<'a> {
    pub fn new(name_index: &'a NameIndex, ontology: &'a Ontology) -> NameResolver<'a> {
        NameResolver { name_index, ontology, before: (name_index, ontology), joined: None, exact: false, renamer: None }
    }

    /// For text that is made to be read back, such as a completion. Results are printed by `render`.
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self)
    }

    /// A task or solution in the expert's words.
    pub fn sentence(&self, atom: &Atom) -> Field {
        let Some(wording) = self.ontology.task(atom.name).or(self.ontology.solution(atom.name)) else {
            return Field::Task(atom.clone());
        };
        let mut argument = |term: Term| {
            let position = wording.parameters.iter().position(|&parameter| Term::Var(parameter) == term);
            position.and_then(|position| atom.terms.get(position)).copied().unwrap_or(term)
        };
        wording.template.map_terms(&mut argument).into()
    }

    pub fn step_sentence(&self, step: &Step) -> Message {
        let then = Field::list(step.then.iter().map(|result| self.sentence(&result.into())));
        message!(step_in_words, task = self.sentence(&(&step.task).into()), then)
    }

    /// An error for a name that the base has never heard of, with the nearest that it has.
    pub fn unheard_of(&self, value: Value) -> Option<Error> {
        /// Suggestions come from at most this many names, so that a typo is quick to report.
        const MOST_COMPARED: usize = 200_000;
        let is_name = matches!(value.datum(), Datum::Name(_) | Datum::Iri(_));
        (is_name && !self.name_index.has(value, self.ontology))
            .then(|| error!(name_unknown, name = value).suggesting(value, self.name_index.names().take(MOST_COMPARED)))
    }

    /// Like `unheard_of`, but as a note, for a result that an unknown name may explain.
    pub fn note_if_unheard_of(&self, value: Value) -> Option<Message> {
        self.unheard_of(value)
            .map(|error| message!(name_unheard_of, name = value, suggestions = error.suggestions().to_vec()))
    }

    /// The prefix that the IRI can go by, if it needs one, and the rest.
    pub fn abbreviation(&self, iri: Value) -> Option<(Option<&'a str>, &'a str)> {
        let is_unique = |local: &&str| {
            // Rule out a local name with three or more IRIs first, which is cheap. `resolve` would list them all.
            self.name_index.iris_named(local, self.ontology).nth(2).is_none()
                && self.resolve(Written::Plain(local), Role::Thing) == Ok(iri)
        };
        iri.local_name().filter(is_unique).map(|local| (None, local)).or_else(|| {
            let prefixed = |(prefix, start): (_, &str)| {
                Some((Some(prefix), iri.as_str()?.strip_prefix(start).filter(|rest| is_plain_name(rest))?))
            };
            self.ontology.prefixes().filter_map(prefixed).min_by_key(|(_, rest)| rest.len())
        })
    }

    /// The feature that a table's column became, if the unknown predicate `header` is that column's header.
    fn column_headed(&self, header: Value) -> Option<Value> {
        let text = header.as_str().filter(|_| self.ontology.about(header).next().is_none())?;
        Some(Value::name(&column_name(text))).filter(|&feature| self.ontology.tables_with(feature).next().is_some())
    }

    /// The IRI in use that a cell spells as `http://a.org/x`, `<http://a.org/x>` or `ex:x`.
    pub fn iri_spelled(&self, text: &str) -> Option<Value> {
        let (prefix, local) = text.split_once(':')?;
        let known = |iri: &str| self.name_index.iri(iri, self.ontology);
        let prefixed = || known(&format!("{}{local}", self.ontology.prefixes().find(|known| known.0 == prefix)?.1));
        known(text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(text)).or_else(prefixed)
    }

    /// Resolves a name in a table as if it were typed, except that `label` or `Class` never means RDF's own term.
    pub fn in_cell(&self, text: &str) -> Result<Value> {
        if let Some(iri) = self.iri_spelled(text).filter(|_| !self.is_in_use(Value::name(text))) {
            return Ok(iri);
        }
        if self.name_index.iris_named(text, self.ontology).all(Value::is_rdf_machinery) {
            return Ok(Value::name(text));
        }
        self.resolve(Written::Plain(text), Role::Thing)
    }

    pub fn is_in_use(&self, name: Value) -> bool {
        let was_in_use = || self.before.0.has(name, self.before.1);
        self.name_index.has(name, self.ontology)
            || (was_in_use() && self.joined.is_none_or(|joined| !joined.contains(&name)))
    }
}

impl Names for NameResolver<'_> {
    fn is_feature(&self, name: &str) -> bool {
        self.resolve(Written::Plain(name), Role::Thing).is_ok_and(|name| self.ontology.knows(Predicate::feature(name)))
    }

    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value> {
        match written {
            Written::Prefixed(prefix, local) => match self.ontology.prefixes().find(|(known, _)| *known == prefix) {
                Some((_, iri)) => Ok(Value::iri(&format!("{iri}{local}"))),
                None => Err(error!(prefix_undeclared, prefix).remarking(message!(hint_declare_prefix, prefix))),
            },
            Written::Plain(text) => {
                let name = Value::name(text);
                if self.exact || role == Role::Label {
                    return Ok(name);
                }
                let mut iris = self.name_index.iris_named(text, self.ontology).collect::<Vec<_>>();
                if iris.is_empty() && role == Role::Predicate {
                    return Ok(self.column_headed(name).unwrap_or(name));
                }
                if iris.is_empty() || self.is_in_use(name) {
                    return Ok(name);
                }
                // Prefer the user's IRIs to RDF's own terms, such as `type` or `range`.
                if iris.iter().any(|iri| !iri.is_rdf_machinery()) {
                    iris.retain(|iri| !iri.is_rdf_machinery());
                }
                iris.sort();
                match iris[..] {
                    [iri] => Ok(iri),
                    _ => {
                        let choices =
                            iris.iter().map(|iri| Field::Code(format!("<{}>", iri.as_str().unwrap_or_default())));
                        Err(error!(name_ambiguous, name = text, choices = Field::first(8, choices)))
                    }
                }
            }
        }
    }

    fn typed(&self, text: &str, datatype: &str) -> Value {
        if self.exact { Value::new(Datum::Typed(text, datatype)) } else { value_of_typed(text, datatype) }
    }

    fn renamed(&self, name: Value) -> Value {
        self.renamer.map_or(name, |renamer| renamer.follow(name))
    }

    fn abbreviate(&self, iri: Value) -> Option<Written<'_>> {
        self.abbreviation(iri)
            .map(|(prefix, rest)| prefix.map_or(Written::Plain(rest), |prefix| Written::Prefixed(prefix, rest)))
    }
}

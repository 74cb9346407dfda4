//! Resolves written names, and puts values and tasks into cells and sentences.

use rustc_hash::FxHashSet;

use super::index::NameIndex;
use super::renamer::Renamer;
use crate::exchange::{column_name, value_of_typed};
use crate::kb::results::listed;
use crate::model::{Atom, Cell, Datum, Error, Fact, Need, Ontology, Result, Step, Template, Term, Value};
use crate::syntax::{Names, Printer, Role, Written, is_plain_name};

/// A plain name stands for the one IRI that has it as its local name, unless the name is in use in
/// its own right: what was stated under it must stay reachable.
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

    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self)
    }

    pub fn cell(&self, value: Value) -> Cell {
        match value.datum() {
            Datum::Number(number) => Cell::Number(number),
            Datum::Date(date) => Cell::Date(date),
            Datum::Unknown => Cell::Null,
            _ => Cell::Text(self.printer().bare(value)),
        }
    }

    pub fn cells(&self, values: impl IntoIterator<Item = Value>) -> Cell {
        Cell::list(values.into_iter().map(|value| self.cell(value)))
    }

    /// Each as `income(ann)`.
    pub fn needs<'n>(&self, needs: impl IntoIterator<Item = &'n Need>) -> Vec<String> {
        needs.into_iter().map(|need| self.printer().fact(&Fact::new(need.feature, [need.subject]))).collect()
    }

    /// A value as it reads in a sentence.
    pub fn word(&self, value: Value) -> String {
        match value.datum() {
            Datum::Unknown => "(unknown)".to_owned(),
            Datum::Name(name) => name.replace('_', " "),
            _ => self.printer().bare(value),
        }
    }

    /// The template, with each of its places as `argument` gives it.
    pub fn fill(&self, template: &Template, argument: impl Fn(Term) -> Term) -> String {
        template.fill(|term| match argument(term) {
            Term::Value(value) => self.word(value),
            Term::Var(var) => var.to_string(),
        })
    }

    /// A task or solution in the expert's words.
    pub fn sentence(&self, atom: &Atom) -> String {
        let Some(wording) = self.ontology.task(atom.name).or(self.ontology.solution(atom.name)) else {
            return self.printer().task_pattern(atom);
        };
        let argument = |term: Term| {
            let position = wording.parameters.iter().position(|&parameter| Term::Var(parameter) == term);
            position.and_then(|position| atom.terms.get(position)).copied().unwrap_or(term)
        };
        self.fill(&wording.template, argument)
    }

    pub fn step_sentence(&self, step: &Step) -> String {
        let results: Vec<String> = step.then.iter().map(|result| self.sentence(&result.into())).collect();
        format!("{} ⇒ {}", self.sentence(&(&step.task).into()), results.join("; "))
    }

    /// Adds to the error of a calculation its clause, and the values of the row at fault.
    pub fn spell_out(&self, error: Error) -> Error {
        error
    }

    /// An error for a name that the base has never heard of, with the nearest that it has.
    pub fn unheard_of(&self, value: Value) -> Option<Error> {
        /// Comparing with more names than this would make a slip slow to report.
        const MOST_COMPARED: usize = 200_000;
        let is_name = matches!(value.datum(), Datum::Name(_) | Datum::Iri(_));
        (is_name && !self.name_index.has(value, self.ontology)).then(|| {
            let message = format!("nothing is known of `{}`", self.printer().value(value));
            Error::new(message).suggesting(value, self.name_index.names().take(MOST_COMPARED))
        })
    }

    /// The feature of a table's column, for a predicate that is unknown but would be that column's header.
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

    pub fn is_in_use(&self, name: Value) -> bool {
        let was_in_use = || self.before.0.has(name, self.before.1);
        self.name_index.has(name, self.ontology)
            || (was_in_use() && self.joined.is_none_or(|joined| !joined.contains(&name)))
    }
}

impl Names for NameResolver<'_> {
    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value> {
        match written {
            Written::Prefixed(prefix, local) => match self.ontology.prefixes().find(|(known, _)| *known == prefix) {
                Some((_, iri)) => Ok(Value::iri(&format!("{iri}{local}"))),
                None => Err(Error::new(format!(
                    "the prefix `{prefix}:` is not declared; write `prefix {prefix}: <http://…>.` first"
                ))),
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
                // RDF's own `type` or `range` should not stand in the way of the user's.
                if iris.iter().any(|iri| !iri.is_rdf_machinery()) {
                    iris.retain(|iri| !iri.is_rdf_machinery());
                }
                iris.sort();
                match iris[..] {
                    [iri] => Ok(iri),
                    _ => {
                        let choices = iris.iter().map(|iri| format!("<{}>", iri.as_str().unwrap_or_default()));
                        Err(Error::new(format!(
                            "`{text}` is the local name of {}; write the one you mean in full, or with a prefix",
                            listed(choices, 8)
                        )))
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
        let is_unique = |local: &&str| {
            // Cheap to rule out, and `resolve` would list them all.
            self.name_index.iris_named(local, self.ontology).nth(2).is_none()
                && self.resolve(Written::Plain(local), Role::Thing) == Ok(iri)
        };
        iri.local_name().filter(is_unique).map(Written::Plain).or_else(|| {
            let prefixed = |(prefix, start): (_, &str)| {
                Some((prefix, iri.as_str()?.strip_prefix(start).filter(|rest| is_plain_name(rest))?))
            };
            let (prefix, rest) = self.ontology.prefixes().filter_map(prefixed).min_by_key(|(_, rest)| rest.len())?;
            Some(Written::Prefixed(prefix, rest))
        })
    }
}

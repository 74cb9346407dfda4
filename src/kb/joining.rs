//! `join names`: a plain name that was in use before some RDF came becomes the IRI that it spells.
//!
//! No file needs a [`Record::Renaming`] for that: once the plain name is out of use, it is read as the IRI.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Reply;
use super::renaming::renamed;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use crate::exchange::is_rdf;
use crate::model::{
    Binding, Change, Datum, Declaration, Direction, Error, FactBatch, Literal, Record, Renaming, Result, Scenario,
    Value,
};
use crate::reduce::StepPredicate;

/// Plain names with the IRIs that they become.
type Joins = BTreeMap<Value, Value>;

impl Transaction {
    pub(super) fn join_names(&mut self) -> Result<Reply> {
        let (joins, notes) = self.possible_joins();
        let mut reply = if joins.is_empty() { Reply::saying("No name was joined.") } else { self.join(&joins)? };
        reply.notes.extend(notes);
        Ok(reply)
    }

    /// Whether `rename` is asked to join one name.
    pub(super) fn is_join(&self, name: Value, iri: Value) -> bool {
        self.iris_spelled_by(name).contains(&iri)
            && self.plain_names().contains(&name)
            && self.can_join(name, &self.labels())
    }

    pub(super) fn join(&mut self, joins: &Joins) -> Result<Reply> {
        let (labels, records) = (self.labels(), self.knowledge().teachings.records().count());
        let mut map = |value, is_argument| {
            joins.get(&value).copied().filter(|_| is_argument || !labels.contains(&value)).unwrap_or(value)
        };
        let mut replaced = Vec::new();
        for change in self.knowledge().as_changes() {
            self.budget().check()?;
            replaced.extend(match change {
                Change::Record(_, Record::Renaming(renaming)) => {
                    let new = Record::Renaming(Renaming { to: map(renaming.to, false), ..renaming });
                    Some((change, Change::Record(Direction::Add, new))).filter(|(old, new)| old != new)
                }
                _ => renamed(&change, &mut map)?,
            });
        }
        replaced.iter().for_each(|(old, _)| self.draft.apply(old.inverse()));
        for (_, new) in replaced {
            match new {
                Change::Facts(_, batch) => self.draft.state_all(Arc::unwrap_or_clone(batch)),
                Change::Declaration(_, declaration, origin) => self.draft.declare(declaration, origin),
                Change::Record(..) => self.draft.apply(new),
            }
        }
        if self.knowledge().teachings.records().count() < records {
            return Err(Error::new(
                "the same step was judged, or the same outcome learned, under a plain name and under its IRI; \
                 `forget` one of the two first (`cases` lists the steps)",
            ));
        }
        self.count_names();
        self.joined.extend(joins.keys());
        (self.client.solved, self.client.discovered) = Default::default();
        Ok(Reply::saying(format!("Made IRIs of {}: {}.", counted(joins.len(), "name"), listed(joins.keys(), 5))))
    }

    /// After an import of RDF: what of the rest does not meet it. `withdrawn` is what the file stated before.
    pub(super) fn report_strays(&self, withdrawn: &[Arc<FactBatch>]) -> Vec<String> {
        let (joins, mut notes) = self.possible_joins();
        if !joins.is_empty() {
            let names = listed(joins.keys(), 5);
            notes.insert(0, format!(
                "In use as plain names already, and so apart from the IRIs that they spell: {names}. `join names.` makes them one."
            ));
        }
        notes.extend(self.report_lost_nodes(withdrawn));
        notes
    }

    fn report_lost_nodes(&self, withdrawn: &[Arc<FactBatch>]) -> Option<String> {
        let is_left =
            |node: &&Value| matches!(node.datum(), Datum::Blank(_)) && self.voice().vocabulary.is_stated(**node);
        let mut lost = FxHashSet::from_iter(withdrawn.iter().flat_map(|batch| &batch.values).filter(is_left));
        let database = &self.knowledge().database;
        let graphs = (!lost.is_empty()).then(|| database.sources(|&source| is_rdf(source)))?;
        for batch in graphs.into_iter().flat_map(|source| database.batches(Some(source))) {
            batch.values.iter().for_each(|node| _ = lost.remove(node));
        }
        (!lost.is_empty()).then(|| {
            let nodes = listed(BTreeSet::from_iter(lost), 3);
            format!("Other facts are about blank nodes that have changed or gone: {nodes}. `show` lists them.")
        })
    }

    /// The names that spell one IRI, and notes on those that cannot be joined unasked.
    fn possible_joins(&self) -> (Joins, Vec<String>) {
        let (mut joins, mut ambiguous, mut bound) = (Joins::new(), BTreeSet::new(), BTreeSet::new());
        let labels = self.labels();
        for name in self.plain_names() {
            match self.iris_spelled_by(name)[..] {
                [] => {}
                _ if !self.can_join(name, &labels) => bound.extend([name]),
                [iri] => joins.extend([(name, iri)]),
                _ => ambiguous.extend([name]),
            }
        }
        let ambiguous = (!ambiguous.is_empty()).then(|| {
            format!("Several IRIs go by the name {}; choose with `rename NAME to <IRI>.`", listed(ambiguous, 5))
        });
        let bound = (!bound.is_empty()).then(|| {
            let names = listed(bound, 5);
            format!("A predicate that is also a task, solution or the like stays apart from its IRI: {names}.")
        });
        (joins, ambiguous.into_iter().chain(bound).collect())
    }

    /// A label stays a plain name, and where it takes arguments it cannot be told from a predicate.
    fn can_join(&self, name: Value, labels: &FxHashSet<Value>) -> bool {
        !labels.contains(&name) || self.ontology().about(name).all(|declaration| declaration.predicates().is_empty())
    }

    fn iris_spelled_by(&self, name: Value) -> Vec<Value> {
        let (Datum::Name(text), voice) = (name.datum(), self.voice()) else { return Vec::new() };
        if [Value::OBJECT, Scenario::SHARED.0].contains(&name) || ["true", "false"].contains(&text) {
            return Vec::new();
        }
        let iris = voice.vocabulary.iris_named(text, voice.ontology).chain(voice.iri_spelled(text));
        iris.filter(|iri| !iri.is_rdf_machinery()).collect()
    }

    /// Those in facts, in the ontology, and in the conditions of clauses, rules and opinions.
    fn plain_names(&self) -> FxHashSet<Value> {
        let mut names = FxHashSet::from_iter(self.voice().vocabulary.names());
        for (declaration, _) in self.ontology().declarations() {
            names.extend(declaration.predicates().iter().map(|predicate| predicate.name));
            let (terms, body): (Vec<_>, &[Literal]) = match declaration {
                Declaration::Clause(clause) => (clause.head.terms.clone(), &clause.body),
                Declaration::Rule(rule) => {
                    (rule.step.parts().flat_map(|part| part.terms.clone()).collect(), &rule.main.relations)
                }
                Declaration::Opinion(opinion) => (opinion.ranking.concat(), &opinion.when),
                _ => continue,
            };
            names.extend(terms.iter().filter_map(|term| term.value(&Binding::new())));
            for literal in body {
                literal.visit_terms(&mut |term| names.extend(term.value(&Binding::new())));
                literal.visit_atoms(&mut |atom| {
                    names.extend(Some(atom.name).filter(|_| !StepPredicate::includes(atom.predicate())));
                });
            }
        }
        names.retain(|name| matches!(name.datum(), Datum::Name(_)));
        names
    }

    /// The names of tasks, solutions, rules, tags, scenarios and agendas, which never stand for IRIs.
    pub(super) fn labels(&self) -> FxHashSet<Value> {
        let declared = self.ontology().declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
            Declaration::Scenario(scenario) => Some(scenario.0),
            _ => None,
        });
        let rules = self.knowledge().rules().into_iter().flat_map(|rule| rule.tags.iter().copied().chain([rule.name]));
        declared.chain(rules).chain(self.knowledge().teachings.agendas().map(|(agenda, _)| agenda.name)).collect()
    }
}

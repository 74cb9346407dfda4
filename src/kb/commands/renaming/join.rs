//! `join names`: merges a plain name with the IRI of the same local name, from RDF that was imported later.
//!
//! No file needs a [`Record::Renaming`] for that: once the plain name is out of use, it resolves to the IRI.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rewrite::renamed;
use crate::exchange::is_rdf;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::lookup::label_names;
use crate::kb::transaction::Transaction;
use crate::model::{
    Binding, Change, Datum, Declaration, Direction, FactBatch, Field, Literal, Message, Record, Renaming, Result,
    Scenario, Term, Value, error, message,
};
use crate::reduce::StepPredicate;

/// Plain names with the IRIs that they become.
type Joins = BTreeMap<Value, Value>;

pub fn join_names(transaction: &mut Transaction) -> Result<Response> {
    let (joins, notes) = possible_joins(transaction);
    let mut response =
        if joins.is_empty() { Response::saying(message!(no_name_joined)) } else { join(transaction, &joins)? };
    response.notes.extend(notes);
    Ok(response)
}

/// Whether renaming `name` to `iri` is a join of that one name.
pub fn is_join(view: &TransactionView, name: Value, iri: Value) -> bool {
    iris_spelled_by(view, name).contains(&iri)
        && plain_names(view).contains(&name)
        && can_join(view, name, &label_names(view))
}

pub fn join(transaction: &mut Transaction, joins: &Joins) -> Result<Response> {
    let (labels, records) = (label_names(transaction), transaction.knowledge().teachings.records().count());
    let mut map = |value, is_argument| {
        joins.get(&value).copied().filter(|_| is_argument || !labels.contains(&value)).unwrap_or(value)
    };
    let mut replaced = Vec::new();
    for change in transaction.knowledge().as_changes() {
        transaction.budget().check()?;
        replaced.extend(match change {
            Change::Record(_, Record::Renaming(renaming)) => {
                let new = Record::Renaming(Renaming { to: map(renaming.to, false), ..renaming });
                Some((change, Change::Record(Direction::Add, new))).filter(|(old, new)| old != new)
            }
            _ => renamed(&change, &mut map)?,
        });
    }
    replaced.iter().for_each(|(old, _)| transaction.apply(old.inverse()));
    for (_, new) in replaced {
        match new {
            Change::Facts(_, batch) => transaction.state_all(Arc::unwrap_or_clone(batch)),
            Change::Declaration(_, declaration, origin) => transaction.declare(declaration, origin),
            Change::Record(..) => transaction.apply(new),
        }
    }
    if transaction.knowledge().teachings.records().count() < records {
        return Err(error!(join_merges_teachings));
    }
    transaction.mark_joined(joins.keys().copied());
    transaction.session_mut().forget_numbers();
    Ok(Response::saying(message!(names_joined, count = joins.len(), names = Field::first(5, joins.keys()))))
}

/// Notes, after an import of RDF, on the plain names that match its IRIs but remain separate. `withdrawn` is what the
/// file stated before.
pub fn report_unjoined_names(view: &TransactionView, withdrawn: &[Arc<FactBatch>]) -> Vec<Message> {
    let (joins, mut notes) = possible_joins(view);
    if !joins.is_empty() {
        notes.insert(0, message!(names_not_joined, names = Field::first(5, joins.keys())));
    }
    notes.extend(report_lost_nodes(view, withdrawn));
    notes
}

fn report_lost_nodes(view: &TransactionView, withdrawn: &[Arc<FactBatch>]) -> Option<Message> {
    let is_left = |node: &&Value| matches!(node.datum(), Datum::Blank(_)) && view.names().name_index.is_stated(**node);
    let mut lost = FxHashSet::from_iter(withdrawn.iter().flat_map(|batch| &batch.values).filter(is_left));
    let database = &view.knowledge().database;
    let graphs = (!lost.is_empty()).then(|| database.sources(|&source| is_rdf(source)))?;
    for batch in graphs.into_iter().flat_map(|source| database.batches(Some(source))) {
        batch.values.iter().for_each(|node| _ = lost.remove(node));
    }
    (!lost.is_empty()).then(|| message!(blank_nodes_lost, nodes = Field::first(3, BTreeSet::from_iter(lost))))
}

/// The plain names that match exactly one IRI, and notes on those that cannot be joined automatically.
fn possible_joins(view: &TransactionView) -> (Joins, Vec<Message>) {
    let (mut joins, mut ambiguous, mut bound) = (Joins::new(), BTreeSet::new(), BTreeSet::new());
    let labels = label_names(view);
    for name in plain_names(view) {
        match iris_spelled_by(view, name)[..] {
            [] => {}
            _ if !can_join(view, name, &labels) => bound.extend([name]),
            [iri] => joins.extend([(name, iri)]),
            _ => ambiguous.extend([name]),
        }
    }
    let ambiguous = (!ambiguous.is_empty()).then(|| message!(join_ambiguous, names = Field::first(5, ambiguous)));
    let bound = (!bound.is_empty()).then(|| message!(join_blocked_by_label, names = Field::first(5, bound)));
    (joins, ambiguous.into_iter().chain(bound).collect())
}

/// A name that is both a label (of a task, rule and so on) and a predicate cannot be joined: the label must stay plain,
/// and the two uses cannot be told apart.
fn can_join(view: &TransactionView, name: Value, labels: &FxHashSet<Value>) -> bool {
    !labels.contains(&name) || view.ontology().about(name).all(|declaration| declaration.predicates().is_empty())
}

fn iris_spelled_by(view: &TransactionView, name: Value) -> Vec<Value> {
    let (Datum::Name(text), names) = (name.datum(), view.names()) else { return Vec::new() };
    if [Value::OBJECT, Scenario::SHARED.0].contains(&name) || ["true", "false"].contains(&text) {
        return Vec::new();
    }
    let iris = names.name_index.iris_named(text, names.ontology).chain(names.iri_spelled(text));
    iris.filter(|iri| !iri.is_rdf_machinery()).collect()
}

/// The plain names in facts, in the ontology, and in the conditions of clauses, rules and opinions.
fn plain_names(view: &TransactionView) -> FxHashSet<Value> {
    let mut names = FxHashSet::from_iter(view.names().name_index.names());
    for (declaration, _) in view.ontology().declarations() {
        names.extend(declaration.predicates().iter().map(|predicate| predicate.name));
        let (terms, body): (Vec<_>, &[Literal]) = match declaration {
            Declaration::Clause(clause) => (clause.head.terms.clone(), &clause.body),
            Declaration::Rule(rule) => {
                (rule.step.parts().flat_map(|part| part.terms.clone()).collect(), &rule.main.relations)
            }
            Declaration::Opinion(opinion) => (opinion.ranking.concat(), &opinion.when),
            Declaration::Parameter(dated) => (vec![Term::Value(dated.value)], &[]),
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

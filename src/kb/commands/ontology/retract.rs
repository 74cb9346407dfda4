//! `retract`: takes back facts or declarations.

use std::sync::Arc;

use super::axioms::{check_no_axiom, check_not_imported};
use super::declare::note_on_reach;
use crate::kb::results::Response;
use crate::kb::transaction::Transaction;
use crate::model::{
    Atom, Binding, Change, Declaration, Direction, FactBatch, Result, Rule, Scenario, Value, error, message,
};

pub fn undeclare(transaction: &mut Transaction, declarations: &[Declaration]) -> Result<Response> {
    let declarations =
        &Vec::from_iter(declarations.iter().map(|declaration| declaration.made_in(transaction.scenario())));
    // `retract concept a < b` removes only the subconcept link, and leaves the concept `a`.
    let incidental = |declaration: &&Declaration| {
        declarations.len() > 1
            && matches!(declaration, Declaration::Concept(_) | Declaration::Feature(_) | Declaration::Relation(_))
    };
    let mut standing = Vec::new();
    for wanted in declarations.iter().filter(|declaration| !incidental(declaration)) {
        let same = |other: &&Declaration| match (wanted, *other) {
            (Declaration::Rule(rule), Declaration::Rule(other)) => {
                Rule { name: other.name, ..Rule::clone(rule) } == **other
            }
            (Declaration::Clause(clause), Declaration::Clause(other)) => clause.is_variant_of(other),
            // A task or solution has only one wording, so its name and arity are enough to retract it.
            (Declaration::Task(wording), Declaration::Task(other))
            | (Declaration::Solution(wording), Declaration::Solution(other)) => {
                wording.name == other.name && wording.parameters.len() == other.parameters.len()
            }
            (_, other) => wanted == other,
        };
        standing
            .extend(transaction.ontology().declarations().map(|(declaration, _)| declaration).filter(same).cloned());
    }
    if standing.is_empty() && !transaction.is_in_file() {
        return Err(error!(declaration_unknown));
    }
    standing.iter().try_for_each(|declaration| check_not_imported(transaction, declaration))?;
    standing.iter().for_each(|declaration| transaction.undeclare(declaration));
    let mut response = Response::saying(message!(declarations_retracted, count = standing.len()));
    response.notes.extend(note_on_reach(transaction, declarations));
    Ok(response)
}

pub fn retract(transaction: &mut Transaction, atom: &Atom) -> Result<Response> {
    let (predicate, scenario) = (atom.predicate(), transaction.scenario());
    if !transaction.ontology().knows(predicate) {
        let known = transaction.ontology().predicates().into_iter().map(|known| known.name);
        return Err(
            error!(retracted_relation_unknown, name = atom.name, arity = atom.terms.len()).suggesting(atom.name, known)
        );
    }
    let pattern: Vec<Option<Value>> = atom.terms.iter().map(|term| term.value(&Binding::new())).collect();
    let matching = |layer| {
        let mut stated = transaction.knowledge().database.stated(layer, predicate, &pattern);
        stated.retain(|(fact, _)| atom.unify(fact, &mut Binding::new()));
        stated
    };
    let mut stated = matching(scenario);
    if stated.is_empty() && scenario != Scenario::SHARED && !matching(Scenario::SHARED).is_empty() {
        return Err(error!(fact_is_shared));
    }
    if stated.is_empty() {
        let follows = !transaction.reasoner().evaluator(scenario).lookup(predicate, &pattern)?.is_empty();
        return Ok(Response::saying(if follows {
            message!(derived_fact_not_retracted)
        } else {
            message!(nothing_retracted)
        }));
    }
    check_no_axiom(transaction, &stated)?;
    stated.sort_by_key(|(_, origin)| origin.source);
    for group in stated.chunk_by(|a, b| a.1.source == b.1.source) {
        let mut batch = FactBatch::new(scenario, group[0].1.source, predicate);
        group.iter().for_each(|(fact, origin)| batch.push(&fact.values, origin.line));
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
    }
    let facts = stated.iter().map(|(fact, _)| fact).collect::<rustc_hash::FxHashSet<_>>().len();
    Ok(if atom.vars().next().is_some() {
        Response::saying(message!(facts_retracted, count = facts))
    } else {
        Response::default()
    })
}

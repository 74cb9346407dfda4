//! An imported axiom is both triples, which are exported, and declarations, which are reasoned with.
//! Retracting either alone would make the two disagree, so only its file can take it back.

use rustc_hash::FxHashSet;

use crate::exchange::{is_rdf, list_axioms, list_properties, states_axiom};
use crate::kb::snapshot::TransactionView;
use crate::model::{Declaration, Error, Fact, Field, Message, Origin, Predicate, Result, Value, error, message};

pub fn check_not_imported(view: &TransactionView, declaration: &Declaration) -> Result<()> {
    match view.ontology().origins(declaration).iter().find(|origin| is_rdf(origin.source)) {
        Some(&origin) if !matches!(declaration, Declaration::Prefix { .. }) => {
            Err(refusal(message!(declaration_from_rdf, declaration = declaration.clone()), origin))
        }
        _ => Ok(()),
    }
}

/// Fails if one of the `stated` facts, which share a predicate, is part of an imported axiom.
pub fn check_no_axiom(view: &TransactionView, stated: &[(Fact, Origin)]) -> Result<()> {
    let is_list = stated.first().is_some_and(|(fact, _)| list_properties().contains(&fact.predicate()));
    let cells = if is_list { cells_of_axioms(view) } else { FxHashSet::default() };
    let is_axiom = |fact: &Fact| states_axiom(fact) || cells.contains(&fact.values[0]);
    let Some((fact, origin)) = stated.iter().find(|(fact, origin)| is_rdf(origin.source) && is_axiom(fact)) else {
        return Ok(());
    };
    Err(refusal(message!(fact_in_axiom, fact), *origin))
}

/// The nodes of the lists that axioms use. Other lists are data.
fn cells_of_axioms(view: &TransactionView) -> FxHashSet<Value> {
    let objects = |predicate: Predicate, subject: Option<Value>| {
        let stated = move |layer| view.knowledge().database.stated(layer, predicate, &[subject, None]);
        view.scenario().layers().flat_map(stated).map(|(fact, _)| fact.values[1])
    };
    let mut waiting = Vec::from_iter(list_axioms().flat_map(|axiom| objects(axiom, None)));
    let (mut cells, [_, rest]) = (FxHashSet::default(), list_properties());
    while let Some(cell) = waiting.pop() {
        if cells.insert(cell) {
            waiting.extend(objects(rest, Some(cell)));
        }
    }
    cells
}

fn refusal(cause: Message, origin: Origin) -> Error {
    let path = origin.source.path().unwrap_or_default();
    error!(axiom_not_retractable, cause, origin, fix = Field::Code(format!("import {path:?}.")))
}

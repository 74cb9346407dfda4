//! The concept that an outcome is learned for, where `learn` does not name one.

use std::collections::BTreeSet;

use super::labels::members;
use crate::model::{Field, Result, Scenario, Value, error};
use crate::reduce::Reasoner;

/// A concept that all the `decided` objects are in. It prefers the one that was learned for before, then the one that
/// the outcome is a feature of, then the widest. [`Value::OBJECT`] if they share none and do not fall into separate
/// kinds.
pub(super) fn subject_concept(
    reasoner: &Reasoner,
    scenario: Scenario,
    feature: Value,
    decided: &[Value],
    ignoring: &[Value],
) -> Result<Value> {
    let ontology = reasoner.knowledge.ontology();
    // Each concept, with how many of the decided objects it has, and how many objects in all.
    let mut concepts = Vec::new();
    for known in ontology.predicates().into_iter().filter(|known| known.arity == 1 && known.name != Value::OBJECT) {
        if ontology.is_concept(known.name) && !ignoring.contains(&known.name) {
            let members = members(reasoner, scenario, known.name)?;
            concepts.push((
                known.name,
                decided.iter().filter(|object| members.contains(object)).count(),
                members.len(),
            ));
        }
    }
    let shared = Vec::from_iter(concepts.iter().filter(|&&(_, examples, _)| examples == decided.len()));
    let is_shared = |name: &Value| shared.iter().any(|(concept, ..)| concept == name);
    let learned = reasoner.knowledge.teachings.lists(feature).iter().map(|list| list.concept);
    let owners = Vec::from_iter(ontology.tables_with(feature).chain(ontology.domain(feature)));
    let widest = || {
        let general = ontology.most_general(shared.iter().map(|one| one.0));
        shared.iter().filter(|one| general.contains(&one.0)).rev().max_by_key(|one| one.2).map(|one| one.0)
    };
    let before = ontology.most_general(learned.clone().filter(is_shared)).first().copied();
    if let Some(concept) = before.or(owners.iter().copied().find(is_shared)).or_else(widest) {
        return Ok(concept);
    }

    let has_examples = |name: &Value| concepts.iter().any(|&(concept, examples, _)| concept == *name && examples > 0);
    let mut kinds = BTreeSet::from_iter(owners.into_iter().chain(learned.clone()).filter(has_examples));
    if kinds.is_empty() {
        // Concepts count as separate kinds only if they partition the examples: no overlap, and none left out.
        let general = ontology.most_general(concepts.iter().filter(|one| one.1 > 0).map(|one| one.0));
        let covered: usize = concepts.iter().filter(|one| general.contains(&one.0)).map(|one| one.1).sum();
        kinds.extend(general.into_iter().filter(|_| covered == decided.len()));
    }
    if kinds.len() < 2 || learned.into_iter().eq([Value::OBJECT]) && ontology.tables_with(feature).next().is_none() {
        return Ok(Value::OBJECT);
    }
    let learn_for = |concept: Value| Field::Code(format!("learn {feature} for {concept}."));
    let choices = Field::list(kinds.iter().take(8).copied().map(learn_for));
    Err(error!(learning_concept_ambiguous, feature, fix = choices, together = learn_for(Value::OBJECT))
        .blaming(feature))
}

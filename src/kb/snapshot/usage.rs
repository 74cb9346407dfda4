//! Whether a name is known, and is used as what it is: a concept, feature, task or outcome.

use super::TransactionView;
use crate::model::{Atom, Declaration, Predicate, Result, StepPattern, Value, error};

/// Fails if a declared concept is not used with one argument, or a declared feature with two.
pub fn check_arity(view: &TransactionView, predicate: Predicate) -> Result<()> {
    let name = predicate.name;
    let declared = |declaration| !view.ontology().origins(&declaration).is_empty();
    let error = match (declared(Declaration::Concept(name)), declared(Declaration::Feature(name))) {
        _ if view.ontology().knows(predicate) => return Ok(()),
        (true, _) => error!(concept_arity, name, found = predicate.arity),
        (_, true) => error!(feature_arity, name, found = predicate.arity),
        _ => return Ok(()),
    };
    Err(error.blaming(name))
}

/// Fails unless the step leads from a task to one solution, or to one or more subtasks.
pub fn check_step_form(view: &TransactionView, step: &StepPattern) -> Result<()> {
    check_task(view, &step.task, false)?;
    if view.reasoner().outcome_of_task(step.task.predicate()).is_some_and(|outcome| outcome.head_of(step).is_some()) {
        return Ok(());
    }
    for result in &step.then {
        check_task(view, result, true)?;
        if step.then.len() > 1 && view.ontology().solution(result.name).is_some() {
            return Err(error!(solution_among_subtasks, name = result.name).blaming(result.name));
        }
    }
    Ok(())
}

pub fn check_task(view: &TransactionView, atom: &Atom, or_solution: bool) -> Result<()> {
    let (name, ontology) = (atom.name, view.ontology());
    match ontology.task(name).or(ontology.solution(name).filter(|_| or_solution)) {
        Some(wording) if wording.parameters.len() == atom.terms.len() => Ok(()),
        Some(wording) => {
            Err(error!(task_arity, name, wanted = wording.parameters.len(), found = atom.terms.len()).blaming(name))
        }
        None if view.reasoner().outcome_of_task(atom.predicate()).is_some() => Ok(()),
        None if ontology.solution(name).is_some() => Err(error!(solution_is_no_task, name).blaming(name)),
        None => {
            let known = ontology.declarations().filter_map(|(declaration, _)| match declaration {
                Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
                _ => None,
            });

            Err(error!(task_undeclared, name, or_solution).suggesting(name, known))
        }
    }
}

pub fn check_known(view: &TransactionView, predicate: Predicate) -> Result<()> {
    if view.ontology().knows(predicate) {
        return Ok(());
    }
    check_arity(view, predicate)?;
    let known = view.ontology().predicates().into_iter().map(|known| known.name);
    let error = match predicate.arity {
        1 => error!(concept_unknown, name = predicate.name),
        2 => error!(feature_unknown, name = predicate.name),
        _ => error!(relation_unknown, name = predicate.name),
    };
    Err(error.suggesting(predicate.name, known))
}

/// Fails unless a clause, a rule or a verdict gives the outcome values.
pub fn check_decided(view: &TransactionView, outcome: Value) -> Result<()> {
    check_outcome(view, outcome)?;
    if view.knowledge().is_decided(outcome) {
        return Ok(());
    }
    Err(error!(outcome_not_learned, outcome).suggesting(outcome, view.knowledge().outcomes()))
}

/// Fails for an object that is in no concept, as when its row is gone: no rule for a concept covers it.
pub fn check_decidable(view: &TransactionView, outcome: Value, object: Value) -> Result<()> {
    let evaluator = view.reasoner().evaluator(view.scenario());
    if !evaluator.concepts_of(object)?.is_empty() {
        return Ok(());
    }
    let is_for_all = view.knowledge().teachings.lists(outcome).iter().any(|list| list.concept == Value::OBJECT);
    let Some(concept) = view.reasoner().subject_concepts(outcome).pop_first().filter(|_| !is_for_all) else {
        return Ok(());
    };
    Err(error!(object_outside_outcome, object, concept, outcome).blaming(object))
}

pub fn check_outcome(view: &TransactionView, outcome: Value) -> Result<()> {
    let ontology = view.ontology();
    if ontology.knows(Predicate::feature(outcome)) || view.knowledge().is_decided(outcome) {
        return Ok(());
    }
    if ontology.knows(Predicate::concept(outcome)) {
        return Err(error!(outcome_is_concept, outcome).blaming(outcome));
    }
    let features = ontology.predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
    Err(error!(feature_unknown, name = outcome).suggesting(outcome, features))
}

//! Whether a name is known, and is used as what it is: a concept, feature, task or outcome.

use super::TransactionView;
use crate::kb::results::counted;
use crate::model::{Atom, Declaration, Error, Predicate, Result, StepPattern, Value};

/// A name that is declared as a concept or feature takes that many arguments and no other.
pub fn check_arity(view: &TransactionView, predicate: Predicate) -> Result<()> {
    let name = predicate.name;
    let declared = |declaration| !view.ontology().origins(&declaration).is_empty();
    let what = match (declared(Declaration::Concept(name)), declared(Declaration::Feature(name))) {
        _ if view.ontology().knows(predicate) => return Ok(()),
        (true, _) => "a concept, and takes one argument",
        (_, true) => "a feature, and takes two arguments",
        _ => return Ok(()),
    };
    Err(Error::new(format!("`{name}` is {what}, not {}", predicate.arity)).blaming(name))
}

/// A step leads from a task to one solution, or to one or more subtasks.
pub fn check_step_form(view: &TransactionView, step: &StepPattern) -> Result<()> {
    check_task(view, &step.task, false)?;
    if view.reasoner().outcome_of_task(step.task.predicate()).is_some_and(|outcome| outcome.head_of(step).is_some()) {
        return Ok(());
    }
    for result in &step.then {
        check_task(view, result, true)?;
        if step.then.len() > 1 && view.ontology().solution(result.name).is_some() {
            let message =
                format!("`{}` is a solution, so it must stand alone; only subtasks can be listed", result.name);
            return Err(Error::new(message).blaming(result.name));
        }
    }
    Ok(())
}

pub fn check_task(view: &TransactionView, atom: &Atom, or_solution: bool) -> Result<()> {
    let (name, ontology) = (atom.name, view.ontology());
    match ontology.task(name).or(ontology.solution(name).filter(|_| or_solution)) {
        Some(wording) if wording.parameters.len() == atom.terms.len() => Ok(()),
        Some(wording) => {
            let message =
                format!("`{name}` takes {}, not {}", counted(wording.parameters.len(), "argument"), atom.terms.len());
            Err(Error::new(message).blaming(name))
        }
        None if view.reasoner().outcome_of_task(atom.predicate()).is_some() => Ok(()),
        None if ontology.solution(name).is_some() => {
            Err(Error::new(format!("`{name}` is a solution, not a task")).blaming(name))
        }
        None => {
            let known = ontology.declarations().filter_map(|(declaration, _)| match declaration {
                Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
                _ => None,
            });
            let (what, keyword) = if or_solution { ("task or solution", "solution") } else { ("task", "task") };
            let message = format!("`{name}` is not declared as a {what}, as in `{keyword} {name}(?x) \"… {{?x}} …\".`");
            Err(Error::new(message).suggesting(name, known))
        }
    }
}

pub fn check_known(view: &TransactionView, predicate: Predicate) -> Result<()> {
    if view.ontology().knows(predicate) {
        return Ok(());
    }
    check_arity(view, predicate)?;
    let known = view.ontology().predicates().into_iter().map(|known| known.name);
    let what = ["concept", "feature"].get(usize::from(predicate.arity) - 1).unwrap_or(&"relation");
    Err(Error::new(format!("`{}` is no known {what}", predicate.name)).suggesting(predicate.name, known))
}

/// Fails unless a clause, a rule or a verdict gives the outcome values.
pub fn check_decided(view: &TransactionView, outcome: Value) -> Result<()> {
    check_outcome(view, outcome)?;
    if view.knowledge().is_decided(outcome) {
        return Ok(());
    }
    let message = format!("`{outcome}` has not been learned, and no clause concludes it; say `learn {outcome}.` first");
    Err(Error::new(message).suggesting(outcome, view.knowledge().outcomes()))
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
    let message = format!(
        "`{object}` is no {concept}, and `{outcome}` is decided for those; if its row is gone, `at` answers as of an earlier day"
    );
    Err(Error::new(message).blaming(object))
}

pub fn check_outcome(view: &TransactionView, outcome: Value) -> Result<()> {
    let ontology = view.ontology();
    if ontology.knows(Predicate::feature(outcome)) || view.knowledge().is_decided(outcome) {
        return Ok(());
    }
    if ontology.knows(Predicate::concept(outcome)) {
        let message = format!(
            "`{outcome}` is a concept, but an outcome is a feature, with examples like `verdict(ann, yes).` and `verdict(bob, no).`"
        );
        return Err(Error::new(message).blaming(outcome));
    }
    let features = ontology.predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
    Err(Error::new(format!("`{outcome}` is no known feature")).suggesting(outcome, features))
}

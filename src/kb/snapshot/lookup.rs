//! Finds the rules, tasks and steps that a statement names.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::TransactionView;
use super::usage::check_step_form;
use crate::model::{Atom, Declaration, PublishedVersion, Result, Rule, Scenario, Step, Value, error};
use crate::syntax::StepRef;

/// Whether the atom is a task rather than a fact. An outcome with one argument is the task of deciding it.
pub fn is_task(view: &TransactionView, atom: &Atom) -> bool {
    let task = view.ontology().task(atom.name);
    if view.ontology().knows(atom.predicate()) {
        task.is_some_and(|task| task.parameters.len() == atom.terms.len())
    } else {
        task.is_some() || view.reasoner().outcome_of_task(as_task(view, atom).predicate()).is_some()
    }
}

/// Maps an outcome that is named by its full IRI to its task, which goes by the local name.
pub fn as_task(view: &TransactionView, atom: &Atom) -> Atom {
    let is_outcome =
        atom.terms.len() == 1 && atom.name.local_name().is_some() && view.knowledge().is_decided(atom.name);
    Atom {
        name: if is_outcome { view.knowledge().outcome(atom.name).task } else { atom.name },
        terms: atom.terms.clone(),
    }
}

/// A step, spelled out or by its number, and the scenario that it is in.
pub fn resolve_step(view: &TransactionView, step: &StepRef) -> Result<(Scenario, Step)> {
    match *step {
        StepRef::Spelled(ref step) => {
            check_step_form(view, &step.into())?;
            Ok((view.scenario(), step.clone()))
        }
        StepRef::Decision(ref decision) => {
            let (outcome, object, value) = (decision.name, decision.values[0], decision.values[1]);
            if !view.knowledge().is_decided(outcome) {
                return Err(
                    error!(verdict_on_undecided_feature, outcome).suggesting(outcome, view.knowledge().outcomes())
                );
            }
            Ok((view.scenario(), view.knowledge().outcome(outcome).step(object, value)))
        }
        StepRef::Numbered(number) => number
            .checked_sub(1)
            .and_then(|index| view.session.solved.get(index))
            .cloned()
            .ok_or_else(|| error!(step_number_unknown, number, count = view.session.solved.len()).blaming(number)),
    }
}

/// The names of tasks, solutions, rules, tags, scenarios, parameters and agendas, which never stand for IRIs.
pub fn label_names(view: &TransactionView) -> FxHashSet<Value> {
    let declared = view.ontology().declarations().filter_map(|(declaration, _)| match declaration {
        Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
        Declaration::Scenario(scenario) => Some(scenario.0),
        Declaration::Parameter(dated) => Some(dated.name),
        _ => None,
    });
    let rules = view.knowledge().rules().into_iter().flat_map(|rule| rule.tags.iter().copied().chain([rule.name]));
    declared.chain(rules).chain(view.knowledge().teachings.agendas().map(|(agenda, _)| agenda.name)).collect()
}

pub fn version_numbered(view: &TransactionView, outcome: Value, number: u32) -> Result<&Arc<PublishedVersion>> {
    let versions = || view.knowledge().teachings.versions_of(outcome);
    let unknown = || error!(version_unknown, outcome, number, latest = versions().next_back().map(|last| last.number));
    versions().find(|version| version.number == number).ok_or_else(unknown)
}

pub fn rule_named(view: &TransactionView, name: Value) -> Result<Arc<Rule>> {
    view.knowledge().rule(name).cloned().ok_or_else(|| {
        let known = view.knowledge().rules().into_iter().map(|rule| rule.name);
        error!(rule_unknown, rule = name).suggesting(name, known)
    })
}

/// The rules with these names, or all the rules if `names` is empty.
pub fn rules_named(view: &TransactionView, names: &[Value]) -> Result<Vec<Arc<Rule>>> {
    if names.is_empty() {
        return Ok(view.knowledge().rules().into_iter().cloned().collect());
    }
    let mut seen = BTreeSet::new();
    names.iter().filter(|&&name| seen.insert(name)).map(|&name| rule_named(view, name)).collect()
}

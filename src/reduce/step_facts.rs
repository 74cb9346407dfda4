//! What control rules can know about the steps that compete for a task.

use rustc_hash::FxHashSet;

use super::Proposal;
use crate::agenda::Item;
use crate::model::{Declaration, Fact, Literal, Ontology, Predicate, Value};

/// A built-in predicate about steps, such as `step_tag`. A user's predicate of the same name and arity hides it.
#[derive(Clone, Copy)]
pub struct StepPredicate {
    name: &'static str,
    /// The values of its second argument, if it has one.
    values: Option<fn(&Proposal) -> Vec<Value>>,
}

const ALL: [StepPredicate; 7] = [
    StepPredicate { name: "step", values: None },
    StepPredicate { name: "step_rule", values: Some(|one| vec![one.rule.name]) },
    StepPredicate { name: "step_tag", values: Some(|one| one.rule.tags.clone()) },
    StepPredicate { name: "step_confidence", values: Some(|one| vec![Value::name(&one.confidence.to_string())]) },
    StepPredicate { name: "step_task", values: Some(|one| vec![one.step.task.name]) },
    StepPredicate { name: "step_result", values: Some(|one| one.step.then.iter().map(|fact| fact.name).collect()) },
    StepPredicate { name: "step_object", values: Some(objects) },
];

impl StepPredicate {
    pub fn includes(predicate: Predicate) -> bool {
        ALL.iter().any(|one| one.predicate() == predicate)
    }

    /// Whether its second argument is the name of a rule, tag, confidence, task or solution.
    pub(super) fn gives_labels(predicate: Predicate) -> bool {
        ALL.iter().any(|one| one.values.is_some() && one.name != "step_object" && one.predicate() == predicate)
    }

    /// The step predicates that some opinion or clause reads, unless the user has defined them.
    pub(super) fn read_in(ontology: &Ontology) -> Vec<StepPredicate> {
        let bodies = ontology.declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Opinion(opinion) => Some(&opinion.when),
            Declaration::Clause(clause) => Some(&clause.body),
            _ => None,
        });
        let mut read = FxHashSet::default();
        bodies.flatten().for_each(|literal: &Literal| literal.visit_atoms(&mut |atom| read.extend([atom.predicate()])));
        ALL.into_iter().filter(|one| read.contains(&one.predicate()) && !ontology.knows(one.predicate())).collect()
    }

    pub(super) fn predicate(self) -> Predicate {
        Predicate { name: Value::name(self.name), arity: 1 + u8::from(self.values.is_some()) }
    }

    pub(super) fn facts(self, step: Value, proposal: &Proposal) -> Vec<Fact> {
        let name = Value::name(self.name);
        let Some(values) = self.values else { return vec![Fact::new(name, [step])] };
        values(proposal).into_iter().map(|value| Fact::new(name, [step, value])).collect()
    }
}

/// The value that identifies step number `item` in facts about steps.
pub(super) fn step_name(item: Item) -> Value {
    Value::iri(&format!("urn:prentice:step:{item}"))
}

fn objects(proposal: &Proposal) -> Vec<Value> {
    let facts = proposal.step.then.iter().chain([&proposal.step.task]);
    facts.flat_map(|fact| fact.values.iter().copied()).filter(|&value| value != Value::UNKNOWN).collect()
}

//! The names of rules, tags, tasks and solutions, as an opinion spells them.
//!
//! Those are always plain names. But where imported RDF has `:approved`, the `approved` of an opinion
//! or a fact is that IRI, and must still find the solution of that name.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::control::ranked_vars;
use super::step_facts::StepPredicate;
use crate::engine::Database;
use crate::model::{Atom, Binding, Datum, Declaration, Literal, Opinion, Predicate, Scenario, Term, Value};

/// The values that stand for each label, where these are not just its plain name.
pub(super) type Spellings = BTreeMap<Value, BTreeSet<Value>>;

/// How the opinion and its clauses spell the `labels`; failing that, how the facts that they read do.
pub(super) fn spellings(opinion: &Opinion, labels: &[Value], database: &Database, scenario: Scenario) -> Spellings {
    let mut read = FxHashSet::default();
    for literal in &opinion.when {
        literal.visit_atoms(&mut |atom| read.extend(database.dependencies(atom.predicate())));
    }
    let (mut terms, mut literals) = (opinion.ranking.concat(), Vec::from_iter(&opinion.when));
    for declaration in read.iter().flat_map(|predicate| database.ontology().about(predicate.name)) {
        if let Declaration::Clause(clause) = declaration {
            terms.extend(&clause.head.terms);
            literals.extend(&clause.body);
        }
    }
    literals.iter().for_each(|literal| literal.visit_terms(&mut |term| terms.push(term)));
    let mut found = among(terms.iter().filter_map(|term| term.value(&Binding::new())), labels);

    if has_label_variable(opinion, &literals) {
        let columns = |&predicate: &Predicate| {
            let positions = 0..usize::from(predicate.arity);
            positions.flat_map(move |at| scenario.layers().flat_map(move |layer| database.column(layer, predicate, at)))
        };
        for (label, values) in among(read.iter().flat_map(columns), labels) {
            found.entry(label).or_insert(values);
        }
    }
    found.retain(|label, values| values.iter().any(|value| value != label));
    found
}

fn among(values: impl Iterator<Item = Value>, labels: &[Value]) -> Spellings {
    let labels: BTreeMap<Datum, Value> = labels.iter().map(|&label| (label.datum(), label)).collect();
    let mut found = Spellings::new();
    for value in values {
        if let Some(&label) = labels.get(&value.local_name().map_or_else(|| value.datum(), Datum::Name)) {
            found.entry(label).or_default().insert(value);
        }
    }
    found
}

/// Only through a variable can a label meet the facts, which are otherwise not worth reading.
fn has_label_variable(opinion: &Opinion, literals: &[&Literal]) -> bool {
    let (mut may_be_rules, mut found) = (ranked_vars(opinion), false);
    let mut visit = |atom: &Atom| {
        if StepPredicate::includes(atom.predicate()) {
            may_be_rules.retain(|&var| atom.terms[0] != Term::Var(var));
            found |= StepPredicate::gives_labels(atom.predicate()) && atom.terms[1].var().is_some();
        }
    };
    literals.iter().for_each(|literal| literal.visit_atoms(&mut visit));
    found || !may_be_rules.is_empty()
}

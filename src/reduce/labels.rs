//! Matches labels (the names of rules, tags, tasks and solutions) with the values that opinions use for them.
//!
//! A label is always a plain name. But once imported RDF has `:approved`, the word `approved` in an opinion or a fact
//! is read as that IRI. It must still match the solution named `approved`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::control::ranked_vars;
use super::step_facts::StepPredicate;
use crate::engine::Database;
use crate::model::{Atom, Binding, Datum, Declaration, Literal, Opinion, Predicate, Scenario, Term, Value};

/// The values that stand for each label. A label that is spelled only as its plain name has no entry.
pub(super) type Spellings = BTreeMap<Value, BTreeSet<Value>>;

/// Finds the spellings of `labels` in the opinion and the clauses that it uses. A label that is not found there is
/// looked for in the facts that they read.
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

/// Whether a variable of the opinion may hold a label. If none can, no label is joined with a fact, so the facts need
/// not be scanned.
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

//! What clauses, rules and cases expect a feature's values to be.

use crate::kb::snapshot::TransactionView;
use crate::model::{Atom, Binding, Declaration, Expr, Kind, Literal, Predicate, Term, Value};

/// The kind of value that a clause or written rule compares the feature with: a number in `savings(?c, ?s), ?s >
/// 16000`.
pub fn compared_kind(view: &TransactionView, feature: Value) -> Option<Kind> {
    written_conditions(view).find_map(|(_, body)| {
        let values = values_of(feature, &atoms(body));
        limits(body, &values).into_iter().find(|limit| limit.is_ordered()).map(Value::kind)
    })
}

/// Whether a rule, clause or case would break if the names that the feature holds became numbers or dates.
pub fn rests_on_names(view: &TransactionView, feature: Value) -> bool {
    let teachings = &view.knowledge().teachings;
    let reads = |test: &Vec<Literal>| !values_of(feature, &atoms(test)).is_empty();
    let is_name = |value: &Value| value.kind() == Kind::Name;
    let mut grounds = teachings.cases.iter().flat_map(|case| &case.grounds).flat_map(|ground| &ground.facts);
    let listed = teachings.outcomes().flat_map(|definition| &definition.lists).flat_map(|list| &list.rules);
    teachings.outcome(feature).is_some()
        || listed.flat_map(|listed| &listed.sure_if).any(reads)
        || teachings.rules().any(|rule| !rule.is_written() && rule.reads(feature))
        || grounds.any(|fact| fact.predicate() == Predicate::feature(feature) && is_name(&fact.values[1]))
        || written_conditions(view).any(|(head, body)| {
            let atoms = atoms(body);
            let values = values_of(feature, &atoms);
            let is_joined = |value: &Term| {
                atoms.iter().any(|atom| atom.name != feature && atom.terms.contains(value) && value.var().is_some())
            };
            let concluded = values_of(feature, head.map_or(&[], std::slice::from_ref));
            let named = values.iter().chain(&concluded).filter_map(|term| term.value(&Binding::new()));
            named.chain(limits(body, &values)).any(|value| is_name(&value)) || values.iter().any(is_joined)
        })
}

/// The bodies of clauses, with their heads, and the conditions of written rules.
fn written_conditions(view: &TransactionView) -> impl Iterator<Item = (Option<&Atom>, &[Literal])> {
    view.ontology().declarations().flat_map(|(declaration, _)| match declaration {
        Declaration::Clause(clause) => vec![(Some(&clause.head), &clause.body[..])],
        Declaration::Rule(rule) => rule.conditions().map(|condition| (None, &condition.relations[..])).collect(),
        _ => Vec::new(),
    })
}

fn atoms(body: &[Literal]) -> Vec<Atom> {
    let mut atoms = Vec::new();
    body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
    atoms
}

fn values_of(feature: Value, atoms: &[Atom]) -> Vec<Term> {
    atoms.iter().filter(|atom| atom.predicate() == Predicate::feature(feature)).map(|atom| atom.terms[1]).collect()
}

/// The constants that any of the `values` is compared with.
fn limits(body: &[Literal], values: &[Term]) -> Vec<Value> {
    let of_literal = |literal: &Literal| match literal {
        Literal::Compare(Expr::Term(own), _, Expr::Term(Term::Value(limit)))
        | Literal::Compare(Expr::Term(Term::Value(limit)), _, Expr::Term(own))
            if values.contains(own) =>
        {
            vec![*limit]
        }
        _ => literal.inner_bodies().iter().flat_map(|inner| limits(inner, values)).collect(),
    };
    body.iter().flat_map(of_literal).collect()
}

//! Turns a rule's conditions and bounds into bodies for the engine.

use crate::model::{Atom, Check, Comparator, Condition, Expr, Literal, Rule, Term, Test, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Lower,
    Upper,
}

/// The body that a step must satisfy to be sure (`Lower`) or plausible (`Upper`). `None` if the rule covers nothing.
///
/// ```text
/// sure      :- main's lower bound, not except-when's upper bound, …
/// plausible :- main's upper bound, not except-when's lower bound, …
/// ```
pub fn rule_body(rule: &Rule, bound: Bound) -> Option<Vec<Literal>> {
    let opposite = match bound {
        Bound::Lower => Bound::Upper,
        Bound::Upper => Bound::Lower,
    };
    let mut body = condition_body(&rule.main, bound)?;
    body.extend(rule.except_when.iter().filter_map(|condition| condition_body(condition, opposite)).map(Literal::Not));
    Some(body)
}

/// The condition's relations, then the tests of one bound.
pub fn condition_body(condition: &Condition, bound: Bound) -> Option<Vec<Literal>> {
    let bounds = condition.bounds.as_ref()?;
    let mut body = condition.relations.clone();
    match bound {
        Bound::Lower => body.extend(bounds.lower.iter().map(test_literal)),
        Bound::Upper => body.extend(bounds.upper.iter().map(|clause| any(clause.iter().map(test_literal).collect()))),
    }
    Some(body)
}

pub fn test_literal(test: &Test) -> Literal {
    let compare = |comparator, value| Literal::Compare(Expr::var(test.var), comparator, Expr::value(value));
    match &test.check {
        Check::Is(concept) => Literal::Atom(Atom::new(*concept, [Term::Var(test.var)])),
        Check::Compares(comparator, value) => compare(*comparator, *value),
        Check::OneOf(values) => any(values.iter().map(|&value| compare(Comparator::Equal, value)).collect()),
    }
}

/// The variables that a condition introduces: those of the main condition for `None`, or else those
/// of that except-when condition.
pub fn own_vars(rule: &Rule, except_when: Option<usize>) -> Vec<Var> {
    let mut main: Vec<Var> = Vec::new();
    for var in rule.step.task.vars().chain(Literal::outer_vars(&rule.main.relations)) {
        if !var.is_anonymous() && !main.contains(&var) {
            main.push(var);
        }
    }
    match except_when {
        None => main,
        Some(index) => {
            let mut own = Literal::outer_vars(&rule.except_when[index].relations);
            own.retain(|var| !var.is_anonymous() && !main.contains(var));
            own
        }
    }
}

fn any(mut alternatives: Vec<Literal>) -> Literal {
    if alternatives.len() == 1 { alternatives.remove(0) } else { Literal::any(alternatives) }
}

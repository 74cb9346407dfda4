//! Conditions on an object's own columns, without variables: `income <= 22000`, `region is north or east`.

use std::collections::BTreeMap;

use crate::model::{Atom, Comparator, Ensemble, Expr, Literal, Term, Value, Var};
use crate::syntax::Printer;

/// The column that each variable holds the value of.
type Columns = BTreeMap<Var, String>;

/// A phrase for each test; `None` if the body reads more than the subject's columns and concepts.
pub(super) fn column_phrases(printer: &Printer, body: &[Literal]) -> Option<Vec<String>> {
    phrases(printer, body, Columns::new())
}

fn phrases(printer: &Printer, body: &[Literal], mut columns: Columns) -> Option<Vec<String>> {
    let subject = Term::Var(Ensemble::subject());
    let mut found = Vec::new();
    for literal in body {
        match literal {
            Literal::Atom(atom) => match atom.terms[..] {
                [only] if only == subject => found.push(printer.atom(atom)),
                [first, value] if first == subject && value != subject => {
                    let name = printer.value(atom.name);
                    match value {
                        Term::Value(value) => found.push(format!("{name} is {}", printer.value(value))),
                        Term::Var(var) if columns.contains_key(&var) => {
                            found.push(format!("{} = {name}", columns[&var]));
                        }
                        Term::Var(var) if uses(body, value) > 1 => drop(columns.insert(var, name)),
                        Term::Var(_) => return None,
                    }
                }
                _ => return None,
            },
            Literal::Compare(left, comparator, right) => {
                found.push(comparison(printer, &columns, left, *comparator, right)?);
            }
            Literal::Not(inner) => found.push(negation(printer, inner, &columns)?),
            Literal::Aggregate(_) => return None,
        }
    }
    Some(found)
}

fn negation(printer: &Printer, inner: &[Literal], columns: &Columns) -> Option<String> {
    let names = |values: Vec<Value>| Vec::from_iter(values.into_iter().map(|value| printer.value(value)));
    if let Some((var, values)) = alternatives(inner) {
        return Some(format!("{} is {}", columns.get(&var)?, names(values).join(" or ")));
    }
    if let [Literal::Compare(left, comparator, right)] = inner {
        return comparison(printer, columns, left, comparator.opposite(), right);
    }
    let denied = phrases(printer, inner, columns.clone())?;
    let value_of = |atom: &Atom| atom.terms.get(1).copied();
    Some(match inner {
        [Literal::Atom(atom)] => match value_of(atom) {
            Some(Term::Value(value)) => format!("{} is not {}", printer.value(atom.name), printer.value(value)),
            _ => format!("not {}", denied.concat()),
        },
        [Literal::Atom(atom), Literal::Not(others)] => match alternatives(others) {
            Some((var, values)) if value_of(atom) == Some(Term::Var(var)) => {
                format!("{} is neither {}", printer.value(atom.name), names(values).join(" nor "))
            }
            _ => format!("not ({})", denied.join(", ")),
        },
        _ => format!("not ({})", denied.join(", ")),
    })
}

fn comparison(printer: &Printer, columns: &Columns, left: &Expr, how: Comparator, right: &Expr) -> Option<String> {
    let side = |side: &Expr| match *side {
        Expr::Term(Term::Var(var)) => columns.get(&var).cloned(),
        Expr::Term(Term::Value(value)) => Some(printer.value(value)),
        Expr::Apply(..) => None,
    };
    let sign = match (how, right) {
        (Comparator::Equal, Expr::Term(Term::Value(_))) => "is",
        (Comparator::NotEqual, Expr::Term(Term::Value(_))) => "is not",
        (Comparator::Equal, _) => "=",
        (Comparator::NotEqual, _) => "!=",
        (Comparator::Less, _) => "<",
        (Comparator::AtMost, _) => "<=",
        (Comparator::Greater, _) => ">",
        (Comparator::AtLeast, _) => ">=",
    };
    Some(format!("{} {sign} {}", side(left)?, side(right)?))
}

/// The variable and the values of `?v != a, ?v != b`, whose negation is that it is one of them.
fn alternatives(denials: &[Literal]) -> Option<(Var, Vec<Value>)> {
    let compared = |literal: &Literal, wanted| match *literal {
        Literal::Compare(Expr::Term(Term::Var(var)), how, Expr::Term(Term::Value(value))) if how == wanted => {
            Some((var, value))
        }
        _ => None,
    };
    let denied = |literal: &Literal| match literal {
        Literal::Not(inner) if inner.len() == 1 => compared(&inner[0], Comparator::Equal),
        _ => compared(literal, Comparator::NotEqual),
    };
    let pairs: Vec<(Var, Value)> = denials.iter().map(denied).collect::<Option<_>>()?;
    let var = pairs.first()?.0;
    pairs.iter().all(|pair| pair.0 == var).then(|| (var, pairs.iter().map(|pair| pair.1).collect()))
}

fn uses(body: &[Literal], term: Term) -> usize {
    let mut count = 0;
    body.iter().for_each(|literal| literal.visit_terms(&mut |other| count += usize::from(other == term)));
    count
}

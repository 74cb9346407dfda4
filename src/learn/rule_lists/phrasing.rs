//! Turns the search's probes into conditions.

use crate::learn::induction::{End, Hop, Probe};
use crate::model::{Aggregate, Aggregator, Atom, Comparator, Expr, Literal, Outcome, Term, Value, Var};

/// The probe as a condition on [`Outcome::subject`].
pub fn phrase(probe: &Probe) -> Vec<Literal> {
    let subject = Term::Var(Outcome::subject());
    let mut vars = vec![Outcome::subject()];
    let mut fresh = |name: Value| {
        let stem = name.to_string().replace(|character: char| !character.is_alphanumeric(), "_");
        let named = |number| Var::named(&if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let var = (1..=vars.len() + 1).map(named).find(|var| !vars.contains(var)).unwrap_or(named(0));
        vars.push(var);
        Term::Var(var)
    };
    let atom = |name, terms: &[Term]| Literal::Atom(Atom::new(name, terms.iter().copied()));
    let (mut body, mut end) = (Vec::new(), subject);
    for &hop in probe.path.iter() {
        let from = end;
        if !hop.narrows() {
            end = fresh(hop.name());
        }
        body.push(match hop {
            Hop::Forward(feature) => atom(feature, &[from, end]),
            Hop::Back(feature) => atom(feature, &[end, from]),
            Hop::Is(concept) => atom(concept, &[from]),
            Hop::Has(feature, value) => atom(feature, &[from, Term::Value(value)]),
        });
    }
    let compare = |comparator, other: Term| Literal::Compare(Expr::Term(end), comparator, Expr::Term(other));
    let pin = |body: &mut Vec<Literal>, to: Term| {
        body.iter_mut()
            .for_each(|literal| *literal = literal.map_terms(&mut |term| if term == end { to } else { term }));
    };
    let each = |comparator, values: &[Value]| {
        Vec::from_iter(values.iter().map(|&value| compare(comparator, Term::Value(value))))
    };
    match probe.end {
        End::Anything => {}
        End::OneOf(ref values) if values.len() == 1 => pin(&mut body, Term::Value(values[0])),
        End::OneOf(ref values) => body.push(Literal::Not(each(Comparator::NotEqual, values))),
        End::NoneOf(ref values) => body.extend(each(Comparator::NotEqual, values)),
        End::Compares(comparator, value) => body.push(compare(comparator, Term::Value(value))),
        End::Versus(comparator, feature) => {
            let other = fresh(feature);
            body.extend([atom(feature, &[subject, other]), compare(comparator, other)]);
        }
        End::Start => pin(&mut body, subject),
        End::NotStart => body.push(compare(Comparator::NotEqual, subject)),
        End::AtLeast(least) => {
            let result = fresh(Value::name("count"));
            let count = Literal::Aggregate(Aggregate { result, aggregator: Aggregator::Count, terms: vec![end], body });
            let least = Expr::value(Value::integer(least as i64));
            body = vec![count, Literal::Compare(Expr::Term(result), Comparator::AtLeast, least)];
        }
    }
    if probe.negated { vec![Literal::Not(body)] } else { body }
}

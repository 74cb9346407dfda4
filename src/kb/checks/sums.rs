//! Refuses a sum or mean that would silently count equal amounts only once.

use crate::model::{Aggregate, Aggregator, Error, Field, Literal, Result, Term, Var, error};

/// `given` are the variables that have values before the body is evaluated.
pub fn check_sums(body: &[Literal], given: &[Var]) -> Result<()> {
    let outer = [given, &Literal::outer_vars(body)].concat();
    for literal in body {
        match literal {
            Literal::Not(_) | Literal::Or(_) => {
                literal.inner_bodies().iter().try_for_each(|inner| check_sums(inner, &outer))?
            }
            Literal::Aggregate(aggregate) => {
                check_sums(&aggregate.body, &outer)?;
                let distinct = match aggregate.aggregator {
                    Aggregator::Sum => Aggregator::SumDistinct,
                    Aggregator::Mean => Aggregator::MeanDistinct,
                    _ => continue,
                };
                let unlisted = unlisted_owners(aggregate, &outer);
                if !unlisted.is_empty() {
                    return Err(refusal(aggregate, distinct, unlisted, body));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The variables that tell one amount from an equal one, if the amount stands alone before the colon. Whoever lists
/// more there has said what is to count once.
fn unlisted_owners(Aggregate { terms, body, .. }: &Aggregate, outer: &[Var]) -> Vec<Var> {
    let mut in_facts = Vec::new();
    for literal in body.iter().filter(|literal| matches!(literal, Literal::Atom(_) | Literal::Or(_))) {
        literal.visit_atoms(&mut |atom| in_facts.extend(atom.vars()));
    }
    let mut owners = Literal::outer_vars(body);
    owners.retain(|&var| {
        terms.len() == 1 && terms[0] != Term::Var(var) && !outer.contains(&var) && in_facts.contains(&var)
    });
    owners
}

fn refusal(written: &Aggregate, distinct: Aggregator, owners: Vec<Var>, around: &[Literal]) -> Error {
    let names = (1..).map(|nth| Var::named(&if nth == 1 { "each".to_owned() } else { format!("each{nth}") }));
    let mut names = names.filter(|&name| !around.iter().any(|literal| literal.mentions(name)));
    let mut each = written.clone();
    for var in owners {
        let named = Term::Var(if var.is_anonymous() { names.next().unwrap_or(var) } else { var });
        let mut rename = |term| if term == Term::Var(var) { named } else { term };
        each.body = each.body.iter().map(|literal| literal.map_terms(&mut rename)).collect();
        each.terms.push(named);
    }
    let distinct = Aggregate { aggregator: distinct, ..written.clone() };
    let [aggregate, each, distinct] = [written.clone(), each, distinct].map(|it| Field::Aggregate(Box::new(it)));
    error!(equal_values_dropped, aggregate, each, distinct)
}

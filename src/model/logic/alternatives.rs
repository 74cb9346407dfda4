//! Alternatives. `or`, `in` and `if` are all stored as [`Literal::Or`], and the last two are known by their shapes.

use std::collections::BTreeSet;

use super::{Comparator, Expr, Literal, Term, Var};

/// `result = if(when, a, b)`, which is stored as `when, result = a or not when, result = b`.
pub struct Conditional<'l> {
    pub result: Term,
    pub when: &'l [Literal],
    /// For each of the two branches, the literals that set `result`. The last one does so.
    pub branches: [&'l [Literal]; 2],
}

impl Literal {
    /// `item in (choices)`
    pub fn membership(item: &Expr, choices: impl IntoIterator<Item = Expr>) -> Literal {
        let equal = |choice| vec![Literal::Compare(item.clone(), Comparator::Equal, choice)];
        Literal::Or(choices.into_iter().map(equal).collect())
    }

    /// The item and the choices, if every alternative only says that the same item equals something.
    pub fn as_membership(&self) -> Option<(&Expr, Vec<&Expr>)> {
        let Literal::Or(alternatives) = self else { return None };
        let [Literal::Compare(item, ..)] = &alternatives.first()?[..] else { return None };
        let choices = alternatives.iter().map(|alternative| match &alternative[..] {
            [test @ Literal::Compare(same, Comparator::Equal, choice)] if same == item && test.as_match().is_none() => {
                Some(choice)
            }
            _ => None,
        });
        Some((item, choices.collect::<Option<_>>()?))
    }

    /// The call, if it is `matches(text, pattern)`.
    pub fn as_match(&self) -> Option<&Expr> {
        match self {
            Literal::Compare(call @ Expr::Apply(super::Function::Matches, _), ..) => Some(call),
            _ => None,
        }
    }

    /// See [`Conditional`].
    pub fn conditional(when: Vec<Literal>, [then, otherwise]: [Vec<Literal>; 2]) -> Literal {
        Literal::Or(vec![[when.clone(), then].concat(), [vec![Literal::Not(when)], otherwise].concat()])
    }

    pub fn as_conditional(&self) -> Option<Conditional<'_>> {
        let Literal::Or(alternatives) = self else { return None };
        let [first, second] = &alternatives[..] else { return None };
        let [Literal::Not(when), otherwise @ ..] = &second[..] else { return None };
        let branches = [first.strip_prefix(&when[..]).filter(|_| !when.is_empty())?, otherwise];
        let result = result_of_branch(branches[0]).filter(|&result| result_of_branch(otherwise) == Some(result))?;
        Some(Conditional { result, when, branches })
    }

    /// The term that an aggregate or a conditional sets. These two can be written inside an expression.
    pub fn calculated(&self) -> Option<Term> {
        match self {
            Literal::Aggregate(aggregate) => Some(aggregate.result),
            _ => self.as_conditional().map(|conditional| conditional.result),
        }
    }

    /// The variables that every one of the alternatives binds or tests.
    pub fn common_vars(alternatives: &[Vec<Literal>]) -> Vec<Var> {
        let mut each = alternatives.iter().map(|alternative| Literal::outer_vars(alternative));
        let first = each.next().unwrap_or_default();
        each.fold(first, |common, own| common.into_iter().filter(|var| own.contains(var)).collect())
    }

    /// The bodies without alternatives, of which one holds whenever `body` does. `None` if there are more than `most`.
    /// Alternatives under `not` and inside aggregates stay.
    pub fn multiplied_out(body: &[Literal], most: usize) -> Option<Vec<Vec<Literal>>> {
        let (mut waiting, mut plain) = (vec![(body.to_vec(), 0)], Vec::new());
        while let Some((body, chosen)) = waiting.pop() {
            let Some(at) = body.iter().position(|literal| matches!(literal, Literal::Or(_))) else {
                plain.push(body);
                continue;
            };
            let outer = BTreeSet::from_iter(Literal::outer_vars(&body));
            for alternative in body[at].inner_bodies().iter().rev() {
                let mut clashing = Literal::outer_vars(alternative);
                let others = || body[..at].iter().chain(&body[at + 1..]);
                clashing.retain(|&var| !outer.contains(&var) && others().any(|other| other.mentions(var)));
                // A typed name cannot contain an apostrophe, so the new names clash with none.
                let mut apart = |term: Term| match term.var().filter(|var| clashing.contains(var)) {
                    Some(var) => Term::Var(Var::named(&format!("{}'{chosen}", var.name()))),
                    None => term,
                };
                let own = Vec::from_iter(alternative.iter().map(|literal| literal.map_terms(&mut apart)));
                waiting.push(([&body[..at], &own, &body[at + 1..]].concat(), chosen + 1));
            }
            if waiting.len() + plain.len() > most {
                return None;
            }
        }
        Some(plain)
    }
}

/// The term that `branch` sets, if it can be written as one expression.
fn result_of_branch(branch: &[Literal]) -> Option<Term> {
    let (last, before) = branch.split_last()?;
    let is_part = |part: &Literal| {
        part.calculated().and_then(Term::var).is_some_and(|var| var.is_anonymous() && last.mentions(var))
    };
    match last {
        Literal::Compare(Expr::Term(result), Comparator::Equal, _) => before.iter().all(is_part).then_some(*result),
        _ => before.is_empty().then(|| last.calculated())?,
    }
}

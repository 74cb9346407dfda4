//! Refuses conditions in which a variable never gets a value.

use super::subgoal::{Flow, Subgoal};
use super::vars::Vars;
use crate::model::{Error, Expr, Literal, Result, Term, Var, error};

/// Checks that `body` is safe (range-restricted): starting from `given`, it binds the `needed` variables and every
/// variable that it tests.
pub fn check_safety(needed: &[Var], body: &[Literal], given: &[Var]) -> Result<()> {
    check(needed, body, given.iter().copied().collect())
}

/// Whether one literal of `body` has all the values that it needs, once the variables `bound` have theirs.
pub fn can_run(literal: &Literal, body: &[Literal], bound: impl IntoIterator<Item = Var>) -> bool {
    let (bound, mut outer) = (Vars::from_iter(bound), Vars::from_iter(Literal::outer_vars(body)));
    outer.extend(bound.iter());
    Flow::of(&[Subgoal::Literal(literal.clone())], &outer)[0].is_ready(&bound)
}

pub fn unbound(var: Var) -> Error {
    let error =
        if var.is_anonymous() { error!(wildcard_needs_value) } else { error!(variable_unbound, variable = var) };
    error.blaming(var)
}

/// The error for when no waiting goal can run. It names an unbound variable, if possible one that no goal could bind.
pub fn stuck<'a>(waiting: impl Iterator<Item = &'a Flow> + Clone, bound: &Vars) -> Option<Error> {
    let can_be_set = |var: &Var| waiting.clone().any(|flow| flow.can_set(var));
    let mut lacking = waiting.clone().flat_map(|flow| &flow.vars).filter(|var| !bound.contains(var));
    lacking.clone().find(|var| !can_be_set(var)).or(lacking.next()).map(|&var| unbound(var))
}

fn check(needed: &[Var], body: &[Literal], mut bound: Vars) -> Result<()> {
    let flows = Flow::of(&Subgoal::all(body), &bound);
    let waiting = Flow::run_all(&flows, &mut bound);
    if let Some(error) = stuck(waiting.into_iter(), &bound) {
        return Err(error);
    }
    if let Some(&var) = needed.iter().find(|var| !bound.contains(var)) {
        return Err(unbound(var));
    }
    for literal in body {
        match literal {
            Literal::Not(inner) => {
                if let [Literal::Atom(atom)] = &inner[..]
                    && let Some(var) = atom.vars().find(|var| !var.is_anonymous() && !bound.contains(var))
                {
                    return Err(error!(variable_only_negated, variable = var).blaming(var));
                }
                if let [only] = &inner[..]
                    && let Some((&Expr::Term(Term::Var(var)), _)) = only.as_membership()
                    && !bound.contains(&var)
                {
                    return Err(unbound(var));
                }
                check(&[], inner, bound.clone())?;
            }
            // The condition of an `if` is checked where it is not negated.
            Literal::Or(alternatives) if let Some(choice) = literal.as_conditional() => {
                check(&[], &alternatives[0], bound.clone())?;
                check(&[], choice.branches[1], bound.clone())?;
            }
            Literal::Or(alternatives) => alternatives.iter().try_for_each(|body| check(&[], body, bound.clone()))?,
            Literal::Aggregate(aggregate) => {
                let counted: Vec<Var> = aggregate.terms.iter().filter_map(|term| term.var()).collect();
                check(&counted, &aggregate.body, bound.clone())?;
            }
            _ => {}
        }
    }
    Ok(())
}

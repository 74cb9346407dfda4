//! Refuses conditions in which a variable never gets a value.

use super::subgoal::{Flow, Subgoal};
use super::vars::Vars;
use crate::model::{Error, Literal, Result, Var, error};

/// Checks that `body` is safe (range-restricted): starting from `given`, it binds the `needed` variables and every
/// variable that it tests.
pub fn check_safety(needed: &[Var], body: &[Literal], given: &[Var]) -> Result<()> {
    check(needed, body, given.iter().copied().collect())
}

pub fn unbound(var: Var) -> Error {
    let error =
        if var.is_anonymous() { error!(wildcard_needs_value) } else { error!(variable_unbound, variable = var) };
    error.blaming(var)
}

/// The error for when no waiting goal can run. It names an unbound variable, if possible one that no goal could bind.
pub fn stuck<'a>(waiting: impl Iterator<Item = &'a Flow> + Clone, bound: &Vars) -> Option<Error> {
    let can_be_set = |var: &Var| {
        waiting.clone().any(|flow| flow.vars.contains(var) && flow.inputs.iter().any(|inputs| !inputs.contains(var)))
    };
    let mut lacking = waiting.clone().flat_map(|flow| &flow.vars).filter(|var| !bound.contains(var));
    lacking.clone().find(|var| !can_be_set(var)).or(lacking.next()).map(|&var| unbound(var))
}

fn check(needed: &[Var], body: &[Literal], mut bound: Vars) -> Result<()> {
    let mut waiting = Flow::of(&Subgoal::all(body), &bound);
    loop {
        let before = waiting.len();
        waiting.retain(|flow| {
            let ready = flow.is_ready(&bound);
            if ready {
                bound.extend(&flow.vars);
            }
            !ready
        });
        if waiting.len() == before {
            break;
        }
    }
    if let Some(error) = stuck(waiting.iter(), &bound) {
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
                check(&[], inner, bound.clone())?;
            }
            Literal::Aggregate(aggregate) => {
                let counted: Vec<Var> = aggregate.terms.iter().filter_map(|term| term.var()).collect();
                check(&counted, &aggregate.body, bound.clone())?;
            }
            _ => {}
        }
    }
    Ok(())
}

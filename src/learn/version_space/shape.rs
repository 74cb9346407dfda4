//! Whether two conditions are the same but for the names of variables and the order of literals.

use std::collections::BTreeMap;

use crate::model::{Comparator, Expr, Literal, Term, Value, Var};

pub type VariableMap = BTreeMap<Var, Var>;

/// How many pairings of literals are tried before two conditions count as different.
const MAX_TRIES: usize = 100_000;

/// The one-to-one extension of `renaming` that turns `ours` into `theirs`.
pub fn same_shape(ours: &[Literal], theirs: &[Literal], renaming: VariableMap) -> Option<VariableMap> {
    if ours.len() != theirs.len() {
        return None;
    }
    let [ours, theirs] = [ours, theirs].map(|literals| literals.iter().map(skeleton).collect::<Vec<_>>());
    pair_up(&ours, theirs.iter().collect(), renaming, &mut 0)
}

/// A literal with its variables blanked, and those variables.
type Skeleton = (Literal, Vec<Var>);

fn skeleton(literal: &Literal) -> Skeleton {
    let mut vars = Vec::new();
    let blanked = facing_one_way(literal).map_terms(&mut |term| {
        vars.extend(term.var());
        term.var().map_or(term, |_| Term::Value(Value::UNKNOWN))
    });
    (blanked, vars)
}

/// Normalises the direction of comparisons: `a > b` becomes `b < a`, and `1 = ?x` becomes `?x = 1`.
fn facing_one_way(literal: &Literal) -> Literal {
    let Literal::Compare(left, comparator, right) = literal else {
        let Literal::Not(body) = literal else { return literal.clone() };
        return Literal::Not(body.iter().map(facing_one_way).collect());
    };
    let mirrored = match comparator {
        Comparator::Greater => Comparator::Less,
        Comparator::AtLeast => Comparator::AtMost,
        Comparator::Equal | Comparator::NotEqual if matches!(left, Expr::Term(Term::Value(_))) => *comparator,
        _ => return literal.clone(),
    };
    Literal::Compare(right.clone(), mirrored, left.clone())
}

fn pair_up(ours: &[Skeleton], theirs: Vec<&Skeleton>, renaming: VariableMap, tries: &mut usize) -> Option<VariableMap> {
    let Some(((literal, vars), rest)) = ours.split_first() else { return Some(renaming) };
    (0..theirs.len()).filter(|&index| theirs[index].0 == *literal).find_map(|index| {
        *tries += 1;
        let mut extended = renaming.clone();
        let fits = *tries < MAX_TRIES
            && vars.iter().zip(&theirs[index].1).all(|(&ours, &theirs)| match extended.get(&ours) {
                Some(&paired) => paired == theirs,
                None => !extended.values().any(|&taken| taken == theirs) && extended.insert(ours, theirs).is_none(),
            });
        let mut unpaired = theirs.clone();
        unpaired.remove(index);
        fits.then(|| pair_up(rest, unpaired, extended, tries)).flatten()
    })
}

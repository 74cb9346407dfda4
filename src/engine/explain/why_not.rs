//! Why a condition fails: how far it gets, the test that stops it, and what that test found.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{Flow, Subgoal, key_var};
use crate::engine::rules::vars::Vars;
use crate::engine::schema::definition::Mapping;
use crate::model::{
    Aggregate, Atom, Binding, Clause, Comparator, ErrorKind, Expr, Fact, Literal, Origin, Result, Term, Value, Var,
};

/// The most near misses that are shown for a fact that does not hold.
const MOST_NEARBY: usize = 5;

/// Near misses are only a hint, so they are left out if they take more work than this, or fail.
const NEARBY_FUEL: u64 = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct FailedBody {
    /// The positions in the body of the literals that hold together, in the order tried.
    pub passed: Vec<usize>,
    /// The position of the first literal that fails for every solution of the passed ones.
    pub failed: usize,
    /// The given values, extended by the first solution of the literals that passed.
    pub binding: Binding,
    pub found: Obstacle,
}

/// What was found instead of what the failed literal requires.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// A few facts that differ from the atom in one value; perhaps none.
    Instead(Vec<Fact>),
    /// What the literal negates holds.
    Forbidden,
    /// The two sides of a comparison, or an aggregate's expected and actual result; `None` where one has no value.
    Values(Option<Value>, Option<Value>),
    /// Each alternative fails in its own way.
    Alternatives,
}

/// A clause that could have concluded a fact, and where its body fails.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub clause: Arc<Clause>,
    pub origin: Origin,
    pub failure: FailedBody,
}

/// Finds the first literal that fails under the closed reading, or `None` if the body holds. Literals are tried in
/// written order, except that each waits until its inputs have values.
pub fn first_failure(evaluator: &Evaluator, body: &[Literal], given: &Binding) -> Result<Option<FailedBody>> {
    if evaluator.holds(body, given, Reading::Closed)? {
        return Ok(None);
    }
    locate_failure(evaluator, body, given)
}

/// Like [`first_failure`], for a body that is known to fail.
fn locate_failure(evaluator: &Evaluator, body: &[Literal], given: &Binding) -> Result<Option<FailedBody>> {
    let mut bound: Vars = given.keys().copied().collect();
    let flows = Flow::of(&Subgoal::all(body), &bound);
    let mut waiting: Vec<usize> = (0..body.len()).collect();
    let (mut passed, mut prefix) = (Vec::new(), Vec::new());
    'longer: loop {
        let mut ready: Vec<usize> = waiting.iter().copied().filter(|&at| flows[at].is_ready(&bound)).collect();
        ready.sort_by_key(|&at| !flows[at].vars.is_empty() && !flows[at].vars.iter().any(|var| bound.contains(var)));
        let mut problem = None;
        for at in ready {
            let longer = [&prefix[..], &body[at..=at]].concat();
            match if waiting.len() == 1 { Ok(false) } else { evaluator.holds(&longer, given, Reading::Closed) } {
                Ok(true) => {
                    waiting.retain(|&other| other != at);
                    passed.push(at);
                    prefix.push(body[at].clone());
                    bound.extend(&flows[at].vars);
                    continue 'longer;
                }
                Ok(false) => {
                    let binding = first_solution(evaluator, &prefix, given)?;
                    let found = obstacle(evaluator, &body[at], &binding)?;
                    return Ok(Some(FailedBody { passed, failed: at, binding, found }));
                }
                // The calculation failed, but a later literal may rule its row out.
                Err(error) if error.kind() == ErrorKind::Invalid => problem = Some(error),
                Err(error) => return Err(error),
            }
        }
        return problem.map_or(Ok(None), Err);
    }
}

/// Explains why `atom` does not hold: the failure of each clause that could conclude it, directly or through the
/// hierarchies. The clause that came closest is first. Variables in `atom` stand for any value.
pub fn why_not(evaluator: &Evaluator, atom: &Atom) -> Result<Vec<Attempt>> {
    let schema = evaluator.database().schema();
    let mut attempts = Vec::new();
    // If the atom is false, every clause for it fails. Knowing that saves asking each one, which is costly for a
    // clause that joins a recursion with itself.
    let is_refuted = atom.vars().collect::<Vars>().len() == atom.vars().count()
        && !evaluator.holds(&[Literal::Atom(atom.clone())], &Binding::new(), Reading::Closed)?;
    for &(source, mapping) in &schema.definition(atom.predicate()).sources {
        for (clause, origin) in &schema.node(source).clauses {
            let mut given = Binding::new();
            let fits = mapping.apply(&clause.head.terms).iter().zip(&atom.terms).all(|pair| match pair {
                (_, Term::Var(_)) => true,
                (&Term::Var(var), &Term::Value(value)) => *given.entry(var).or_insert(value) == value,
                (constant, asked) => constant == asked,
            });
            let failure = match mapping {
                _ if !fits => None,
                Mapping::Same | Mapping::Flipped if is_refuted => locate_failure(evaluator, &clause.body, &given)?,
                _ => first_failure(evaluator, &clause.body, &given)?,
            };
            attempts.extend(failure.map(|failure| Attempt { clause: clause.clone(), origin: *origin, failure }));
        }
    }
    attempts.sort_by_key(|Attempt { clause, origin, failure }| {
        (Reverse(1000 * failure.passed.len() / clause.body.len()), Reverse(failure.passed.len()), *origin)
    });
    Ok(attempts)
}

/// Near misses: a few facts that match `atom` in all but one constant. The last constant is relaxed first, and the
/// first is never relaxed.
pub fn nearby(evaluator: &Evaluator, atom: &Atom) -> Result<Vec<Fact>> {
    let pattern: Vec<Option<Value>> = atom.terms.iter().map(|term| term.value(&Binding::new())).collect();
    let given: Vec<usize> = (0..pattern.len()).filter(|&column| pattern[column].is_some()).collect();
    for &column in given.iter().skip(1).rev() {
        let mut relaxed = pattern.clone();
        relaxed[column] = None;
        let mut rows =
            evaluator.meter.attempt(NEARBY_FUEL, || evaluator.lookup(atom.predicate(), &relaxed))?.unwrap_or_default();
        if !rows.is_empty() {
            rows.sort();
            return Ok(rows.iter().take(MOST_NEARBY).map(|row| Fact::new(atom.name, row.iter().copied())).collect());
        }
    }
    Ok(Vec::new())
}

/// The first solution in sorted order. It is found one variable at a time, because there may be too many solutions to
/// list.
pub fn first_solution(evaluator: &Evaluator, body: &[Literal], given: &Binding) -> Result<Binding> {
    let mut binding = given.clone();
    for var in Literal::outer_vars(body).into_iter().filter(|var| !given.contains_key(var)) {
        let least = least_value(evaluator, body, &binding, var)?;
        binding.extend(least.map(|value| (var, value)));
    }
    Ok(binding)
}

fn least_value(evaluator: &Evaluator, body: &[Literal], given: &Binding, var: Var) -> Result<Option<Value>> {
    Ok(evaluator.ask(body, given, &[var], Reading::Closed)?.iter().map(|row| row[0]).min())
}

fn obstacle(evaluator: &Evaluator, literal: &Literal, binding: &Binding) -> Result<Obstacle> {
    let result = key_var(0);
    let value_of = |literal: Literal| least_value(evaluator, &[literal], binding, result);
    Ok(match literal {
        Literal::Atom(atom) => {
            Obstacle::Instead(nearby(evaluator, &atom.map_terms(&mut |term| term.substitute(binding)))?)
        }
        Literal::Compare(left, _, right) => {
            let side = |expr: &Expr| match expr {
                Expr::Term(term) => Ok(term.value(binding)),
                _ => value_of(Literal::Compare(Expr::var(result), Comparator::Equal, expr.clone())),
            };
            Obstacle::Values(side(left)?, side(right)?)
        }
        Literal::Not(_) => Obstacle::Forbidden,
        Literal::Or(_) => Obstacle::Alternatives,
        Literal::Aggregate(aggregate) => {
            let actual = Literal::Aggregate(Aggregate { result: Term::Var(result), ..aggregate.clone() });
            Obstacle::Values(aggregate.result.value(binding), value_of(actual)?)
        }
    })
}

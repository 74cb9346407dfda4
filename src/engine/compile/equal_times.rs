//! `=` on instants.
//!
//! An instant equals its day, and the same moment in another zone. But the planner takes `=` for identity, so that it
//! can assign one side to the other and look it up. So a test that an instant can reach becomes `>=` and `<=`.

use crate::engine::rules::safety::can_run;
use crate::engine::rules::subgoal::Subgoal;
use crate::engine::rules::vars::Vars;
use crate::engine::storage::database::Database;
use crate::model::{Aggregate, Atom, Comparator, Expr, Literal, Predicate, Term, Var};

/// The variables that have a value, and those of them that may hold an instant.
#[derive(Clone, Default)]
struct Known {
    bound: Vars,
    timed: Vars,
}

/// Rewrites the body of a rule or query, in which the `given` variables have values.
pub fn loosen(goals: &mut Vec<Subgoal>, given: &[Var], database: &Database) {
    if !goals.iter().filter_map(Subgoal::literal).any(has_equality) {
        return;
    }
    let written = goals.extract_if(.., |goal| matches!(goal, Subgoal::Literal(_)));
    let body = Vec::from_iter(written.filter_map(|goal| goal.literal().cloned()));
    goals.extend(with_equal_times(&body, given.iter().copied(), database).into_iter().map(Subgoal::Literal));
}

pub fn with_equal_times(body: &[Literal], given: impl IntoIterator<Item = Var>, database: &Database) -> Vec<Literal> {
    loosened(body, &mut Known { bound: given.into_iter().collect(), ..Known::default() }, database)
}

fn has_equality(literal: &Literal) -> bool {
    match literal {
        Literal::Compare(_, comparator, _) => *comparator == Comparator::Equal,
        _ => literal.inner_bodies().iter().flatten().any(has_equality),
    }
}

fn loosened(body: &[Literal], known: &mut Known, database: &Database) -> Vec<Literal> {
    for literal in body {
        let terms = match literal {
            Literal::Atom(atom) => &atom.terms[..],
            Literal::Aggregate(aggregate) => std::slice::from_ref(&aggregate.result),
            _ => continue,
        };
        for (position, var) in terms.iter().enumerate().filter_map(|(position, term)| Some((position, term.var()?))) {
            let mut is_timed = false;
            literal.visit_atoms(&mut |atom: &Atom| {
                let column = matches!(literal, Literal::Atom(_)).then_some(position);
                is_timed |= may_hold_instants(atom.predicate(), column, database);
            });
            known.bound.extend([var]);
            known.timed.extend(is_timed.then_some(var));
        }
    }
    let (mut assignments, mut choices) = (Vec::new(), Vec::new());
    loop {
        // Alternatives that look a value up go before an assignment, as atoms do.
        let looks_up =
            |literal: &&Literal| literal.inner_bodies().iter().flatten().any(|one| matches!(one, Literal::Atom(_)));
        let choose = |known: &mut Known, literal| Some((literal, known.choose(literal, body, database)?));
        if let Some(choice) = body.iter().filter(looks_up).find_map(|literal| choose(known, literal)) {
            choices.push(choice);
        } else if let Some(literal) = body.iter().find(|literal| known.assign(literal)) {
            assignments.push(literal);
        } else if let Some(choice) = body.iter().find_map(|literal| choose(known, literal)) {
            choices.push(choice);
        } else {
            break;
        }
    }
    let inner = |body: &[Literal]| loosened(body, &mut known.clone(), database);
    let rewritten = body.iter().flat_map(|literal| match literal {
        Literal::Compare(left, Comparator::Equal, right)
            if !assignments.contains(&literal) && (known.is_timed(left) || known.is_timed(right)) =>
        {
            [Comparator::AtLeast, Comparator::AtMost].map(|it| Literal::Compare(left.clone(), it, right.clone())).into()
        }
        _ if let Some((_, chosen)) = choices.iter().find(|choice| choice.0 == literal) => vec![chosen.clone()],
        Literal::Or(alternatives) => vec![Literal::Or(alternatives.iter().map(|body| inner(body)).collect())],
        Literal::Not(body) => vec![Literal::Not(inner(body))],
        Literal::Aggregate(all) => vec![Literal::Aggregate(Aggregate { body: inner(&all.body), ..all.clone() })],
        _ => vec![literal.clone()],
    });
    rewritten.collect()
}

impl Known {
    /// Whether the literal gives a variable its value, which is then known.
    fn assign(&mut self, literal: &Literal) -> bool {
        let Literal::Compare(left, Comparator::Equal, right) = literal else { return false };
        [(left, right), (right, left)].into_iter().any(|(target, source)| {
            let Expr::Term(Term::Var(var)) = *target else { return false };
            let mut assigns = !self.bound.contains(&var);
            source.visit_terms(&mut |term| assigns &= term.var().is_none_or(|var| self.bound.contains(&var)));
            self.timed.extend((assigns && self.is_timed(source)).then_some(var));
            self.bound.extend(assigns.then_some(var));
            assigns
        })
    }

    /// The literal rewritten, if it is an `or` that gives variables their values, which are then known.
    fn choose(&mut self, literal: &Literal, body: &[Literal], database: &Database) -> Option<Literal> {
        let Literal::Or(alternatives) = literal else { return None };
        let common = Literal::common_vars(alternatives);
        if common.iter().all(|var| self.bound.contains(var)) || !can_run(literal, body, self.bound.iter()) {
            return None;
        }
        let (before, mut rewritten) = (self.clone(), Vec::new());
        for alternative in alternatives {
            let mut inner = before.clone();
            rewritten.push(loosened(alternative, &mut inner, database));
            self.timed.extend(common.iter().filter(|var| inner.timed.contains(var)));
        }
        self.bound.extend(common);
        Some(Literal::Or(rewritten))
    }

    fn is_timed(&self, expr: &Expr) -> bool {
        let mut found = false;
        expr.visit_terms(&mut |term| {
            found |= is_instant(term) || term.var().is_some_and(|it| self.timed.contains(&it))
        });
        found
    }
}

/// Whether an instant may come out of the predicate, or of that one of its columns.
fn may_hold_instants(predicate: Predicate, column: Option<usize>, database: &Database) -> bool {
    database.dependencies(predicate).any(|source| {
        let clauses = &database.schema().node(source).clauses;
        let mut found = false;
        for (clause, _) in clauses {
            found |= clause.head.terms.iter().copied().any(is_instant);
            clause.body.iter().for_each(|literal| literal.visit_terms(&mut |term| found |= is_instant(term)));
        }
        let only = column.filter(|_| source == predicate && clauses.is_empty());
        let mut columns = (0..source.arity.into()).filter(|&at| only.is_none_or(|only| at == only));
        found || columns.any(|at| database.states_instants(source, at))
    })
}

fn is_instant(term: Term) -> bool {
    matches!(term, Term::Value(value) if value.as_instant().is_some())
}

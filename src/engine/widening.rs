//! Keeps recursion that calculates from running for ever on a missing value.
//!
//! A missing link might close a cycle, round which a depth or a total would grow without end. So
//! where a step of the recursion does not hold on the known facts, what it calculates is unknown.

use super::Evaluator;
use super::goal::{Goal, Rule};
use super::table::{Mask, has_column};
use crate::model::{Comparator, Expr, Literal, Predicate, Term, Var};

impl Evaluator {
    /// For the possible reading. The columns of `mask` are given, so they cannot grow.
    pub(super) fn widen(&self, predicate: Predicate, rule: &mut Rule, mask: Mask) {
        let growing = self.growing(predicate, rule);
        for column in (0..rule.head.len()).filter(|&column| !has_column(mask, column)) {
            let Some(from) = rule.head[column].var().filter(|var| growing.contains(var)) else { continue };
            let literals = rule.body.iter().filter_map(Goal::literal);
            let step = literals.filter(|literal| !self.recurs(predicate, literal)).cloned().collect();
            let to = Var::named(&format!("#widened{column}"));
            rule.body.push(Goal::Widen { step, from, to });
            rule.head[column] = Term::Var(to);
        }
    }

    /// The variables that a recursive rule of `predicate` may set to a value that no fact has.
    pub(super) fn growing(&self, predicate: Predicate, rule: &Rule) -> Vec<Var> {
        let literals = || rule.body.iter().filter_map(Goal::literal);
        let sides = Vec::from_iter(literals().flat_map(|literal| match literal {
            Literal::Compare(left, Comparator::Equal, right) => vec![left, right],
            _ => Vec::new(),
        }));
        let grows = sides.iter().any(|side| matches!(side, Expr::Apply(..)))
            && literals().any(|literal| self.recurs(predicate, literal));
        let set = sides.into_iter().filter_map(|side| if let Expr::Term(term) = side { term.var() } else { None });
        set.filter(|_| grows).collect()
    }

    pub(super) fn recurs(&self, predicate: Predicate, literal: &Literal) -> bool {
        let component = |predicate| self.database.schema().node(predicate).component;
        matches!(literal, Literal::Atom(atom) if component(atom.predicate()) == component(predicate))
    }
}

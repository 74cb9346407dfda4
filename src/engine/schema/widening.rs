//! Makes recursion with arithmetic terminate when values are missing.
//!
//! A missing link might close a cycle, around which a depth or a total would grow without end. So if a step of the
//! recursion does not hold on the known facts, the value that it calculates is replaced by unknown.

use super::dependencies::Schema;
use crate::engine::rules::mask::{Mask, has_column};
use crate::engine::rules::subgoal::{FlatRule, Subgoal};
use crate::model::{Comparator, Expr, Literal, Predicate, Term, Var};

impl Schema {
    /// Rewrites a rule for the possible reading, so that what it calculates in an uncertain step is unknown. The
    /// columns of `mask` are given, so they cannot grow.
    pub fn widen(&self, predicate: Predicate, rule: &mut FlatRule, mask: Mask) {
        let growing = self.growing(predicate, rule);
        for column in (0..rule.head.len()).filter(|&column| !has_column(mask, column)) {
            let Some(from) = rule.head[column].var().filter(|var| growing.contains(var)) else { continue };
            let literals = rule.body.iter().filter_map(Subgoal::literal);
            let step = literals.filter(|literal| !self.recurs(predicate, literal)).cloned().collect();
            let to = Var::named(&format!("#widened{column}"));
            rule.body.push(Subgoal::Widen { step, from, to });
            rule.head[column] = Term::Var(to);
        }
    }

    /// The variables that a recursive rule of `predicate` may set to a value that no fact has.
    pub fn growing(&self, predicate: Predicate, rule: &FlatRule) -> Vec<Var> {
        let literals = || rule.body.iter().filter_map(Subgoal::literal);
        let sides = Vec::from_iter(literals().flat_map(|literal| match literal {
            Literal::Compare(left, Comparator::Equal, right) => vec![left, right],
            _ => Vec::new(),
        }));
        let grows = sides.iter().any(|side| matches!(side, Expr::Apply(..)))
            && literals().any(|literal| self.recurs(predicate, literal));
        let set = sides.into_iter().filter_map(|side| if let Expr::Term(term) = side { term.var() } else { None });
        set.filter(|_| grows).collect()
    }

    pub fn recurs(&self, predicate: Predicate, literal: &Literal) -> bool {
        let component = |predicate| self.node(predicate).component;
        matches!(literal, Literal::Atom(atom) if component(atom.predicate()) == component(predicate))
    }
}

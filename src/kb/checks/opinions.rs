//! Refuses opinions that rank an item twice, or that no order can follow.

use rustc_hash::FxHashSet;

use crate::engine::check_safety;
use crate::kb::snapshot::TransactionView;
use crate::model::{Change, Declaration, Direction, Opinion, Result, Term, Value, error};
use crate::reduce::{check_hard_opinions, ranked_vars};

pub fn check_opinion(opinion: &Opinion) -> Result<()> {
    let mut seen = FxHashSet::default();
    if let Some(&twice) = opinion.ranking.iter().flatten().find(|&&term| !seen.insert(term)) {
        let error = error!(item_ranked_twice, item = twice);
        return Err(match twice {
            Term::Value(value) => error.blaming(value),
            Term::Var(var) => error.blaming(var),
        });
    }
    check_safety(&ranked_vars(opinion), &opinion.when, &[])
}

/// Refuses `changes` that close a cycle of unconditional hard opinions.
pub fn check_new_opinions(view: &TransactionView, changes: &[Change]) -> Result<()> {
    let is_new_and_hard = |change: &Change| matches!(change, Change::Declaration(Direction::Add, Declaration::Opinion(one), _) if one.weight == Value::integer(1));
    if changes.iter().any(is_new_and_hard) { check_hard_opinions(view.ontology()) } else { Ok(()) }
}

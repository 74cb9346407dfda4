//! Recursion through `min` or `max`, as in shortest paths.
//!
//! In each round the aggregates read the tables of the round before, until nothing changes. A round follows only what the
//! one before has changed. For shortest paths this is the method of Bellman and Ford.

use std::sync::Arc;

use super::evaluator::Evaluator;
use crate::engine::compile::component::Component;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::column_terms;
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::{Atom, Binding, Literal, Predicate, Result, error};

impl Evaluator {
    /// The predicate, and then the others that are derived with it.
    pub(super) fn seeking_with(&self, predicate: Predicate) -> Vec<Predicate> {
        let schema = self.database().schema();
        let is_member = |&other: &Predicate| {
            other != predicate
                && schema.node(other).component == schema.node(predicate).component
                && schema.definition(other).is_derived(Reading::Closed)
        };
        [predicate].into_iter().chain(schema.dependencies(predicate).into_iter().filter(is_member)).collect()
    }

    /// The members' tables.
    pub(super) fn settle_best(&self, component: &Component) -> Result<Vec<DerivedTable>> {
        let members = &component.members;
        let reading = |tables: &[DerivedTable]| {
            self.with_tables(self.database(), members.iter().copied().zip(tables.iter().cloned().map(Arc::new)))
        };
        let mut before = reading(&vec![DerivedTable::default(); members.len()]);
        let (mut tables, mut work) = before.derive_anew(component, Reading::Closed)?;
        for round in 0.. {
            let now = reading(&tables);
            let next = match now.follow(component, &before, tables.clone(), work)? {
                Some(next) => next,
                None => {
                    let next;
                    (next, work) = now.derive_anew(component, Reading::Closed)?;
                    next
                }
            };
            let is_same = |(nth, member): (usize, &Predicate)| {
                tables[nth].len() == next[nth].len()
                    && tables[nth]
                        .difference(&next[nth], member.arity.into(), usize::MAX)
                        .is_some_and(|it| it[0].is_empty())
            };
            if members.iter().enumerate().all(is_same) {
                break;
            }
            // Each round settles one more row for good, unless a circle keeps improving them.
            if round > next.iter().map(DerivedTable::len).sum::<usize>() {
                return Err(error!(best_never_settles, name = members[0].name));
            }
            (before, tables) = (now, next);
        }
        Ok(tables)
    }

    /// Fails if a value is missing that the predicate may depend on. Otherwise all its readings agree.
    pub(super) fn check_nothing_missing(&self, predicate: Predicate) -> Result<()> {
        let schema = self.database().schema();
        let mut open = Vec::from_iter(schema.dependencies(predicate).into_iter().filter(|&it| schema.node(it).open));
        open.sort();
        for used in open {
            let terms = column_terms(used.arity);
            let vars = Vec::from_iter(terms.iter().filter_map(|term| term.var()));
            let atom = [Literal::Atom(Atom::new(used.name, terms))];
            let rows = |reading| self.ask(&atom, &Binding::new(), &vars, reading);
            if schema.node(used).seeks_best || rows(Reading::Possible)?.len() != rows(Reading::Certain)?.len() {
                return Err(error!(best_with_missing_values, name = predicate.name, feature = used.name));
            }
        }
        Ok(())
    }
}

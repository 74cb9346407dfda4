//! The way out when a new fact clashes with one that is there. It must work as it is given, and lose nothing else.

use rustc_hash::FxHashSet;

use super::transaction::Transaction;
use crate::model::{Fact, FactBatch, Predicate, Scenario, Source};

impl Transaction {
    /// `old` holds in `scenario`, and stands in the way of what `source` states.
    pub(super) fn remedy(&self, scenario: Scenario, old: &Fact, source: Source) -> String {
        let typed = self.voice().printer().fact(old);
        let stated = |layer| Some((layer, self.knowledge().database.origins(layer, old).pop()?.source));
        let Some((layer, owner)) = scenario.layers().find_map(stated) else {
            return format!("`why {typed}.` shows what that follows from");
        };
        let retract = match layer == self.scenario() {
            true => format!("first `retract {typed}.`"),
            false => format!("first `retract {typed}.` after `scenario {}.`", self.voice().printer().value(layer.0)),
        };
        if source == Source::TYPED {
            return retract;
        }
        if owner == source && !self.is_worksheet(source) {
            return "keep only one of them in the file".to_owned();
        }
        if let Some((new, old)) = self.layout_of(source).zip(self.layout_of(owner))
            && (new.key.is_none() || old.key.is_none())
        {
            let which = if new.key.is_none() { "this" } else { "that" };
            return format!(
                "the rows of {which} table are named by their position, and so get the names of the other's; import it \
                 with `key COLUMN`, for a column that tells them apart"
            );
        }
        let either = format!("correct this file, or {retract}");
        match owner.path().filter(|_| self.is_new_version(source, owner)) {
            Some(path) => format!("{either}; if this file takes the place of that whole one, add `replacing {path:?}`"),
            None => either,
        }
    }

    /// Whether `new` speaks of all that `old` does, for at least half of its objects.
    fn is_new_version(&self, new: Source, old: Source) -> bool {
        if self.is_worksheet(new) || self.is_worksheet(old) {
            return false;
        }
        let [new, old] = [new, old].map(|source| self.knowledge().database.batches(Some(source)));
        let subjects = |batches: &[FactBatch]| {
            let batches = batches.iter().filter(|batch| batch.predicate.arity > 0 && !batch.predicate.is_internal());
            FxHashSet::from_iter(batches.flat_map(FactBatch::rows).map(|(row, _)| row[0]))
        };
        let is_covered =
            |predicate: Predicate| predicate.is_internal() || new.iter().any(|batch| batch.predicate == predicate);
        let (before, after) = (subjects(&old), subjects(&new));
        old.iter().all(|batch| is_covered(batch.predicate)) && before.intersection(&after).count() * 2 >= before.len()
    }
}

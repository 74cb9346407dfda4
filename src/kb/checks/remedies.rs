//! Tells the user what to do when a new fact clashes with a stored one. The advice must work as given.

use rustc_hash::FxHashSet;

use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{is_worksheet, layout_of};
use crate::model::{Fact, FactBatch, Field, Message, Predicate, Scenario, Source, message};

/// Advice for when `old`, which holds in `scenario`, clashes with a fact from `source`.
pub fn remedy_for_clash(view: &TransactionView, scenario: Scenario, old: &Fact, source: Source) -> Message {
    let stated = |layer| Some((layer, view.knowledge().database.origins(layer, old).pop()?.source));
    let Some((layer, owner)) = scenario.layers().find_map(stated) else {
        return message!(remedy_ask_why, fact = old);
    };
    let retract = message!(remedy_retract, fact = old, scenario = (layer != view.scenario()).then_some(layer.0));
    if source == Source::TYPED {
        return retract;
    }
    if owner == source && !is_worksheet(view, source) {
        return message!(remedy_keep_one);
    }
    if let Some((new, old)) = layout_of(view, source).zip(layout_of(view, owner))
        && (new.key.is_none() || old.key.is_none())
    {
        return message!(remedy_give_key, is_this_table = new.key.is_none());
    }
    let replacing = owner.path().filter(|_| is_new_version(view, source, owner));
    message!(remedy_correct_file, retract, option = replacing.map(|path| Field::Code(format!("replacing {path:?}"))))
}

/// Whether the file `new` looks like a new version of `old`: it has all the same predicates, and at least half the
/// objects.
fn is_new_version(view: &TransactionView, new: Source, old: Source) -> bool {
    if is_worksheet(view, new) || is_worksheet(view, old) {
        return false;
    }
    let [new, old] = [new, old].map(|source| view.knowledge().database.batches(Some(source)));
    let subjects = |batches: &[FactBatch]| {
        let batches = batches.iter().filter(|batch| batch.predicate.arity > 0 && !batch.predicate.is_internal());
        FxHashSet::from_iter(batches.flat_map(FactBatch::rows).map(|(row, _)| row[0]))
    };
    let is_covered =
        |predicate: Predicate| predicate.is_internal() || new.iter().any(|batch| batch.predicate == predicate);
    let (before, after) = (subjects(&old), subjects(&new));
    old.iter().all(|batch| is_covered(batch.predicate)) && before.intersection(&after).count() * 2 >= before.len()
}

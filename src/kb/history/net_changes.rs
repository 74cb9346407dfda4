//! Reduces a run of changes to its net effect, so that reading a file unchanged commits nothing.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::{Change, Direction, FactBatch, Record};

/// The net effect of `changes`, without any that a later one reverses. Removals come first, then additions.
pub fn net(changes: &[Change]) -> Vec<Change> {
    let mut kept: Vec<Option<Change>> = Vec::new();
    let mut similar: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let mut relations: Vec<Vec<(Direction, &Arc<FactBatch>)>> = Vec::new();
    let mut positions = FxHashMap::default();
    for change in changes {
        if let Change::Facts(direction, batch) = change {
            let position = *positions.entry((batch.scenario, batch.source, batch.predicate)).or_insert(relations.len());
            relations.resize_with(relations.len().max(position + 1), Vec::new);
            relations[position].push((*direction, batch));
            continue;
        }
        let (similar, inverse) = (similar.entry(digest(change)).or_default(), Some(change.inverse()));
        match similar.iter().position(|&earlier| kept[earlier] == inverse) {
            Some(position) => kept[similar.swap_remove(position)] = None,
            None => {
                similar.push(kept.len());
                kept.push(Some(change.clone()));
            }
        }
    }
    let mut net: Vec<Change> =
        kept.into_iter().flatten().chain(relations.iter().flat_map(|batches| net_facts(batches))).collect();
    net.sort_by_key(|change| change.direction() == Direction::Add);
    net
}

/// A hash that is equal for a change and its inverse, and seldom otherwise.
fn digest(change: &Change) -> u64 {
    fn hash(key: impl Hash) -> u64 {
        FxBuildHasher.hash_one(key)
    }
    match change {
        Change::Declaration(_, declaration, origin) => hash((declaration, origin)),
        Change::Record(_, Record::Rule(rule)) => hash(rule.name),
        Change::Record(_, Record::Case(case)) => hash((case.scenario, &case.step)),
        Change::Record(_, Record::Lesson { text, .. } | Record::Address { path: text, .. }) => hash(text),
        Change::Record(_, record) => hash(std::mem::discriminant(record)),
        Change::Facts(..) => 0,
    }
}

/// The net effect of batches of one relation and source, in which each row is alternately added and removed.
fn net_facts(batches: &[(Direction, &Arc<FactBatch>)]) -> Vec<Change> {
    let (first_direction, first) = batches[0];
    if batches.len() == 1 {
        return vec![Change::Facts(first_direction, first.clone())];
    }
    let mut balance = FxHashMap::default();
    let mixed = batches.iter().any(|(direction, _)| *direction != first_direction);
    for (direction, batch) in batches.iter().filter(|_| mixed) {
        for row in batch.rows() {
            *balance.entry(row).or_insert(0i8) += if *direction == Direction::Add { 1 } else { -1 };
        }
    }
    let mut done = FxHashSet::default();
    let mut net = Vec::new();
    for (direction, sign) in [(Direction::Remove, -1), (Direction::Add, 1)] {
        let mut merged = FactBatch::new(first.scenario, first.source, first.predicate);
        for row in batches.iter().filter(|(other, _)| *other == direction).flat_map(|(_, batch)| batch.rows()) {
            if !mixed || balance[&row] == sign && done.insert(row) {
                merged.push(row.0, row.1);
            }
        }
        net.extend((!merged.is_empty()).then(|| Change::Facts(direction, Arc::new(merged))));
    }
    net
}

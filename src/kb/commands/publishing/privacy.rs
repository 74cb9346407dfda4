//! A published file leaves the store, so it must have nothing about any person.

use std::collections::{BTreeMap, BTreeSet};

use crate::kb::commands::renaming::rewrite::arguments_in;
use crate::kb::snapshot::Snapshot;
use crate::model::{Change, Field, Kind, Message, PublishedVersion, Result, Scenario, Value, error, message};

/// Refuses rules that name an object, or have learned one object's text. A category that only one object has may be
/// harmless, so it gets a note.
pub fn check_names_no_one(snapshot: &Snapshot, version: &PublishedVersion) -> Result<Option<Message>> {
    let (mut written, mut learned) = (BTreeSet::new(), BTreeSet::new());
    for change in &version.contents {
        let values = arguments_in(change)?.into_iter().filter(|value| !value.is_ordered());
        if matches!(change, Change::Record(..)) { &mut learned } else { &mut written }.extend(values);
    }
    let subjects = snapshot.reasoner().subjects(Scenario::SHARED, version.outcome)?;
    let named = Field::first(5, written.union(&learned).copied().filter(|value| subjects.contains(value)));
    if !named.is_empty() {
        return Err(error!(published_file_names_objects, objects = named));
    }
    let candidates = learned.difference(&written).copied().filter(|value| !value.is_yes_or_no());
    let (texts, names): (Vec<_>, Vec<_>) =
        stated_once(snapshot, candidates, version.outcome).into_iter().partition(|value| value.kind() == Kind::Text);
    if !texts.is_empty() {
        return Err(error!(published_file_has_own_texts, texts = Field::first(5, texts), outcome = version.outcome));
    }
    Ok((!names.is_empty()).then(|| message!(published_file_has_rare_names, names = Field::first(10, names))))
}

/// The `candidates` that just one fact has as the value of a feature other than the outcome.
fn stated_once(snapshot: &Snapshot, candidates: impl Iterator<Item = Value>, outcome: Value) -> Vec<Value> {
    let mut counts = BTreeMap::from_iter(candidates.map(|value| (value, 0)));
    let features = snapshot.ontology().predicates().into_iter().filter(|it| it.arity == 2 && it.name != outcome);
    for value in features.flat_map(|feature| snapshot.knowledge().database.column(Scenario::SHARED, feature, 1)) {
        counts.entry(value).and_modify(|count| *count += 1);
    }
    counts.into_iter().filter(|&(_, count)| count == 1).map(|(value, _)| value).collect()
}

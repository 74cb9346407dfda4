//! The places that `erase` cannot reach, or must not guess at.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::commands::files::remembered::options_of;
use crate::kb::commands::renaming::rename::has_word;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::is_counted;
use crate::model::{Change, Direction, Fact, Field, Kind, Message, Predicate, Record, Result, Source, Value, message};
use crate::store::TreeForm;

/// `difference` is what erasing the `objects` did to the present.
pub fn report_leftovers(view: &TransactionView, objects: &[Value], difference: &[Change]) -> Result<Vec<Message>> {
    let loosely = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
    let names = Vec::from_iter(objects.iter().map(|object| loosely(&object.to_string())));
    let has_name = |text: &str| {
        let text = loosely(text);
        names.iter().any(|name| has_word(&text, name))
    };
    let mut known = FxHashMap::default();
    let mut is_mention = |&value: &Value| {
        *known.entry(value).or_insert_with(|| value.local_name().or(value.as_str()).is_some_and(has_name))
    };

    let (mut facts, mut paths) = (Vec::new(), BTreeSet::new());
    let (mut linked, mut are_described) = (names_in_removed_facts(difference), FxHashSet::default());
    for batch in view.knowledge().database.batches(None).iter().filter(|batch| is_counted(batch)) {
        for (row, _) in batch.rows() {
            facts.extend(row.iter().any(&mut is_mention).then(|| Fact::new(batch.predicate.name, row.iter().copied())));
            are_described.extend(Some(row[0]).filter(|first| row.len() > 1 && linked.contains(first)));
            // Others are linked to it too, as to a region.
            for value in &row[1..] {
                linked.remove(value);
            }
        }
        paths.extend(batch.source.file_name());
    }
    let linked = Field::first(10, BTreeSet::from_iter(linked.intersection(&are_described).copied()));

    let mut declarations = Vec::new();
    for (declaration, _) in view.ontology().declarations() {
        let mut has_mention = false;
        declaration.to_tree()?.visit_values(&mut |value| has_mention |= is_mention(value));
        declarations.extend(has_mention.then(|| declaration.clone()));
    }
    let files = BTreeSet::from_iter(difference.iter().filter_map(source_of).filter_map(Source::path));
    paths.extend(files.iter().filter_map(|path| Source::file(path).file_name()));
    let tables = view.knowledge().teachings.files_with_tables().flat_map(|source| options_of(view, source));
    let titles = paths.into_iter().map(str::to_owned).chain(tables.filter_map(|table| table.sheet));
    let titles = Field::first(5, titles.filter(|title| has_name(title)));

    let notes = [
        (!linked.is_empty()).then(|| message!(erased_was_linked, objects = linked)),
        (!facts.is_empty()).then(|| message!(erased_name_in_texts, facts = Field::first(5, facts))),
        (!declarations.is_empty())
            .then(|| message!(erased_name_in_declarations, declarations = Field::first(5, declarations))),
        (!titles.is_empty()).then(|| message!(erased_name_in_paths, files = titles)),
        Some(message!(erased_elsewhere, files = Field::first(5, files))),
    ];
    Ok(notes.into_iter().flatten().collect())
}

fn names_in_removed_facts(difference: &[Change]) -> FxHashSet<Value> {
    let values = difference.iter().flat_map(|change| match change {
        Change::Facts(Direction::Remove, batch) if batch.predicate != Predicate::ABSENT => &batch.values[..],
        _ => &[],
    });
    values.copied().filter(|value| value.kind() == Kind::Name).collect()
}

fn source_of(change: &Change) -> Option<Source> {
    match change {
        Change::Facts(_, batch) => Some(batch.source),
        Change::Declaration(.., origin) => Some(origin.source),
        Change::Record(_, Record::Lesson { source, .. }) => Some(*source),
        Change::Record(..) => None,
    }
}

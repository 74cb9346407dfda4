//! `preview`: what reading a file would add, change and remove.
//!
//! | `kind` | Counts |
//! |---|---|
//! | `added`, `removed` | the objects that the concept `name` gains or loses |
//! | `decisions` | the stated values of the outcome `name` that are lost |
//! | `changed`, `blanked` | the objects that stay, but get another value of the feature `name`, or none |
//! | `facts`, `declarations` | whatever else is lost |
//! | `shared` | the rows that `file` has too |
//! | `similar` | the columns that a table of a new concept has in common with those of the concept `name` |

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::exchange::column_name;
use crate::kb::commands::files::previews::after_reading;
use crate::kb::history::net;
use crate::kb::results::{Output, PreviewRow, Response};
use crate::kb::snapshot::origins::{is_counted, layouts_of};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Runner;
use crate::model::{
    Change, Declaration, Direction, Fact, Field, Predicate, Result, Source, TableLayout, Value, error, message,
};
use crate::syntax::Statement;

const EXAMPLES: usize = 3;

/// A row's kind, name and file.
type Heading = (&'static str, Option<Value>, Option<Source>);

/// Each row's count and examples.
#[derive(Default)]
struct Tally(BTreeMap<Heading, (usize, Vec<Field>)>);

impl Tally {
    fn add(&mut self, kind: &'static str, name: Option<Value>, file: Option<Source>, item: impl Into<Field>) {
        let (count, examples) = self.0.entry((kind, name, file)).or_default();
        *count += 1;
        examples.extend((*count <= EXAMPLES).then(|| item.into()));
    }
}

pub fn preview(snapshot: &Snapshot, reading: &Statement, run: Runner) -> Result<Response> {
    let (Statement::Import { path, .. } | Statement::Load { path, .. }) = reading else {
        return Err(error!(preview_needs_file));
    };
    let (trial, source, mut tally) = (after_reading(snapshot, reading, run)?, snapshot.locate(path)?, Tally::default());
    count_changes(snapshot, &trial, &mut tally)?;
    for layout in layouts_of(&trial, source) {
        count_shared_rows(&trial, source, &layout, &mut tally);
        count_shared_columns(snapshot, &layout, &mut tally);
    }
    let rows = tally.0.into_iter().map(|((kind, name, file), (count, examples))| PreviewRow {
        kind,
        name,
        count,
        examples,
        file: file.and_then(Source::path),
    });
    let response = Response::of(Output::Preview(rows.collect())).if_empty(message!(preview_empty));
    Ok(response.abbreviating(&trial.abbreviations()))
}

fn count_changes(before: &TransactionView, after: &TransactionView, tally: &mut Tally) -> Result<()> {
    let (changes, mut gone) = (net(after.draft.changes()), FxHashSet::default());
    let mut batches = Vec::from_iter(changes.iter().filter_map(|change| match change {
        Change::Facts(direction, batch) if is_counted(batch) => Some((*direction, batch)),
        _ => None,
    }));
    batches.retain(|(direction, batch)| *direction == Direction::Remove || batch.predicate.arity == 1);
    // The objects that go must be known before their values are counted.
    batches.sort_by_key(|(_, batch)| batch.predicate.arity);
    for (direction, batch) in batches {
        before.budget().check()?;
        let (other, name) = (if direction == Direction::Add { before } else { after }, batch.predicate.name);
        let database = &other.knowledge().database;
        for (row, _) in batch.rows() {
            let fact = Fact::new(name, row.iter().copied());
            if !database.origins(batch.scenario, &fact).is_empty() {
                continue;
            }
            let has_other = || !database.stated(batch.scenario, batch.predicate, &[Some(row[0]), None]).is_empty();
            let kind = match row.len() {
                1 if direction == Direction::Add => "added",
                1 => "removed",
                2 if batch.predicate.is_internal() => "facts",
                2 if has_other() => "changed",
                2 if before.knowledge().is_decided(name) => "decisions",
                2 if gone.contains(&row[0]) => continue,
                2 => "blanked",
                _ => "facts",
            };
            gone.extend((kind == "removed").then(|| row[0]));
            match kind {
                "facts" => tally.add(kind, None, None, fact),
                _ => tally.add(kind, Some(name), None, row[0]),
            }
        }
    }
    for change in &changes {
        let Change::Declaration(Direction::Remove, declaration, _) = change else { continue };
        let is_implied =
            matches!(declaration, Declaration::Table(_) | Declaration::Relation(_) | Declaration::Prefix { .. });
        if !is_implied && after.ontology().origins(declaration).is_empty() {
            tally.add("declarations", None, None, declaration.clone());
        }
    }
    Ok(())
}

fn count_shared_rows(after: &TransactionView, source: Source, layout: &TableLayout, tally: &mut Tally) {
    let stated = |layer| after.knowledge().database.stated(layer, Predicate::concept(layout.concept), &[None]);
    let (own, others): (Vec<_>, Vec<_>) =
        after.scenario().layers().flat_map(stated).partition(|it| it.1.source == source);
    let own = FxHashSet::from_iter(own.iter().map(|(fact, _)| fact.values[0]));
    for (fact, origin) in others.iter().filter(|(fact, it)| it.source != Source::TYPED && own.contains(&fact.values[0]))
    {
        tally.add("shared", Some(layout.concept), Some(origin.source), fact.values[0]);
    }
}

/// Counts only where each of the two tables has two thirds of its columns in common with the other.
fn count_shared_columns(before: &TransactionView, layout: &TableLayout, tally: &mut Tally) {
    let headers = |layout: &TableLayout| {
        BTreeSet::from_iter(layout.key.iter().chain(layout.columns.iter().map(|it| &it.0)).map(|it| column_name(it)))
    };
    let (own, mut counted) = (headers(layout), BTreeSet::new());
    for (declaration, _) in before.ontology().declarations() {
        let Declaration::Table(other) = declaration else { continue };
        let theirs = headers(other);
        let shared = &own & &theirs;
        let is_alike = shared.len() * 3 >= own.len().max(theirs.len()) * 2;
        if is_alike && !before.ontology().is_concept(layout.concept) && counted.insert(other.concept) {
            shared.into_iter().for_each(|header| tally.add("similar", Some(other.concept), None, header));
        }
    }
}

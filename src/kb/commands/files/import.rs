//! `import`: a table or RDF takes the place of what its file stated before.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::import_context::ImportContext;
use super::lost_columns::keep_lost_columns_open;
use super::moves::read_in_place;
use super::respell::respell;
use super::withdraw::{report_difference, withdraw};
use super::worksheets::{keep_answers_as_typed, take_answers};
use crate::exchange::{self, Imported, blank_tag_of, column_name, is_rdf, new_blank_tag};
use crate::kb::commands::renaming::join::report_unjoined_names;
use crate::kb::commands::renaming::records::follow_renamings;
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{holds_answers, layout_of};
use crate::kb::transaction::Transaction;
use crate::model::{
    ColumnRole, Datum, Declaration, Fact, FactBatch, Field, ImportOptions, Message, Origin, Predicate, Renaming,
    Result, Scenario, Source, TableLayout, Value, error, message,
};

pub fn import(
    transaction: &mut Transaction,
    path: &str,
    options: &ImportOptions,
    replacing: Option<&str>,
) -> Result<Response> {
    let read = |transaction: &mut Transaction, replaced| import_over(transaction, path, options, replacing, replaced);
    read_in_place(transaction, path, replacing, read).map(|(response, note)| response.noting(note))
}

/// `replacing` is what the statement says, and `replaced` is the other file that this one takes the place of.
fn import_over(
    transaction: &mut Transaction,
    path: &str,
    options: &ImportOptions,
    replacing: Option<&str>,
    replaced: Option<Source>,
) -> Result<Response> {
    let source = transaction.locate(path)?;
    let bytes = transaction.loader.read(source)?;
    if replaced.is_some_and(|other| holds_answers(transaction, other)) {
        let path = replacing.unwrap_or_default();
        return Err(
            error!(worksheet_not_replaceable, path, fix = Field::Code(format!("forget {path:?}."))).blaming(path)
        );
    }
    let earlier = [source].into_iter().chain(replaced).find_map(|source| layout_of(transaction, source));
    let earlier = earlier.filter(|_| exchange::is_table(path));
    let mut options = as_renamed(transaction, options, [source].into_iter().chain(replaced));
    if let Some(layout) = &earlier {
        options = carried_over(&options, layout);
    }
    if holds_answers(transaction, source) {
        if replaced.is_none() {
            let sheet = read_file(transaction, &bytes, (source, transaction.scenario()), &options, &[])?;
            if sheet.is_worksheet {
                return take_answers(transaction, source, sheet);
            }
        }
        keep_answers_as_typed(transaction, source);
    }

    let withdrawn = withdraw(transaction, source, replaced);
    let mut imported = read_file(transaction, &bytes, (source, withdrawn.scenario), &options, &withdrawn.batches)?;
    drop(bytes);
    if imported.is_worksheet {
        return match replacing {
            Some(_) => Err(error!(worksheet_replaces_nothing)),
            None => take_answers(transaction, source, imported),
        };
    }
    if earlier.is_some() {
        keep_lost_columns_open(transaction, &withdrawn.declarations, &mut imported);
    }
    let differences = earlier.map(|layout| table_differences(&layout, &withdrawn.batches, &imported));

    let Imported { batches, declarations, report, notes, .. } = imported;
    for (declaration, line) in declarations {
        if !would_rebind(transaction, &declaration) {
            let place = Origin { file_rank: withdrawn.file_rank, ..Origin::at(source, line) };
            let origin = transaction.ontology().next_origin(&declaration, place);
            transaction.declare(declaration, origin);
        }
    }
    for batch in batches {
        transaction.budget().check()?;
        transaction.state_all(batch);
    }
    let mut response = Response { output: Output::Imported(report), ..report_difference(transaction, &withdrawn) };
    response.notes.extend(notes.into_iter().chain(differences.into_iter().flatten()));
    if !exchange::is_table(path) {
        response.notes.extend(report_unjoined_names(transaction, &withdrawn.batches));
    }
    response.notes.extend(report_lookalikes(transaction, source));
    Ok(response)
}

fn read_file(
    view: &TransactionView,
    bytes: &[u8],
    (source, scenario): (Source, Scenario),
    options: &ImportOptions,
    withdrawn: &[Arc<FactBatch>],
) -> Result<Imported> {
    let (mut context, mut attempts) = (ImportContext::new(view, source, scenario, withdrawn), 1..);
    let mut imported = exchange::import(bytes, source, scenario, options, &context, view.budget())?;
    // If another file already uses this tag for its blank nodes, as one that replaced this file does, pick a new tag.
    let is_table = source.path().is_some_and(exchange::is_table);
    while !is_table && shares_blank_nodes(view, &imported) {
        context.blank_tag = attempts.next().map(|nth| new_blank_tag(source.path().unwrap_or_default(), nth));
        imported = exchange::import(bytes, source, scenario, options, &context, view.budget())?;
    }
    match is_table {
        true => respell(view, &mut imported, withdrawn, options),
        false => follow_renamings(view, source, &mut imported)?,
    }
    Ok(imported)
}

fn shares_blank_nodes(view: &TransactionView, imported: &Imported) -> bool {
    imported.batches.iter().any(|batch| {
        let rows = batch.rows().filter(|(row, _)| row.iter().any(|&value| blank_tag_of(value).is_some()));
        let facts = rows.map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied()));
        let mut origins = facts.flat_map(|fact| {
            batch.scenario.layers().flat_map(move |layer| view.knowledge().database.origins(layer, &fact))
        });
        origins.any(|origin| is_rdf(origin.source))
    })
}

/// A note on each column, and on the keys, whose name matches an IRI but is not read as that IRI.
fn report_lookalikes(view: &TransactionView, source: Source) -> Vec<Message> {
    let (Some(layout), names) = (layout_of(view, source), view.names()) else { return Vec::new() };
    let iri = |text| names.name_index.iris_named(text, names.ontology).next();
    let mut notes = Vec::from_iter(layout.columns.iter().filter_map(|(_, feature, _)| {
        let Datum::Name(name) = feature.name.datum() else { return None };
        Some(message!(column_hides_iri, name = feature.name, iri = iri(name)?))
    }));
    let rows = view.knowledge().database.column(view.scenario(), Predicate::concept(layout.concept), 0);
    let twins = rows.filter_map(|row| Some((row, iri(Renaming::split_numbered(row)?.1)?)));
    notes.extend(twins.min().map(|(row, iri)| message!(key_apart_from_iri, object = row, iri)));
    notes
}

/// The options, with each concept that has been renamed under its current name.
fn as_renamed(view: &TransactionView, options: &ImportOptions, sources: impl Iterator<Item = Source>) -> ImportOptions {
    let renamings = Vec::from_iter(sources.flat_map(|source| view.knowledge().teachings.renamings(source)));
    let mut options = options.clone();
    let targets = options.columns.iter_mut().filter_map(|(_, role)| match role {
        ColumnRole::Link(target) => Some(target),
        _ => None,
    });
    targets.chain(&mut options.concept).for_each(|concept| *concept = Renaming::follow(&renamings, *concept));
    options
}

fn would_rebind(view: &TransactionView, declaration: &Declaration) -> bool {
    let Declaration::Prefix { prefix, iri } = declaration else { return false };
    view.ontology().prefixes().any(|(known, meaning)| known == prefix && meaning != iri)
}

/// Fills in the concept and key from the earlier import, so that a table that is imported again keeps its objects.
fn carried_over(options: &ImportOptions, earlier: &TableLayout) -> ImportOptions {
    let has_no_role = |key: &String| options.columns.iter().all(|(header, _)| column_name(header) != column_name(key));
    ImportOptions {
        concept: options.concept.or(Some(earlier.concept)),
        key: options.key.clone().or_else(|| earlier.key.clone().filter(has_no_role)),
        ..options.clone()
    }
}

/// How this table differs from the earlier one, in rows and columns.
fn table_differences(earlier: &TableLayout, old: &[Arc<FactBatch>], new: &Imported) -> Vec<Message> {
    let hasher = RandomState::new();
    let fingerprints = |batches: &mut dyn Iterator<Item = &FactBatch>| {
        let mut rows: FxHashMap<Value, u64> = FxHashMap::default();
        for batch in batches {
            batch
                .rows()
                .for_each(|(row, _)| *rows.entry(row[0]).or_default() ^= hasher.hash_one((batch.predicate, row)));
        }
        rows
    };
    let (before, after) = (fingerprints(&mut old.iter().map(Arc::as_ref)), fingerprints(&mut new.batches.iter()));
    let added = after.keys().filter(|object| !before.contains_key(object)).count();
    let changed = after.iter().filter(|(object, now)| before.get(object).is_some_and(|then| then != *now)).count();
    let gone = before.len() + added - after.len();

    let mut notes = Vec::new();
    if added + changed + gone > 0 {
        notes.push(message!(rows_since_import, added, changed, gone));
    }
    let layout = new.declarations.iter().find_map(|(declaration, _)| match declaration {
        Declaration::Table(layout) => Some(layout),
        _ => None,
    });
    let (columns, key) = (layout.map(|layout| &layout.columns), layout.and_then(|layout| layout.key.as_ref()));
    let had_values = |predicate: Predicate| old.iter().any(|batch| batch.predicate == predicate);
    for (header, predicate, was) in earlier.columns.iter().filter(|column| column.1.arity == 2 && had_values(column.1))
    {
        let has_values = new.batches.iter().any(|batch| batch.predicate == *predicate);
        notes.extend(match columns.into_iter().flatten().find(|column| column.1 == *predicate) {
            None if key == Some(header) => Some(message!(column_now_key, column = header)),
            None => Some(message!(column_gone, column = header)),
            Some((.., now)) if now != was && has_values => {
                Some(message!(column_kind_changed, column = header, was = *was, now = *now))
            }
            Some(_) => None,
        });
    }
    notes
}

//! `import`: a table or RDF takes the place of what its file stated before.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::advice::{Typed, completed};
use super::import_context::ImportContext;
use super::links::report_loose_links;
use super::lost_columns::keep_lost_columns_open;
use super::moves::read_in_place;
use super::remembered::{remember, tables_to_read};
use super::respell::respell;
use super::withdraw::{Withdrawn, report_difference, withdraw};
use super::worksheets::{keep_answers_as_typed, take_answers};
use crate::exchange::{self, Imported, blank_tag_of, column_name, is_rdf, new_blank_tag};
use crate::kb::commands::renaming::join::report_unjoined_names;
use crate::kb::commands::renaming::records::follow_renamings;
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::origins::{holds_answers, layout_of, layouts_of};
use crate::kb::transaction::Transaction;
use crate::model::{
    Datum, Declaration, Fact, FactBatch, Field, ImportOptions, Message, Origin, Predicate, Renaming, Result, Scenario,
    Source, Table, TableLayout, Value, error, message,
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
    let bytes = RefCell::new(transaction.loader.read(source)?);
    if replaced.is_some_and(|other| holds_answers(transaction, other)) {
        let path = replacing.unwrap_or_default();
        return Err(
            error!(worksheet_not_replaceable, path, fix = Field::Code(format!("forget {path:?}."))).blaming(path)
        );
    }
    let former = [source].into_iter().chain(replaced).map(|source| layouts_of(transaction, source));
    let former = former.filter(|_| exchange::is_table(path)).find(|layouts| !layouts.is_empty()).unwrap_or_default();
    let (mut notes, mut on_options) = (Vec::new(), Vec::new());
    let tables = match exchange::is_table(path) {
        true => tables_to_read(
            transaction,
            (source, &bytes.borrow()),
            replaced.or(replacing.map(|_| source)),
            options,
            &mut on_options,
        )?,
        false => vec![options.clone()],
    };
    let typed = Typed { path, options, replacing };
    let read = |view: &TransactionView, scenario, own: &ImportOptions, withdrawn: &[Arc<FactBatch>]| {
        let with =
            |fixes: &ImportOptions| read_file(view, &bytes.borrow(), (source, scenario), &own.with(fixes), withdrawn);
        let is_typed =
            tables.len() == 1 || options.sheet.as_deref().map(column_name) == own.sheet.as_deref().map(column_name);
        with(&ImportOptions::default()).map_err(|error| match is_typed {
            true => completed(error, &typed, with),
            false => error.about(message!(in_sheet, sheet = own.sheet.clone())),
        })
    };
    if holds_answers(transaction, source) {
        if replaced.is_none() {
            let sheet = read(transaction, transaction.scenario(), &tables[0], &[])?;
            if sheet.is_worksheet {
                return take_answers(transaction, source, sheet);
            }
        }
        keep_answers_as_typed(transaction, source);
    }

    let (withdrawn, mut report) = (withdraw(transaction, source, replaced), Table::default());
    for own in &tables {
        let earlier = former.iter().find(|layout| tables.len() == 1 || Some(layout.concept) == own.concept);
        let old =
            if tables.len() == 1 { withdrawn.batches.clone() } else { about_rows(&withdrawn.batches, own.concept) };
        let mut imported = read(transaction, withdrawn.scenario, own, &old)?;
        if tables.len() == 1 {
            // Its facts need the room.
            bytes.take();
        }
        if imported.is_worksheet {
            return match replacing {
                None if tables.len() == 1 => take_answers(transaction, source, imported),
                _ => Err(error!(worksheet_replaces_nothing)),
            };
        }
        if earlier.is_some() {
            keep_lost_columns_open(transaction, &withdrawn.declarations, &mut imported);
        }
        notes.append(&mut imported.notes);
        // The earlier rows of two sheets of one concept cannot be told apart.
        let earlier = earlier.filter(|_| tables.iter().filter(|other| other.concept == own.concept).count() == 1);
        notes.extend(earlier.into_iter().flat_map(|layout| table_differences(layout, &old, &imported)));
        remember(transaction, source, own, &imported);
        report.columns = std::mem::take(&mut imported.report.columns);
        report.rows.append(&mut imported.report.rows);
        state(transaction, imported, &withdrawn)?;
    }
    let mut response = Response { output: Output::Imported(report), ..report_difference(transaction, &withdrawn) };
    response.notes.extend(notes.into_iter().chain(on_options));
    response.notes.extend(match exchange::is_table(path) {
        true => report_loose_links(transaction, source)?,
        false => Vec::from_iter(report_unjoined_names(transaction, &withdrawn.batches)),
    });
    response.notes.extend(report_lookalikes(transaction, source));
    Ok(response)
}

fn state(transaction: &mut Transaction, imported: Imported, withdrawn: &Withdrawn) -> Result<()> {
    for (declaration, line) in imported.declarations {
        if !would_rebind(transaction, &declaration) {
            let place = Origin { file_rank: withdrawn.file_rank, ..Origin::at(withdrawn.source, line) };
            let origin = transaction.ontology().next_origin(&declaration, place);
            transaction.declare(declaration, origin);
        }
    }
    for batch in imported.batches {
        transaction.budget().check()?;
        transaction.state_all(batch);
    }
    Ok(())
}

/// The part of a workbook's facts that is about the rows of one concept.
fn about_rows(batches: &[Arc<FactBatch>], concept: Option<Value>) -> Vec<Arc<FactBatch>> {
    let members = batches.iter().filter(|batch| Some(batch.predicate) == concept.map(Predicate::concept));
    let members = FxHashSet::from_iter(members.flat_map(|batch| &batch.values));
    let parts = batches.iter().map(|batch| {
        let mut part = FactBatch::new(batch.scenario, batch.source, batch.predicate);
        batch.rows().filter(|(row, _)| members.contains(&row[0])).for_each(|(row, line)| part.push(row, line));
        part
    });
    parts.filter(|part| !part.is_empty()).map(Arc::new).collect()
}

pub(super) fn read_file(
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

fn would_rebind(view: &TransactionView, declaration: &Declaration) -> bool {
    let Declaration::Prefix { prefix, iri } = declaration else { return false };
    view.ontology().prefixes().any(|(known, meaning)| known == prefix && meaning != iri)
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
    let layout = new.layout();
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

//! `decide OUTCOME for "FILE"`: decisions for the rows of a table that is not stored.
//!
//! The table is read into a fork, and decided there. The export of a large CSV or TSV is a `stream` instead: its first
//! block settles how `columns` are read, and a `worker` on each core decides the rest, by their `signatures`.
//! `frames` are tables in memory.

mod columns;
pub mod frames;
mod signatures;
mod stream;
mod tally;
mod worker;

use std::sync::Arc;

use self::tally::{RowMark, Tally};
use crate::exchange::Imported;
use crate::kb::commands::files::export::export_result;
use crate::kb::commands::files::previews::{options_like, read_table, state_in_place};
use crate::kb::results::{DecisionRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_decided;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{ErrorKind, Field, ImportOptions, Predicate, Result, Source, TableLayout, Value, error, message};
use crate::syntax::{Statement, TableToDecide};

pub fn decide_table(snapshot: &Snapshot, table: &TableToDecide) -> Result<Response> {
    let (source, options) = (snapshot.locate(&table.path)?, options_for(snapshot, table.outcome, &table.options)?);
    let (mut fork, imported, layout) = read_into_fork(snapshot, source, &snapshot.loader.read(source)?, &options)?;
    let (view, outcome) = (fork.verified_snapshot()?, table.outcome);
    let members = imported.batches.iter().filter(|batch| batch.predicate == Predicate::concept(layout.concept));
    let mut objects = members.take(1).flat_map(|batch| batch.values.clone()).collect::<Vec<Value>>();
    let (mut tally, rows) = (Tally::default(), objects.len());
    objects.retain(|&object| view.reasoner().stated_value(view.scenario(), outcome, object).is_none());
    tally.add(RowMark::Stated, rows - objects.len());

    let decisions = view.reasoner().decide(view.scenario(), outcome, &objects, Some(layout.concept))?;
    decisions.iter().for_each(|decision| tally.add(RowMark::of(decision), 1));
    let output = Output::Decisions(decisions.iter().map(DecisionRow::of).collect());
    let notes = imported.notes.into_iter().skip(1).chain(tally.notes(outcome)).collect();
    Ok(Response { notes, ..Response::of(output) })
}

/// `export PATH from STATEMENT`, where the statement decides `table`.
pub fn export_decisions(
    transaction: &mut Transaction,
    path: &str,
    (statement, table): (&Statement, &TableToDecide),
    run: Runner,
) -> Result<Response> {
    if transaction.locate(path)? == transaction.locate(&table.path)? {
        return Err(error!(decisions_replace_table, path).blaming(path));
    }
    let options = options_for(transaction.snapshot()?, table.outcome, &table.options)?;
    let obstacle = match stream::export(transaction, path, table, &options) {
        Ok(Some(response)) => return Ok(response),
        Ok(None) => return export_result(transaction, path, statement, run),
        Err(error) if error.kind() == ErrorKind::Invalid => error,
        Err(error) => return Err(error),
    };
    match export_result(transaction, path, statement, run) {
        Ok(response) => Ok(response.noting(message!(table_read_whole, cause = obstacle.cause().clone()))),
        Err(error) if error.kind() == ErrorKind::Limit => {
            Err(obstacle.remarking(message!(table_too_large_to_read_whole, cause = error.cause().clone())))
        }
        Err(error) => Err(error),
    }
}

/// The options of the concept's other tables, under those that were typed.
fn options_for(snapshot: &Snapshot, outcome: Value, typed: &ImportOptions) -> Result<ImportOptions> {
    check_decided(snapshot, outcome)?;
    let concepts = snapshot.ontology().most_general(snapshot.reasoner().subject_concepts(outcome));
    let concept = match (typed.concept, &concepts[..]) {
        (Some(concept), _) | (None, &[concept]) => concept,
        (None, []) => snapshot.ontology().domain(outcome).first().copied().unwrap_or(Value::OBJECT),
        (None, &[one, other, ..]) => {
            return Err(error!(
                table_concept_ambiguous,
                outcome,
                one,
                other,
                option = Field::Code(format!("as {one}"))
            ));
        }
    };
    Ok(options_like(snapshot, concept).with(typed))
}

fn read_into_fork(
    snapshot: &Snapshot,
    source: Source,
    bytes: &[u8],
    options: &ImportOptions,
) -> Result<(Transaction, Imported, TableLayout)> {
    let mut fork = Transaction::fork(snapshot, Arc::new(snapshot.state()));
    let (imported, layout) = read_table(&fork, source, bytes, options)?;
    state_in_place(&mut fork, source, &imported, &layout.columns.iter().map(|column| column.1).collect());
    Ok((fork, imported, layout))
}

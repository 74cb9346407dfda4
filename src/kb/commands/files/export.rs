//! `export`: the stated facts as RDF, or a result as a table.

use super::worksheets::check_answers_imported;
use crate::exchange::{BYTE_ORDER_MARK, RdfFormat, TableFormat, write_rdf, write_table};
use crate::kb::results::{Output, Response, check_weight};
use crate::kb::transaction::outputs::write_later;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Field, Result, error, message};
use crate::syntax::Statement;

pub fn export_facts(transaction: &mut Transaction, path: &str) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    snapshot.locate(path)?;
    let format = RdfFormat::of_path(path).ok_or_else(|| error!(export_format_not_rdf).blaming(path))?;
    let is_seen = |scenario| snapshot.scenario().layers().any(|layer| layer == scenario);
    let (seen, unseen): (Vec<_>, Vec<_>) =
        snapshot.knowledge().database.batches(None).into_iter().partition(|batch| is_seen(batch.scenario));
    let mut others = Vec::from_iter(unseen.iter().map(|batch| batch.scenario.0));
    others.dedup();

    let mut bytes = Vec::new();
    let triples = write_rdf(&seen, snapshot.ontology(), format, &mut bytes, snapshot.budget())?;
    write_later(transaction, path, &bytes)?;
    let left_out = (!others.is_empty()).then(|| message!(scenarios_not_exported, scenarios = Field::first(5, others)));
    Ok(Response::saying(message!(triples_written, count = triples, path)).noting(left_out))
}

pub fn export_result(
    transaction: &mut Transaction,
    path: &str,
    statement: &Statement,
    run: Runner,
) -> Result<Response> {
    transaction.locate(path)?;
    let format = TableFormat::of_path(path).ok_or_else(|| error!(export_format_not_table).blaming(path))?;
    let result = run(transaction, statement)?.abbreviating(&transaction.abbreviations());
    check_weight([&result])?;
    let table = (transaction.renderer.table)(&result);
    if table.columns.is_empty() {
        return Err(error!(nothing_to_export));
    }
    check_answers_imported(transaction, path, &table.columns, matches!(result.output, Output::Worksheet(_)))?;
    let mut bytes = Vec::new();
    write_table(&table, format, &mut bytes)?;
    if format.needs_mark(&bytes) {
        bytes.splice(..0, BYTE_ORDER_MARK.iter().copied());
    }
    write_later(transaction, path, &bytes)?;
    let written = message!(rows_written, count = table.rows.len(), path);
    Ok(Response { notes: result.notes, abbreviations: result.abbreviations, ..Response::default() }.noting(written))
}

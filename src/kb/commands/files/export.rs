//! `export`: the stated facts as RDF, or a result as a table.

use crate::exchange::{RdfFormat, TableFormat, write_rdf, write_table};
use crate::kb::results::{Reply, counted, listed};
use crate::kb::transaction::outputs::write_later;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Error, Result};
use crate::syntax::Statement;

pub fn export_facts(transaction: &mut Transaction, path: &str) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    snapshot.locate(path)?;
    let format = RdfFormat::of_path(path).ok_or_else(|| {
        let message = "facts are exported as .ttl, .nt, .rdf or .jsonld; for a table, say which result to write, \
                       as in `export \"x.csv\" from ?- income(?who, ?amount).`";
        Error::new(message).blaming(path)
    })?;
    let is_seen = |scenario| snapshot.scenario().layers().any(|layer| layer == scenario);
    let (seen, unseen): (Vec<_>, Vec<_>) =
        snapshot.knowledge().database.batches(None).into_iter().partition(|batch| is_seen(batch.scenario));
    let mut others = Vec::from_iter(unseen.iter().map(|batch| batch.scenario.0));
    others.dedup();

    let mut bytes = Vec::new();
    let triples = write_rdf(&seen, snapshot.ontology(), format, &mut bytes, snapshot.budget())?;
    write_later(transaction, path, &bytes)?;
    let reply = Reply::saying(format!("Wrote {} to {path}.", counted(triples, "triple")));
    Ok(match others[..] {
        [] => reply,
        _ => {
            reply.noting(format!("The facts of {} are not in it; enter a scenario to export them.", listed(others, 5)))
        }
    })
}

pub fn export_result(transaction: &mut Transaction, path: &str, statement: &Statement, run: Runner) -> Result<Reply> {
    transaction.locate(path)?;
    let format = TableFormat::of_path(path)
        .ok_or_else(|| Error::new("a result is exported as .csv, .tsv, .xlsx, .json or .jsonl").blaming(path))?;
    let result = run(transaction, statement)?;
    if result.table.columns.is_empty() {
        return Err(Error::new("that statement gives no columns, so there is nothing to export"));
    }
    let mut bytes = Vec::new();
    write_table(&result.table, format, &mut bytes)?;
    write_later(transaction, path, &bytes)?;
    let written = format!("Wrote {} to {path}.", counted(result.table.rows.len(), "row"));
    Ok(Reply { notes: result.notes, ..Reply::default() }.noting(written))
}

//! `export`: the stated facts as RDF, or a result as a table.

use super::Reply;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use crate::exchange::{RdfFormat, TableFormat, write_rdf, write_table};
use crate::model::{Error, Result};
use crate::syntax::Statement;

impl Transaction {
    pub(super) fn export_facts(&mut self, path: &str) -> Result<Reply> {
        self.locate(path)?;
        let format = RdfFormat::of_path(path).ok_or_else(|| {
            let message = "facts are exported as .ttl, .nt, .rdf or .jsonld; for a table, say which result to write, \
                           as in `export \"x.csv\" from ?- income(?who, ?amount).`";
            Error::new(message).blaming(path)
        })?;
        let is_seen = |scenario| self.scenario().layers().any(|layer| layer == scenario);
        let (seen, unseen): (Vec<_>, Vec<_>) =
            self.knowledge().database.batches(None).into_iter().partition(|batch| is_seen(batch.scenario));
        let mut others = Vec::from_iter(unseen.iter().map(|batch| batch.scenario.0));
        others.dedup();

        let mut bytes = Vec::new();
        let triples = write_rdf(&seen, self.ontology(), format, &mut bytes, self.budget())?;
        self.write_later(path, &bytes)?;
        let reply = Reply::saying(format!("Wrote {} to {path}.", counted(triples, "triple")));
        Ok(match others[..] {
            [] => reply,
            _ => reply
                .noting(format!("The facts of {} are not in it; enter a scenario to export them.", listed(others, 5))),
        })
    }

    pub(super) fn export_result(&mut self, path: &str, statement: &Statement) -> Result<Reply> {
        self.locate(path)?;
        let format = TableFormat::of_path(path)
            .ok_or_else(|| Error::new("a result is exported as .csv, .tsv, .xlsx, .json or .jsonl").blaming(path))?;
        let result = match *statement {
            Statement::Ask { outcome, concept, top } => self.worksheet(outcome, concept, top)?,
            _ => self.execute(statement)?,
        };
        if result.table.columns.is_empty() {
            return Err(Error::new("that statement gives no columns, so there is nothing to export"));
        }
        let mut bytes = Vec::new();
        write_table(&result.table, format, &mut bytes)?;
        self.write_later(path, &bytes)?;
        let written = format!("Wrote {} to {path}.", counted(result.table.rows.len(), "row"));
        Ok(Reply { notes: result.notes, ..Reply::default() }.noting(written))
    }
}

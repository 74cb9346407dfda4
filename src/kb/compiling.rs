//! `compile`: an outcome's rules as a SQL query.

use super::Reply;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use crate::exchange::{Compilation, Dialect, compile};
use crate::model::{Predicate, Result, Scenario, Value};

impl Transaction {
    pub(super) fn compile(
        &mut self,
        outcome: Value,
        concept: Option<Value>,
        path: &str,
        dialect: &str,
    ) -> Result<Reply> {
        self.locate(path)?;
        self.check_decided(outcome)?;
        concept.map_or(Ok(()), |concept| self.require(Predicate::concept(concept)))?;
        let (dialect, scenario, voice) = (Dialect::named(dialect)?, self.scenario(), self.voice());
        let printer = voice.printer();
        let mut version = format!("commit {}", self.before.number);
        if !self.draft.changes().is_empty() {
            version += " and the changes of the transaction after it";
        }
        if scenario != Scenario::SHARED {
            version += &format!(", in the scenario {}", printer.value(scenario.0));
        }
        let reasoner = self.reasoner();
        let compiled =
            compile(&Compilation { reasoner, scenario, outcome, concept, dialect, printer: &printer, version })?;

        let (outcome, table) = (printer.value(outcome), printer.value(compiled.table));
        let mut reply = Reply::saying(format!(
            "Wrote a {} query to {path}. It decides {outcome} in the table {table}, by {} and {}.",
            dialect.title(),
            counted(compiled.rules, "rule"),
            counted(compiled.verdicts, "verdict"),
        ));
        if !compiled.has_outcome {
            reply.notes.push(format!("The table has no column for {outcome}, so the query decides every row."));
        }
        if !compiled.amended.is_empty() {
            reply.notes.push(format!(
                "More is stated about {} than was imported; the query sees only what its table holds.",
                listed(compiled.amended.iter().map(|&column| printer.value(column)), 5)
            ));
        }
        self.write_later(path, compiled.sql.as_bytes())?;
        Ok(reply)
    }
}

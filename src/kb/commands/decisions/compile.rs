//! `compile`: an outcome's rules as a SQL query.

use crate::exchange::{Compilation, Dialect, compile};
use crate::kb::results::{Reply, counted, listed};
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{Predicate, Result, Scenario, Value};

pub fn write_sql(
    transaction: &mut Transaction,
    outcome: Value,
    concept: Option<Value>,
    path: &str,
    dialect: &str,
) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    snapshot.locate(path)?;
    check_decided(snapshot, outcome)?;
    concept.map_or(Ok(()), |concept| check_known(snapshot, Predicate::concept(concept)))?;
    let (dialect, scenario, names) = (Dialect::named(dialect)?, snapshot.scenario(), snapshot.names());
    let printer = names.printer();
    let mut version = format!("commit {}", snapshot.before.number);
    if !snapshot.draft.changes().is_empty() {
        version += " and the changes of the transaction after it";
    }
    if scenario != Scenario::SHARED {
        version += &format!(", in the scenario {}", printer.value(scenario.0));
    }
    let reasoner = snapshot.reasoner();
    let compiled = compile(&Compilation { reasoner, scenario, outcome, concept, dialect, printer: &printer, version })?;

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
    write_later(transaction, path, compiled.sql.as_bytes())?;
    Ok(reply)
}

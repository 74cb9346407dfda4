//! `compile`: an outcome's rules as a SQL query.

use crate::exchange::{Compilation, Dialect, Readings, compile};
use crate::kb::commands::files::readings::{cell_reading, key_reading};
use crate::kb::results::Response;
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{Field, Predicate, Result, Value, message};

pub fn write_sql(
    transaction: &mut Transaction,
    outcome: Value,
    concept: Option<Value>,
    path: &str,
    dialect: &str,
) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    snapshot.locate(path)?;
    check_decided(snapshot, outcome)?;
    concept.map_or(Ok(()), |concept| check_known(snapshot, Predicate::concept(concept)))?;
    let (dialect, scenario, names) = (Dialect::named(dialect)?, snapshot.scenario(), snapshot.names());
    let printer = names.printer();
    let (reasoner, commit, has_changes) =
        (snapshot.reasoner(), snapshot.before.number, !snapshot.draft.changes().is_empty());
    let compiled = compile(&Compilation {
        reasoner,
        scenario,
        outcome,
        concept,
        dialect,
        readings: Readings {
            cells: &|predicate, concept, kind| cell_reading(snapshot, predicate, Some(concept), kind),
            keys: &|concept| key_reading(snapshot, concept),
        },
        printer: &printer,
        commit,
        has_changes,
    })?;

    let (table, rules, verdicts, columns) =
        (compiled.table, compiled.rules, compiled.verdicts, Field::first(5, compiled.amended));
    let response =
        Response::saying(message!(sql_written, dialect = dialect.title(), path, outcome, table, rules, verdicts))
            .noting((!compiled.has_outcome).then(|| message!(sql_decides_every_row, outcome)))
            .noting((!columns.is_empty()).then(|| message!(sql_misses_later_facts, columns)));
    write_later(transaction, path, compiled.sql.as_bytes())?;
    Ok(response)
}

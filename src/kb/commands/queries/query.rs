//! `?-`: Datalog queries.

use crate::engine::{Reading, check_safety};
use crate::kb::explain::slips::likely_slips;
use crate::kb::results::{Layout, Reply};
use crate::kb::snapshot::Snapshot;
use crate::model::{Binding, Cell, Literal, Result, Table};

pub fn query(snapshot: &Snapshot, body: &[Literal]) -> Result<Reply> {
    check_safety(&[], body, &[])?;
    let mut vars = Literal::outer_vars(body);
    vars.retain(|var| !var.is_anonymous());
    let mut rows =
        snapshot.reasoner().evaluator(snapshot.scenario()).ask(body, &Binding::new(), &vars, Reading::Closed)?;
    // A cell with its text takes about this much.
    snapshot.budget().check_memory(rows.len() * (vars.len() + 1) * 2 * size_of::<Cell>())?;
    rows.sort();
    let (names, mut table) = (snapshot.names(), Table::new(&vars.iter().map(|var| var.name()).collect::<Vec<_>>()));
    table.rows.reserve(rows.len());
    for row in rows.iter() {
        if table.rows.len() % 65_536 == 65_535 {
            snapshot.budget().check()?;
        }
        table.push(row.iter().map(|&value| names.cell(value)).collect::<Vec<_>>());
    }
    let mut reply = Reply::of(table, if vars.is_empty() { Layout::Truth } else { Layout::Table });
    reply.notes = likely_slips(snapshot, body, rows.is_empty())?;
    Ok(reply)
}

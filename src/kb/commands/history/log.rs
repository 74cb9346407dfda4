//! `history`: the list of commits.

use crate::kb::results::{Layout, Reply, table_or_note};
use crate::kb::snapshot::Snapshot;
use crate::model::{Cell, Result, Table};

/// How many commits `history` lists unless it is told.
const RECENT: usize = 100;

pub fn history(snapshot: &Snapshot, top: Option<usize>) -> Result<Reply> {
    let mut table = Table::new(&["commit", "when", "who", "what", "added", "removed", "undoes"]);
    let number = |number: u64| Cell::Number(number.into());
    for commit in (1..=snapshot.before.number).rev().take(top.unwrap_or(RECENT)) {
        snapshot.budget().check()?;
        let entry = snapshot.history.entry(commit)?;
        table.push([
            number(entry.number),
            entry.stamp.time().into(),
            entry.stamp.author.into(),
            entry.summary.into(),
            number(entry.added),
            number(entry.removed),
            entry.undoes.map(number).into(),
        ]);
    }
    if snapshot.before.number == 0 {
        return Ok(table_or_note(table, &[], "Nothing has been committed yet."));
    }
    let mut reply = Reply::of(table, Layout::Table);
    if top.is_none() && snapshot.before.number > RECENT as u64 {
        let all = snapshot.before.number;
        reply.notes.push(format!("These are the last {RECENT} commits; `history top {all}.` lists them all."));
    }
    Ok(reply)
}

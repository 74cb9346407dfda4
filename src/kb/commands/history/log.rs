//! `history`: the list of commits.

use crate::kb::results::{CommitRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{Result, message};
use crate::store::Entry;

/// How many commits `history` lists unless it is told.
const RECENT: usize = 100;

pub fn history(snapshot: &Snapshot, top: Option<usize>) -> Result<Response> {
    let (all, mut rows) = (snapshot.before.number, Vec::new());
    for commit in (1..=all).rev().take(top.unwrap_or(RECENT)) {
        snapshot.budget().check()?;
        let Entry { stamp, summary, added, removed, undoes, .. } = snapshot.history.entry(commit)?;
        rows.push(CommitRow { commit, when: stamp.seconds, who: stamp.author, what: summary, added, removed, undoes });
    }
    Ok(Response::of(Output::History(rows))
        .noting((all == 0).then(|| message!(no_commits)))
        .noting((top.is_none() && all > RECENT as u64).then(|| message!(more_commits, shown = RECENT, all))))
}

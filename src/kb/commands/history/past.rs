//! `at`, `try` and `changes`: other states than the present one.

use std::sync::Arc;

use super::comparison::compare_decisions;
use super::replay::{commit_at, state_at};
use super::undo::check_undo_is_alone;
use crate::kb::history::State;
use crate::kb::results::{Reply, counted};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Error, Result};
use crate::syntax::{Moment, Statement};

pub fn at(transaction: &mut Transaction, moment: Moment, statement: &Statement, run: Runner) -> Result<Reply> {
    if statement.writes() || matches!(statement, Statement::Backup(_)) {
        return Err(Error::new("the past can only be read; `at` takes statements such as `solve`, `?-` and `show`"));
    }
    let number = commit_at(transaction, moment)?;
    let state = state_at(transaction, number)?;
    let vote = note_on_vote(transaction, &[&state])?;
    let mut past = Transaction::fork(transaction, Arc::new(state));
    let mut reply = run(&mut past, statement).map_err(|error| error.about(format!("as of commit {number}")))?;
    past.loader_mut().take_outputs().into_iter().try_for_each(|output| transaction.loader_mut().add_output(output))?;
    *transaction.session_mut() = past.session.clone();
    reply.hint = None;
    reply.notes.extend(vote);
    Ok(reply.noting(match number {
        0 => "As of before the first commit.".to_owned(),
        _ => {
            let stamp = transaction.history.entry(number)?.stamp;
            format!("As of commit {number}, made at {} by {}.", stamp.time(), stamp.author)
        }
    }))
}

pub fn try_out(transaction: &mut Transaction, statement: &Statement, run: Runner) -> Result<Reply> {
    match statement {
        Statement::Try(inner) => return try_out(transaction, inner, run),
        Statement::Undo => check_undo_is_alone(transaction)?,
        _ => {}
    }
    let snapshot = transaction.snapshot()?;
    let before = Arc::new(snapshot.state());
    let mut trial = Transaction::fork(snapshot, before.clone());
    let own = run(&mut trial, statement)?;
    let withheld = trial.loader.has_outputs().then(|| "No file was written.".to_owned());
    if !statement.writes() {
        *transaction.session_mut() = trial.session.clone();
        return Ok(Reply { notes: withheld.map_or(own.notes.clone(), |note| vec![note]), ..own });
    }
    let outcome = trial.finish()?;
    let snapshot = transaction.snapshot()?;
    let mut reply = compare_decisions(snapshot, &before, &outcome.state)?;
    let verdict = match reply.table.rows.len() {
        0 => "It would change no decision. Nothing was kept.".to_owned(),
        rows => format!("It would change {}. Nothing was kept.", counted(rows, "decision")),
    };
    let said = own.notes.iter().chain(&outcome.notes).map(|note| format!("It would say: {note}"));
    reply.notes = said.chain(reply.notes).chain([verdict]).collect();
    Ok(reply)
}

pub fn changes(snapshot: &Snapshot, from: Option<Moment>, to: Option<Moment>) -> Result<Reply> {
    let to = to.map(|moment| commit_at(snapshot, moment)).transpose()?;
    // What this transaction has done so far counts as the commit that it will be.
    let end = to.unwrap_or(snapshot.before.number + u64::from(!snapshot.draft.changes().is_empty()));
    let start = from.map_or(Ok(end.saturating_sub(1)), |moment| commit_at(snapshot, moment))?;
    let later = to.map_or_else(|| Ok(snapshot.state()), |number| state_at(snapshot, number))?;
    let earlier = state_at(snapshot, start)?;
    let mut reply = compare_decisions(snapshot, &earlier, &later)?;
    reply.notes.extend(note_on_vote(snapshot, &[&earlier, &later][..if to.is_some() { 2 } else { 1 }])?);
    let changed = match reply.table.rows.len() {
        0 => "No decision".to_owned(),
        rows => counted(rows, "decision"),
    };
    Ok(reply.noting(format!("{changed} changed from commit {start} to commit {end}.")))
}

/// A note if one of these past states had a learned outcome before the store was upgraded from format 1.
fn note_on_vote(view: &TransactionView, states: &[&State]) -> Result<Option<String>> {
    let last = view.history.last_upgraded_number()?;
    let voted = |state: &&State| state.number <= last && state.knowledge.teachings.outcomes().next().is_some();
    Ok(states.iter().any(voted).then(|| {
        format!(
            "Up to commit {last}, a vote of rival rule lists decided learned outcomes. Only the listed rules were \
             kept, so the decisions shown may differ from those given at the time."
        )
    }))
}

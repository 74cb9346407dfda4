//! `at`, `try` and `changes`: other states than the present one.

use std::sync::Arc;

use super::comparison::compare_decisions;
use super::replay::{commit_at, state_at};
use super::undo::check_undo_is_alone;
use crate::kb::history::State;
use crate::kb::results::Response;
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Error, Message, Result, error, message};
use crate::syntax::{Moment, Statement};

pub fn at(transaction: &mut Transaction, moment: Moment, statement: &Statement, run: Runner) -> Result<Response> {
    if statement.writes() || matches!(statement, Statement::Backup(_)) {
        return Err(error!(past_is_read_only));
    }
    let number = commit_at(transaction, moment)?;
    let state = state_at(transaction, number)?;
    let vote = note_on_vote(transaction, &[&state])?;
    let mut past = Transaction::fork(transaction, Arc::new(state));
    let abbreviations = past.abbreviations();
    let refusal = |error: Error| error.about(message!(in_past, commit = number)).abbreviating(|| abbreviations.clone());
    let response = run(&mut past, statement).map_err(refusal)?.abbreviating(&abbreviations);
    past.loader_mut().take_outputs().into_iter().try_for_each(|output| transaction.loader_mut().add_output(output))?;
    *transaction.session_mut() = past.session.clone();
    Ok(response.hinting(None).noting(vote).noting(match number {
        0 => message!(as_of_start),
        _ => {
            let stamp = transaction.history.entry(number)?.stamp;
            message!(as_of_commit, commit = number, when = &stamp, who = stamp.author)
        }
    }))
}

pub fn try_out(transaction: &mut Transaction, statement: &Statement, run: Runner) -> Result<Response> {
    match statement {
        Statement::Try(inner) => return try_out(transaction, inner, run),
        Statement::Undo(_) | Statement::Redo => check_undo_is_alone(transaction)?,
        _ => {}
    }
    let snapshot = transaction.snapshot()?;
    let before = Arc::new(snapshot.state());
    let mut trial = Transaction::fork(snapshot, before.clone());
    let own = run(&mut trial, statement).and_then(|own| trial.verified_snapshot().map(|_| own));
    let own = own.map_err(|error| error.abbreviating(|| trial.abbreviations()))?;
    let withheld = trial.loader.has_outputs().then(|| message!(no_file_written));
    if !statement.writes() {
        *transaction.session_mut() = trial.session.clone();
        return Ok(Response { notes: withheld.map_or(own.notes.clone(), |note| vec![note]), ..own });
    }
    let outcome = trial.finish()?;
    let snapshot = transaction.snapshot()?;
    let mut response = compare_decisions(snapshot, before, Arc::new(outcome.state))?;
    let verdict = message!(would_change, count = response.output.len());
    let said = own.notes.into_iter().chain(outcome.notes).map(|note| message!(would_say, note));
    response.notes = said.chain(response.notes).chain([verdict]).collect();
    Ok(response)
}

pub fn changes(snapshot: &Snapshot, from: Option<Moment>, to: Option<Moment>) -> Result<Response> {
    let to = to.map(|moment| commit_at(snapshot, moment)).transpose()?;
    // What this transaction has done so far counts as the commit that it will be.
    let end = to.unwrap_or(snapshot.before.number + u64::from(!snapshot.draft.changes().is_empty()));
    let start = from.map_or(Ok(end.saturating_sub(1)), |moment| commit_at(snapshot, moment))?;
    let later = to.map_or_else(|| Ok(snapshot.state()), |number| state_at(snapshot, number))?;
    let earlier = state_at(snapshot, start)?;
    let vote = note_on_vote(snapshot, &[&earlier, &later][..if to.is_some() { 2 } else { 1 }])?;
    let response = compare_decisions(snapshot, Arc::new(earlier), Arc::new(later))?;
    let changed = message!(decisions_changed, count = response.output.len(), from = start, to = end);
    Ok(response.noting(vote).noting(changed))
}

/// A note if one of these states has a learned outcome from before the upgrade from format 1, which decided by a vote.
fn note_on_vote(view: &TransactionView, states: &[&State]) -> Result<Option<Message>> {
    let last = view.history.last_upgraded_number()?;
    let voted = |state: &&State| state.number <= last && state.knowledge.teachings.outcomes().next().is_some();
    Ok(states.iter().any(voted).then(|| message!(decided_by_vote, commit = last)))
}

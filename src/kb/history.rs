//! `history`, `at`, `try` and `changes`: other states than the present one.

use std::sync::Arc;

use super::cases::listing;
use super::reply::counted;
use super::state::State;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::model::{Cell, Error, Result, Table};
use crate::syntax::{Moment, Statement};

/// How many commits `history` lists unless it is told.
const RECENT: usize = 100;

impl Transaction {
    pub(super) fn history(&self, top: Option<usize>) -> Result<Reply> {
        let mut table = Table::new(&["commit", "when", "who", "what", "added", "removed", "undoes"]);
        let number = |number: u64| Cell::Number(number.into());
        for commit in (1..=self.before.number).rev().take(top.unwrap_or(RECENT)) {
            self.budget().check()?;
            let entry = self.base.store().entry(commit)?;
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
        if self.before.number == 0 {
            return Ok(listing(table, &[], "Nothing has been committed yet."));
        }
        let mut reply = Reply::of(table, Layout::Table);
        if top.is_none() && self.before.number > RECENT as u64 {
            let all = self.before.number;
            reply.notes.push(format!("These are the last {RECENT} commits; `history top {all}.` lists them all."));
        }
        Ok(reply)
    }

    pub(super) fn at(&mut self, moment: Moment, statement: &Statement) -> Result<Reply> {
        if statement.writes() || matches!(statement, Statement::Backup(_)) {
            return Err(Error::new(
                "the past can only be read; `at` takes statements such as `solve`, `?-` and `show`",
            ));
        }
        let number = self.commit_at(moment)?;
        let state = self.state_at(number)?;
        let vote = self.note_on_vote(&[&state])?;
        let mut past = self.aside(Arc::new(state));
        let mut reply = past.execute(statement).map_err(|error| error.about(format!("as of commit {number}")))?;
        past.outputs.drain(..).try_for_each(|output| self.add_output(output))?;
        self.client = past.client;
        reply.hint = None;
        reply.notes.extend(vote);
        Ok(reply.noting(match number {
            0 => "As of before the first commit.".to_owned(),
            _ => {
                let stamp = self.base.store().entry(number)?.stamp;
                format!("As of commit {number}, made at {} by {}.", stamp.time(), stamp.author)
            }
        }))
    }

    pub(super) fn try_out(&mut self, statement: &Statement) -> Result<Reply> {
        match statement {
            Statement::Try(inner) => return self.try_out(inner),
            Statement::Undo => self.check_undo_is_alone()?,
            _ => {}
        }
        let before = Arc::new(self.state());
        let mut trial = self.aside(before.clone());
        let own = trial.execute(statement)?;
        let withheld = (!trial.outputs.is_empty()).then(|| "No file was written.".to_owned());
        if !statement.writes() {
            self.client = trial.client;
            return Ok(Reply { notes: withheld.map_or(own.notes.clone(), |note| vec![note]), ..own });
        }
        let outcome = trial.finish()?;
        let mut reply = self.compare_decisions(&before, &outcome.state)?;
        let verdict = match reply.table.rows.len() {
            0 => "It would change no decision. Nothing was kept.".to_owned(),
            rows => format!("It would change {}. Nothing was kept.", counted(rows, "decision")),
        };
        let said = own.notes.iter().chain(&outcome.notes).map(|note| format!("It would say: {note}"));
        reply.notes = said.chain(reply.notes).chain([verdict]).collect();
        Ok(reply)
    }

    pub(super) fn changes(&self, from: Option<Moment>, to: Option<Moment>) -> Result<Reply> {
        let to = to.map(|moment| self.commit_at(moment)).transpose()?;
        // What this transaction has done so far counts as the commit that it will be.
        let end = to.unwrap_or(self.before.number + u64::from(!self.draft.changes().is_empty()));
        let start = from.map_or(Ok(end.saturating_sub(1)), |moment| self.commit_at(moment))?;
        let later = to.map_or_else(|| Ok(self.state()), |number| self.state_at(number))?;
        let earlier = self.state_at(start)?;
        let mut reply = self.compare_decisions(&earlier, &later)?;
        reply.notes.extend(self.note_on_vote(&[&earlier, &later][..if to.is_some() { 2 } else { 1 }])?);
        let changed = match reply.table.rows.len() {
            0 => "No decision".to_owned(),
            rows => counted(rows, "decision"),
        };
        Ok(reply.noting(format!("{changed} changed from commit {start} to commit {end}.")))
    }

    /// A note if one of these past states had a learned outcome before the store was upgraded from format 1.
    fn note_on_vote(&self, states: &[&State]) -> Result<Option<String>> {
        let last = self.base.store().last_upgraded_number()?;
        let voted = |state: &&State| state.number <= last && state.knowledge.teachings.outcomes().next().is_some();
        Ok(states.iter().any(voted).then(|| {
            format!(
                "Up to commit {last}, a vote of rival rule lists decided learned outcomes. Only the listed rules were \
                 kept, so the decisions shown may differ from those given at the time."
            )
        }))
    }

    /// The last commit at or before `moment`; 0 if there was none.
    fn commit_at(&self, moment: Moment) -> Result<u64> {
        let last = self.base.store().last_number();
        match moment {
            Moment::Commit(number) if number <= last => Ok(number),
            Moment::Commit(number) => {
                Err(Error::new(format!("there is no commit {number}; the last is {last}")).blaming(number))
            }
            Moment::Day(day) => {
                let midnight = day.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() + 24 * 60 * 60;
                let (mut within, mut beyond) = (0, last + 1);
                while beyond - within > 1 {
                    let middle = within.midpoint(beyond);
                    let is_within = self.base.store().entry(middle)?.stamp.seconds < midnight;
                    *(if is_within { &mut within } else { &mut beyond }) = middle;
                }
                Ok(within)
            }
        }
    }

    /// Replays the history from whichever end is nearer.
    fn state_at(&self, number: u64) -> Result<State> {
        let present = self.base.snapshot();
        // The store is a moment ahead of the snapshot while another session commits.
        let Some(back) = present.number.checked_sub(number).filter(|&back| back <= number) else {
            return self.replayed(number);
        };
        let mut state = State { number, ..State::clone(&present) };
        for later in (number + 1..=number + back).rev() {
            self.budget().check()?;
            self.base.store().commit(later)?.changes.iter().rev().for_each(|change| state.apply(&change.inverse()));
        }
        Ok(state)
    }

    /// The state that the commits up to `number` build from nothing.
    pub(super) fn replayed(&self, number: u64) -> Result<State> {
        let mut state = State { number, ..State::default() };
        for commit in 1..=number {
            self.budget().check()?;
            self.base.store().commit(commit)?.changes.iter().for_each(|change| state.apply(change));
        }
        Ok(state)
    }
}

//! `history`: the list of commits.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::comparison::compare_decisions;
use super::replay::{commit_at, state_at};
use super::undo::Undone;
use crate::kb::history::State;
use crate::kb::results::{ChangeRow, CommitRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{CaseKind, Change, Commit, Declaration, Record, Result, Scenario, Value, message};
use crate::store::{Entry, TreeForm};
use crate::syntax::HistorySearch;

/// How many commits `history` lists unless it is told.
const RECENT: usize = 100;

pub fn history(snapshot: &Snapshot, search: &HistorySearch) -> Result<Response> {
    let (all, most, mut rows) = (snapshot.before.number, search.top.unwrap_or(RECENT), Vec::new());
    let last = search.to.map_or(Ok(all), |moment| commit_at(snapshot, moment))?;
    let (mut undone, mut flips) = (Undone::default(), FlipCounter { snapshot, about: search.about, state: None });
    let (like, has_effects) = (search.like.as_deref().map(plain), search.effects || search.flipping);
    let mut numbers = (1..=all).rev();
    while let Some(number) = (rows.len() < most).then(|| numbers.next()).flatten() {
        snapshot.budget().check()?;
        let entry = snapshot.history.entry(number)?;
        let undone = undone.includes(&entry);
        let Entry { stamp, summary: what, added, removed, undoes, .. } = entry;
        if number > last
            || like.as_ref().is_some_and(|part| !plain(&what).contains(part))
            || search.by.as_ref().is_some_and(|who| *who != stamp.author)
        {
            continue;
        }
        let (mut scenarios, mut flipped) = (None, None);
        if has_effects || search.scenario.is_some() || search.about.is_some() {
            let commit = snapshot.history.commit(number)?;
            let own = scenarios_of(&commit);
            if search.scenario.is_some_and(|wanted| !own.contains(&wanted))
                || !search.flipping && !search.about.map_or(Ok(true), |name| mentions(&commit, name))?
            {
                continue;
            }
            (scenarios, flipped) = (Some(own), has_effects.then(|| flips.count(&commit)).transpose()?);
        }
        if !search.flipping || flipped > Some(0) {
            let (when, who) = (stamp.seconds, stamp.author);
            rows.push(CommitRow {
                commit: number,
                when,
                who,
                what,
                added,
                removed,
                undoes,
                undone,
                scenarios,
                flipped,
            });
        }
    }
    let has_more = search.top.is_none() && numbers.next().is_some();
    Ok(Response::of(Output::History(rows))
        .if_empty(if all == 0 { message!(no_commits) } else { message!(no_commit_fits) })
        .noting(has_more.then(|| message!(more_commits, shown = RECENT, all))))
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace('_', " ")
}

/// What belongs to no scenario, such as a rule, counts as shared.
fn scenarios_of(commit: &Commit) -> Vec<Scenario> {
    let own = commit.changes.iter().filter_map(|change| match change {
        Change::Facts(_, batch) => Some(batch.scenario),
        Change::Declaration(_, Declaration::Scenario(scenario), _) => Some(*scenario),
        Change::Declaration(_, declaration, _) => declaration.scenario(),
        Change::Record(_, Record::Case(case)) if case.kind == CaseKind::Judged => Some(case.scenario),
        Change::Record(..) => None,
    });
    let own = Vec::from_iter(BTreeSet::from_iter(own));
    if own.is_empty() { vec![Scenario::SHARED] } else { own }
}

fn mentions(commit: &Commit, name: Value) -> Result<bool> {
    let mut is_found = false;
    for change in &commit.changes {
        match change {
            Change::Facts(_, batch) => is_found = batch.predicate.name == name || batch.values.contains(&name),
            Change::Record(_, Record::Case(case)) => is_found = case.has_any(&[name]),
            _ => change.to_tree()?.visit_values(&mut |value| is_found |= *value == name),
        }
        if is_found {
            break;
        }
    }
    Ok(is_found)
}

/// Counts the decisions that commits flipped, from the newest down, so that each state follows from the last.
struct FlipCounter<'s> {
    snapshot: &'s Snapshot,
    about: Option<Value>,
    state: Option<Arc<State>>,
}

impl FlipCounter<'_> {
    fn count(&mut self, commit: &Commit) -> Result<usize> {
        let known = self.state.take().filter(|state| state.number == commit.number);
        let after = known.map_or_else(|| state_at(self.snapshot, commit.number).map(Arc::new), Ok)?;
        let mut before = State { number: commit.number - 1, ..State::clone(&after) };
        commit.changes.iter().rev().for_each(|change| before.apply(&change.inverse()));
        let before = self.state.insert(Arc::new(before)).clone();
        let Output::Changes(rows) = compare_decisions(self.snapshot, before, after)?.output else { return Ok(0) };
        let is_wanted = |row: &&ChangeRow| {
            let mut is_about = self.about.is_none();
            row.decision.visit_values(&mut |value| is_about |= Some(value) == self.about);
            row.flipped && is_about
        };
        Ok(rows.iter().filter(is_wanted).count())
    }
}

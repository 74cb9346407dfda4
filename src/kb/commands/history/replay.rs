//! Rebuilds the state at an earlier commit.

use crate::kb::history::State;
use crate::kb::snapshot::TransactionView;
use crate::model::{Result, error};
use crate::syntax::Moment;

/// The last commit at or before `moment`; 0 if there was none.
pub fn commit_at(view: &TransactionView, moment: Moment) -> Result<u64> {
    let last = view.history.last_number();
    match moment {
        Moment::Commit(number) if number <= last => Ok(number),
        Moment::Commit(number) => Err(error!(commit_unknown, commit = number, last).blaming(number)),
        Moment::Day(day) => {
            let midnight = day.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() + 24 * 60 * 60;
            let (mut within, mut beyond) = (0, last + 1);
            while beyond - within > 1 {
                let middle = within.midpoint(beyond);
                let is_within = view.history.entry(middle)?.stamp.seconds < midnight;
                *(if is_within { &mut within } else { &mut beyond }) = middle;
            }
            Ok(within)
        }
    }
}

/// Replays the history from whichever end has fewer changes on the way.
pub fn state_at(view: &TransactionView, number: u64) -> Result<State> {
    let present = view.history.present();
    // `number` may be ahead of the present state for a moment, while another session commits.
    if number > present.number || is_nearer_to_start(view, number, present.number)? {
        return replay_from_start(view, number);
    }
    let mut state = State { number, ..State::clone(&present) };
    for later in (number + 1..=present.number).rev() {
        view.budget().check()?;
        view.history.commit(later)?.changes.iter().rev().for_each(|change| state.apply(&change.inverse()));
    }
    Ok(state)
}

/// Adds up the changes from both ends, always at the lighter one, so that it reads no more commits than will be replayed.
fn is_nearer_to_start(view: &TransactionView, number: u64, last: u64) -> Result<bool> {
    let (mut ways, mut weights) = ([1..=number, number + 1..=last], [0, 0]);
    loop {
        let lighter = usize::from(weights[1] <= weights[0]);
        let Some(commit) = ways[lighter].next() else { return Ok(lighter == 0) };
        let entry = view.history.entry(commit)?;
        weights[lighter] += 1 + entry.added + entry.removed;
    }
}

/// The state that the commits up to `number` build from nothing.
pub fn replay_from_start(view: &TransactionView, number: u64) -> Result<State> {
    let mut state = State { number, ..State::default() };
    for commit in 1..=number {
        view.budget().check()?;
        view.history.commit(commit)?.changes.iter().for_each(|change| state.apply(change));
    }
    Ok(state)
}

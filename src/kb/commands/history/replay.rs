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

/// Replays the history from whichever end is nearer.
pub fn state_at(view: &TransactionView, number: u64) -> Result<State> {
    let present = view.history.present();
    // `number` may be ahead of the present state for a moment, while another session commits.
    let Some(back) = present.number.checked_sub(number).filter(|&back| back <= number) else {
        return replay_from_start(view, number);
    };
    let mut state = State { number, ..State::clone(&present) };
    for later in (number + 1..=number + back).rev() {
        view.budget().check()?;
        view.history.commit(later)?.changes.iter().rev().for_each(|change| state.apply(&change.inverse()));
    }
    Ok(state)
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

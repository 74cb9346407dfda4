//! Decides when a checkpoint is worth writing.
//!
//! Costs are counted in facts read. Opening must read the present state; anything else that it replays, such as facts
//! that were later removed, is waste. A checkpoint costs about as much as the state, and is due when the waste reaches
//! a fixed fraction of that. So the amortised cost of a commit is proportional to its own size, and a large load
//! triggers no checkpoint.

use crate::model::{Change, Direction};

const COMMIT_COST: u64 = 20;
const BATCH_COST: u64 = 10;
/// The cost of one declaration or record.
const ITEM_COST: u64 = 20;
/// This much waste takes about a millisecond to replay, which is not worth a checkpoint.
const NEGLIGIBLE: u64 = 8000;

/// What it costs to rebuild the state from the last checkpoint and the commits after it.
#[derive(Default)]
pub(super) struct Replay {
    state: u64,
    waste: u64,
}

impl Replay {
    pub(super) fn from_checkpoint(state: &[Change]) -> Replay {
        let mut replay = Replay::default();
        replay.add_commit(state);
        replay.reset_waste();
        replay
    }

    pub(super) fn add_commit(&mut self, changes: &[Change]) {
        self.waste += COMMIT_COST;
        for change in changes {
            let (direction, cost) = match change {
                Change::Facts(direction, batch) => {
                    self.waste += BATCH_COST;
                    (direction, batch.len() as u64)
                }
                Change::Declaration(direction, ..) | Change::Record(direction, _) => (direction, ITEM_COST),
            };
            match direction {
                Direction::Add => self.state += cost,
                Direction::Remove => {
                    self.state = self.state.saturating_sub(cost);
                    self.waste += 2 * cost;
                }
            }
        }
    }

    pub(super) fn reset_waste(&mut self) {
        self.waste = 0;
    }

    pub(super) fn wants_checkpoint(&self) -> bool {
        self.waste > NEGLIGIBLE + self.state / 4
    }
}

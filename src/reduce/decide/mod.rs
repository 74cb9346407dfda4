//! Deciding an outcome for objects: the expert's verdicts, then the rulings, then the vote.

mod ballots;
mod column;
mod conjoin;
mod decider;
mod faults;
mod rulings;
mod truths;

pub use ballots::{Ballot, Ballots};
pub use conjoin::conjoin;
pub use decider::{Certainty, Decider, Decision, Decisions, Ground, Ruled};
pub use rulings::{Authority, PAST_DECISIONS, Ruling};

//! States of the knowledge base, and the commits that lead from one to the next.
//!
//! `state` is one point in history, `repository` holds the current one and the log, and `net_changes` cancels out
//! changes before a commit.

mod net_changes;
mod repository;
mod state;

pub use net_changes::net;
pub use repository::{History, Repository};
pub use state::{State, abbreviations_between};

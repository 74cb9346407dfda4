//! States of the knowledge base, and the commits that lead from one to the next.
//!
//! `state` is one point in history, `repository` holds the current one and the log, and `net_changes` cancels out
//! changes before a commit. `published` is the state in which a published version decides.

mod net_changes;
mod published;
mod repository;
mod state;

pub use net_changes::net;
pub use published::state_under;
pub use repository::{History, Repository};
pub use state::{State, abbreviations_between, best_label, label_features};

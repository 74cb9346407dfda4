//! States of the knowledge base, and the commits that lead from one to the next.

mod net_changes;
mod repository;
mod state;

pub use net_changes::net;
pub use repository::{History, Repository};
pub use state::{State, abbreviations_between};

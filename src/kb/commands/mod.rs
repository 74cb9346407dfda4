//! One function for each statement, in folders by subject. `dispatch.rs` calls them.
//!
//! A command that only reads takes `&Snapshot`. One that changes anything takes `&mut Transaction`.

pub mod agendas;
pub mod decisions;
pub mod discovery;
pub mod files;

pub mod erasure;
pub mod history;
pub mod ontology;
pub mod publishing;
pub mod queries;
pub mod renaming;
pub mod sheets;
pub mod teaching;
pub mod testing;

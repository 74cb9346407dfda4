//! Ordering items by opinions. `agenda` has the one-off statements, `named` the agendas that are kept, and `planning`
//! what both share.

pub mod agenda;
pub mod named;
pub mod planning;

//! Declaring, retracting and listing concepts, features, clauses, tasks, parameters and scenarios.

pub mod axioms;
pub mod declare;
pub mod lists;
pub mod parameters;
pub mod removal;
pub mod retract;
pub mod scenario;

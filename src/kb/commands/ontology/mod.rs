//! Declaring, retracting and listing concepts, features, clauses, tasks and scenarios.

pub mod axioms;
pub mod declare;
pub mod lists;
pub mod retract;
pub mod scenario;

//! Compiled rules as data: `compile` makes them and `execute` runs them.

pub mod aggregate;
pub mod derived;
pub mod estimate;
pub mod operations;
pub mod program;

//! Compiled rules as data: `compile` makes them and `execute` runs them.
//!
//! A `program` is a set of plans, and a plan is a list of `operations`. `derived` and `aggregate` hold the results that
//! operations cache, and `estimate` the bounds on an aggregate whose result is unknown.

pub mod aggregate;
pub mod derived;
pub mod estimate;
pub mod operations;
pub mod program;

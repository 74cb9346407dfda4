//! Runs plans in crepe.
//!
//! `evaluator` is the entry point, and `calls` answers calls of derived predicates. `programs` starts a run of
//! `fixpoint`, the crepe program. In a run, `cursor` drives the loops, `frame` the tests and `aggregation` the
//! aggregates, while `tuple` and `local_relation` hold derived rows. `meter` enforces the budget, and `error_context`
//! says where a calculation failed.

mod aggregation;
mod calls;
mod cursor;
mod error_context;
pub mod evaluator;
#[expect(clippy::mutable_key_type, reason = "crepe's input is hashed by its address, not its contents")]
mod fixpoint;
mod frame;
mod local_relation;
pub mod meter;
mod programs;
mod tuple;

//! Runs plans in crepe.
//!
//! `evaluator` is the entry point. `calls` answers calls of derived predicates, and `whole_tables` derives all their
//! rows, with `best_values` for a recursion through `min`, and in `shares` on several cores. `maintenance` brings a table
//! up to date, sparing the `survivors` of a removal.
//!
//! `programs` starts a run of `fixpoint`, the crepe program. In a run, `cursor` drives the
//! loops over each atom's `matches`, with a `lookahead` in long ones, `frame` the tests and `aggregation` the aggregates. `row_set` holds the derived
//! rows, and `local_relation` indexes them. `heights` notes their rounds, for proofs. `meter` enforces the budget, and
//! `error_context` says where a calculation failed.

mod aggregation;
mod best_values;
mod calls;
mod cursor;
mod error_context;
pub mod evaluator;
#[expect(clippy::unused_unit, reason = "crepe writes one for a program that has no output relation")]
#[expect(clippy::mutable_key_type, reason = "crepe's input is hashed by its address, not its contents")]
mod fixpoint;
mod frame;
pub mod heights;
mod local_relation;
mod lookahead;
mod maintenance;
mod matches;
pub mod meter;
mod programs;
mod row_set;
mod shares;
mod survivors;
mod whole_tables;

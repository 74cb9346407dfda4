//! Runs plans in crepe. `evaluator` is the way in.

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

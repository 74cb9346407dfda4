//! Facts in memory, and the evaluation of conditions over them. It knows nothing of tasks or learning.
//!
//! A question passes through these steps:
//!
//! 1. `schema` and `definition` turn the ontology into rules and unions of stored relations;
//! 2. `derived` and `demand` decide how much of a derived predicate is needed;
//! 3. `order`, `planner` and `program` compile rules into plans over registers;
//! 4. `fixpoint` runs the plans in crepe, with `cursor` for its loops and `frame` for its tests.

mod aggregation;
mod cache;
mod cursor;
mod database;
mod definition;
mod demand;
mod derived;
mod estimate;
mod evaluator;
mod failure;
mod fault;
#[expect(clippy::mutable_key_type, reason = "crepe's input is hashed by its address, not its contents")]
mod fixpoint;
mod frame;
mod functions;
mod gaps;
mod goal;
mod instances;
mod kinds;
mod local;
mod meter;
mod needs;
mod order;
mod plan;
mod planner;
mod program;
mod proof;
mod rows;
mod safety;
mod schema;
mod stored;
mod table;
#[cfg(test)]
mod tests;
mod tuple;
mod vars;
mod view;
mod widening;

pub use database::Database;
pub use evaluator::{Evaluator, Reading};
pub use failure::{Attempt, Failure, Found};
pub use kinds::{KindChecker, KindClash, Part};
pub use proof::{Inference, Premise, Proof, Reason};
pub use rows::Rows;
pub use safety::check_safety;

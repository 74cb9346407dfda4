//! Finds the gaps, overlaps and dead rules of an outcome, from its rules alone.
//!
//! `formula` turns each row of the plan into tests on the object's own columns. The constants in those tests cut each
//! column into ranges within which no test changes, and `inputs` picks a value for each range. `search` is a
//! satisfiability solver over those values, and `findings` asks it the three questions.

mod findings;
mod formula;
mod inputs;
mod search;

pub use findings::{Finding, Review};
pub use inputs::Example;

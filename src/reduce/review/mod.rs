//! Finds the gaps, overlaps and dead rules of an outcome, from its rules alone.
//!
//! `formula` turns each row of the plan into tests on the object's own columns. The constants in those tests cut each
//! column into ranges within which no test changes, and `inputs` picks a value for each range. `search` is a
//! satisfiability solver over those values, and `findings` asks it the three questions.
//!
//! Decision tables are written from the same formulas, which may then test `calculations` too.

mod calculations;
mod findings;
mod formula;
mod inputs;
mod search;

pub use calculations::{Calculations, Operand};
pub use findings::{Finding, Review};
pub use formula::{Formula, FormulaMaker};
pub use inputs::Example;

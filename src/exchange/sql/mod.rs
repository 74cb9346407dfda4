//! An outcome's rules as one SQL query that decides as `decide` does.
//!
//! A condition becomes one SQL condition: TRUE where it certainly holds, FALSE where it cannot, and
//! NULL where it hangs on a blank. SQL's `AND`, `OR` and `NOT` then do what the engine's readings do.
//!
//! `table` finds the columns, `translation` turns bodies into `condition`s, with `operands` and
//! `numbers` for what they calculate, and `query` lays out the steps of `verdicts` and `rules`.

mod condition;
mod dialect;
mod numbers;
mod operands;
mod query;
mod rules;
mod select;
mod table;
mod translation;
mod verdicts;

pub use dialect::Dialect;
pub use query::{Compilation, Compiled, compile};

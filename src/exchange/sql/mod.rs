//! Compiles an outcome's rules to one SQL query that decides as `decide` does.
//!
//! A condition becomes one SQL condition: TRUE where it certainly holds, FALSE where it cannot, and NULL where it
//! depends on a blank. SQL's three-valued `AND`, `OR` and `NOT` then match the engine's readings.
//!
//! `table` finds the columns, and `cells` reads them. `translation` turns bodies into a `condition`, with `operands`,
//! `numbers` and `patterns` for what they calculate. `query` puts the steps of `verdicts` and `rules` together in a
//! `select`. `dialect` has all that differs between databases.

mod cells;
mod condition;
mod dialect;
mod numbers;
mod operands;
mod patterns;
mod query;
mod rules;
mod select;
mod table;
mod translation;
mod verdicts;

pub use dialect::Dialect;
pub use query::{Compilation, Compiled, compile};
pub use table::Readings;

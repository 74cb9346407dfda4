//! A table as its owner works on it.
//!
//! `sheet` gives its rows with their decisions, in the `columns` of its files. `rule_table` gives the rules that decide
//! them, and `differences` says what a new file would change.

mod columns;
pub mod differences;
mod reasons;
pub mod rule_table;
pub mod sheet;

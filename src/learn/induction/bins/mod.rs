//! The evidence as binned columns, with made-up rows that are like the real ones.

pub mod column;
pub mod problem;
pub mod single_values;
pub mod synthetic;
pub mod table;

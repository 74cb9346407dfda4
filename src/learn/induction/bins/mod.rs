//! The evidence as a table of binned columns, padded with synthetic ("made-up") rows that resemble the real ones.
//!
//! `problem` holds what all folds share, including each feature's `single_values`. `column` bins one feature,
//! `synthetic` makes the extra rows, and `table` puts them together.

pub mod column;
pub mod problem;
pub mod single_values;
pub mod synthetic;
pub mod table;

//! The input of induction, and the vocabulary that its steps share.
//!
//! - `facts` is the input. `screening` removes leaks of the outcome and, with `identifiers`, names and serial numbers.
//! - `probe` is a test on an object, `cost` its description length, and `cuts` rounds its threshold.
//! - `rows` represents sets of objects as bitsets.

pub mod cost;
pub mod cuts;
pub mod facts;
pub mod identifiers;
pub mod probe;
pub mod rows;
pub mod screening;

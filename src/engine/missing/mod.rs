//! Which missing values keep a condition from being decided.

pub mod needs;
pub mod value;

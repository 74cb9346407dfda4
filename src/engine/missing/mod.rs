//! Missing values. `needs` finds those that keep a condition from being decided, and `value` tests whether a particular
//! one is missing.

pub mod needs;
pub mod value;

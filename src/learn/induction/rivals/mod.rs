//! Many searches for a list of rules, each scored by its description length.

pub mod contest;
pub mod list;
pub mod polish;
pub mod search;
pub mod view;

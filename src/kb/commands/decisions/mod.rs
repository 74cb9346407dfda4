//! Outcomes: `learn`, `decide`, `ask`, `edit`, `evaluate` and `compile`.

pub mod ask;
pub mod bulk;
pub mod compile;
pub mod decide;
pub mod edit;
pub mod evaluate;
pub mod learn;
pub mod review;

//! Outcomes: `learn`, `decide`, `ask`, `edit` and `compile`.

pub mod ask;
pub mod compile;
pub mod decide;
pub mod edit;
pub mod learn;
pub mod review;

//! Outcomes: `learn`, `decide`, `ask`, `edit`, `evaluate`, `review` and `compile`; and decision `tables`, in and out.

pub mod ask;
pub mod bulk;
pub mod compile;
pub mod decide;
pub mod edit;
pub mod evaluate;
pub mod learn;
pub mod review;
pub mod tables;

//! Teaching rules by example, solving tasks with them, and judging the steps.

pub mod bounds;
pub mod cases;
pub mod decision_verdicts;
pub mod reasons;
pub mod rules;
pub mod solve;
pub mod teach;
pub mod verdicts;

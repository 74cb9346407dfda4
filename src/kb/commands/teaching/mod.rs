//! Teaching rules by example, solving tasks with them, and judging the steps.
//!
//! `teach` and `verdicts` change the rules, with `decision_verdicts` for verdicts on an outcome. `solve` applies the
//! rules. `rules`, `bounds`, `cases` and `reasons` show them.

pub mod bounds;
pub mod cases;
pub mod decision_verdicts;
pub mod reasons;
pub mod rules;
pub mod solve;
pub mod teach;
pub mod verdicts;

//! The statements about outcomes: `learn`, `decide`, `ask`, `edit`, and `why` and `show` for a decision.

mod asking;
mod deciding;
mod editing;
mod explaining;
mod learning;
mod listing;
mod verdicts;
mod wording;

pub(super) use listing::ROW_COLUMNS;

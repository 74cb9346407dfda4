//! `learn`, `decide`, `ask`, and `why` for a decision.

mod asking;
mod columns;
mod deciding;
mod explaining;
mod learning;
mod verdicts;
mod wording;

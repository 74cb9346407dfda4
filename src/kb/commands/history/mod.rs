//! `history`, `at`, `try`, `changes`, `undo` and `redo`.
//!
//! `log` lists commits. `past` runs statements in other states, which `replay` rebuilds and `comparison` compares.
//! `undo` takes a commit back, and asks `commit_uses` whether later ones depend on it. `causes` says why a decision
//! changed, and `conflicts` refuses a change that was based on an outdated state.

pub mod amounts;
pub mod causes;
mod commit_uses;
pub mod comparison;
pub mod conflicts;
pub mod log;
pub mod past;
pub mod replay;
pub mod undo;

//! `history`, `at`, `try`, `changes` and `undo`.
//!
//! `log` lists commits. `past` runs statements in other states, which `replay` rebuilds and `comparison` compares.
//! `undo` takes a commit back, and asks `commit_uses` whether later ones depend on it.

pub mod amounts;
mod commit_uses;
pub mod comparison;
pub mod log;
pub mod past;
pub mod replay;
pub mod undo;

//! `history`, `at`, `try`, `changes` and `undo`.

pub mod commit_uses;
pub mod comparison;
pub mod log;
pub mod past;
pub mod replay;
pub mod undo;

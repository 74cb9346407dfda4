//! Fits the one list that decides to the teachers' chances, and finds where it is sure.

pub mod distillation;
pub mod grading;
pub mod growing;
pub mod sureness;

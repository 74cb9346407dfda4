//! Fits the student, the one list that is kept, to the teachers' probabilities.
//!
//! `distillation` searches for the list, `grading` scores it and `growing` makes its rules. `sureness` finds where each
//! rule is sure.

pub mod distillation;
pub mod grading;
pub mod growing;
pub mod sureness;

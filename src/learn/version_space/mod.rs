//! Plausible version spaces: a rule's lower and upper bounds, learned from its cases.
//!
//! - `draft` holds the changes, and has `bounds` derive each rule's bounds again when its cases change.
//! - `case_evaluator` tests a case against the bounds, and `growth` measures how far they would have to widen.
//! - `generalisation` turns an explanation into relations, `refinement` adds them to a rule, and `removal` removes a
//!   rule.
//! - `shape` compares conditions up to renaming, and `words` matches the expert's words with names.

mod bounds;
mod case_evaluator;
mod draft;
mod generalisation;
mod growth;
mod refinement;
mod removal;
mod shape;
mod words;

pub use bounds::{Space, rederive};
pub use case_evaluator::{CaseEvaluator, Exception, Sign, exceptions};
pub use draft::{CaseKey, Draft};
pub use generalisation::{Generaliser, VarNames, constants, solve_explanation};
pub use growth::growth;
pub use refinement::{Explains, Refinement, Trial, exception_keys, keep_explanations, look_again, try_refinement};
pub use removal::remove_rule;
pub use shape::{VariableMap, same_shape};
pub use words::{Words, snake_case};

//! Plausible version spaces: a rule's bounds from its cases, and the draft in which both change.

mod bounds;
mod case_evaluator;
mod draft;
mod generalisation;
mod growth;
mod refinement;
mod removal;
mod shape;
mod words;

pub use bounds::Space;
pub use case_evaluator::{CaseEvaluator, Exception, Sign, exceptions};
pub use draft::{CaseKey, Draft};
pub use generalisation::{Generaliser, VarNames, constants, solve_explanation};
pub use growth::growth;
pub use refinement::{Explains, Refinement, Trial, exception_keys, keep_explanations, look_again, try_refinement};
pub use removal::remove_rule;
pub use shape::{Renaming, same_shape};
pub use words::Words;

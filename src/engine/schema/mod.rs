//! What the declarations mean to the engine.
//!
//! `dependencies` builds the graph of predicates and checks stratification. `definition` gives each predicate's stored
//! relations and rules. For the possible reading, `gaps` says when a value is missing, and `widening` makes recursion
//! with arithmetic terminate.

pub mod definition;
pub mod dependencies;
pub mod gaps;
mod widening;

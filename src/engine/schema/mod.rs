//! What the declarations mean: the rules and stored relations of each predicate, and how predicates depend on each
//! other.

pub mod definition;
pub mod dependencies;
pub mod gaps;
mod widening;

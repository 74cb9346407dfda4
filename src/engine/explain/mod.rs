//! Why a fact holds, and why a condition does not.

mod instances;
pub mod proof;
pub mod why_not;

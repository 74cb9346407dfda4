//! What can differ between two states, worked out from the changed facts and the shape of the rules, without running any.
//!
//! `difference` finds the objects that a change reaches. `links` leads from a changed object back to a body's subject.

pub mod difference;
mod links;

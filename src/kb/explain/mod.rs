//! Describes rules, proofs and decisions in messages.
//!
//! `facts`, `steps` and `decisions` answer `why` and `why not`. `insides` opens aggregates, alternatives and parameters
//! for them. `conditions`, `decision_tests` and `rule_lists` word the rules for all commands, `labels` gives RDF's
//! words for names, and `slips` points out likely typos.

pub mod conditions;
pub mod decision_tests;
pub mod decisions;
pub mod facts;
mod insides;
pub mod labels;
pub mod rule_lists;
pub mod slips;
pub mod steps;

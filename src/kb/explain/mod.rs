//! Describes rules, proofs and decisions in messages: `why`, `why not`, and the descriptions that commands share.

pub mod conditions;
pub mod decision_tests;
pub mod decisions;
pub mod facts;
pub mod rule_lists;
pub mod slips;
pub mod steps;

//! Puts rules, proofs and decisions into words: `why`, `why not`, and the wording that commands share.

pub mod conditions;
pub mod decision_tests;
pub mod decisions;
pub mod facts;
pub mod rule_lists;
pub mod slips;
pub mod steps;

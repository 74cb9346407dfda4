//! Turns rules into plans.
//!
//! `catalog` finds each predicate's rows and rules, and `magic_sets` rewrites the rules into a `rule_set`. `planner`
//! compiles each body to operations on registers, in the order that `join_order` picks from `statistics`.
//! `possible_tuples` prepares aggregates for missing values. `kind_check` finds comparisons that can never pass.
//! `equal_times` rewrites `=` where it may meet an instant.

pub mod catalog;
pub mod equal_times;
pub mod join_order;
pub mod kind_check;
pub mod magic_sets;
pub mod planner;
mod possible_tuples;
pub mod rule_set;
pub mod statistics;

//! Turns rules into plans.
//!
//! `catalog` finds each predicate's rows and rules. They become a `rule_set`: through `component` to derive all rows,
//! `magic_sets` to derive those that a call asks for, or `delta_rules` to follow a change. `planner` compiles each body
//! to operations on registers, in the order that `join_order` picks from `statistics`, and adds `shortcuts`.
//! `possible_tuples` prepares aggregates for missing values. `kind_check` finds comparisons that can never pass.
//! `equal_times` rewrites `=` where it may meet an instant.

pub mod catalog;
pub mod component;
pub mod delta_rules;
pub mod equal_times;
pub mod join_order;
pub mod kind_check;
pub mod magic_sets;
pub mod planner;
mod possible_tuples;
pub mod rule_set;
mod shortcuts;
pub mod statistics;

//! Turns rules into plans: magic sets first, then the order of joins, then operations on registers.

pub mod catalog;
pub mod join_order;
pub mod kind_check;
pub mod magic_sets;
pub mod planner;
mod possible_tuples;
pub mod rule_set;
pub mod statistics;

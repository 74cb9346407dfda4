//! The description length of a rule in nats, which is minus the logarithm of its prior probability.
//!
//! Choosing one of `n` features, values or thresholds costs `ln n`. The constants here are added to that, so that the
//! simpler of two rules wins when the examples do not tell them apart.

use crate::learn::induction::Hop;

pub const RULE: f32 = 1.0;
/// Testing that a path leads to any value at all.
pub const ANYTHING: f32 = 0.7;
/// Testing that a path leads to no such value. A single-valued column's "not this value" is free.
pub const NEGATION: f32 = 6.0;
/// Testing that a path does, or does not, come back to the object that it started from.
pub const START: f32 = 3.0;
pub const COUNT: f32 = 8.0;
/// Naming a particular object.
pub const ONE_OBJECT: f32 = 4.0;
pub const SET: f32 = 1.0;
/// Testing a number for equality, as if it were a category.
pub const CODE: f32 = 1.0;
pub const PAIR: f32 = 3.0;
/// Just enough to prefer the rounder of two thresholds.
pub const DIGIT: f32 = 0.05;

/// The cost of a hop that comes after `before` others in its path.
pub fn of_hop(hop: Hop, before: usize) -> f32 {
    let backwards = if matches!(hop, Hop::Back(_)) { 1.0 } else { 0.0 };
    backwards
        + match before {
            0 => 0.0,
            _ if hop.narrows() => 6.0,
            _ => 1.5,
        }
}

/// The cost of choosing a threshold among `values` values. Neighbouring thresholds are nearly equivalent, so at most 16
/// count as distinct.
pub fn of_threshold(values: usize) -> f32 {
    (2.0 * (values as f32 - 1.0).clamp(1.0, 16.0)).ln()
}

//! What it takes to state a rule, in nats: the prior belief in it.
//!
//! Choosing one of `n` features, values or thresholds costs `ln n`. The constants here come on top,
//! and make the plainer of two rules win when the examples do not tell them apart.

use crate::learn::induction::Hop;

pub const RULE: f32 = 1.0;
/// That a path leads anywhere at all.
pub const ANYTHING: f32 = 0.7;
/// That nothing is there. A column's "not this value" is free.
pub const NEGATION: f32 = 6.0;
/// That a path does, or does not, come back to where it started.
pub const START: f32 = 3.0;
pub const COUNT: f32 = 8.0;
/// Naming a particular object.
pub const ONE_OBJECT: f32 = 4.0;
pub const SET: f32 = 1.0;
/// Treating a number as a code.
pub const CODE: f32 = 1.0;
pub const PAIR: f32 = 3.0;
/// Just enough to prefer the rounder of two thresholds.
pub const DIGIT: f32 = 0.05;

/// For a hop that has `before` hops before it.
pub fn of_hop(hop: Hop, before: usize) -> f32 {
    let backwards = if matches!(hop, Hop::Back(_)) { 1.0 } else { 0.0 };
    backwards
        + match before {
            0 => 0.0,
            _ if hop.narrows() => 6.0,
            _ => 1.5,
        }
}

/// Neighbouring thresholds say nearly the same, so only so many count as different.
pub fn of_threshold(values: usize) -> f32 {
    (2.0 * (values as f32 - 1.0).clamp(1.0, 16.0)).ln()
}

//! Estimates a list's accuracy on objects that it was not learned from. An unknown decision does not count as right.

use crate::model::{Outlook, Value};

/// The answers confirm a list if it is expected to get this share of the waiting decisions right.
const CONFIRMED: f32 = 0.99;

#[derive(Default)]
pub(super) struct AccuracyEstimate {
    /// The decisions made by rules that were not learned, and the unknown ones. Their accuracy is counted directly.
    fixed: usize,
    fixed_right: usize,
    /// The decisions made by learned rules. Their accuracy is estimated from those that cross-validation held out.
    learned: usize,
    held_out: usize,
    held_out_right: usize,
    /// The unknown decisions that need only values of adopted features.
    pub waiting: usize,
}

impl AccuracyEstimate {
    pub fn add_fixed(&mut self, is_right: bool) {
        self.fixed += 1;
        self.fixed_right += usize::from(is_right);
    }

    pub fn add_learned(&mut self, held_out: Option<&Option<Value>>, label: Value) {
        self.learned += 1;
        self.held_out += usize::from(held_out.is_some());
        self.held_out_right += usize::from(held_out == Some(&Some(label)));
    }

    /// In thousandths.
    pub fn accuracy(&self) -> Option<u16> {
        self.accuracy_with(0.0)
    }

    /// `chance` is how likely a waiting decision is to be right once it has its values.
    pub fn outlook(&self, chance: f32) -> Option<Outlook> {
        let accuracy = self.accuracy_with(chance).filter(|_| self.waiting > 0)?;
        Some(Outlook { accuracy, is_confirmed: chance >= CONFIRMED })
    }

    fn accuracy_with(&self, chance: f32) -> Option<u16> {
        let rate = self.held_out_right as f64 / self.held_out.max(1) as f64;
        let right = self.fixed_right as f64 + rate * self.learned as f64 + f64::from(chance) * self.waiting as f64;
        (self.learned == 0 || self.held_out > 0)
            .then(|| (1000.0 * right / (self.fixed + self.learned) as f64).round() as u16)
    }
}

//! One core's part of a job.

use std::ops::Range;

use crate::model::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub nth: usize,
    pub count: usize,
}

impl Share {
    /// Every value is in one share. Those that are packed into one word stay together.
    #[inline]
    pub fn has(self, value: Value) -> bool {
        (value.bits() / u64::BITS) % self.count as u32 == self.nth as u32
    }

    /// Its part of this many rows.
    pub fn of_rows(self, rows: usize) -> Range<usize> {
        rows * self.nth / self.count..rows * (self.nth + 1) / self.count
    }
}

//! Walks out from the examples, and turns each short path into tests, as bitsets.

pub mod pairs;
pub mod paths;
pub mod pool;
pub mod tester;
pub mod thresholds;

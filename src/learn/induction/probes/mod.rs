//! Propositionalisation: turns each short path from the examples into tests, each with a bitset of the rows that pass.
//!
//! `paths` finds the paths. `tester`, `thresholds` and `pairs` make the tests, and `pool` collects them. `clusters`
//! drops those that would only memorise linked objects.

mod clusters;
pub mod pairs;
pub mod paths;
pub mod pool;
pub mod tester;
pub mod thresholds;

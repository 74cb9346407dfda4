//! Induction: ordered rule lists from past decisions, with no expert at hand.
//!
//! 1. `screening` drops identifiers, and columns that give the outcome away;
//! 2. `paths` walks out from the examples, and `pool` turns each path into tests, as bitsets;
//! 3. `search` and `polish` find one list, which `list` scores by description length;
//! 4. `rivals` runs many such searches and weighs them, and `validation` sets the bar for `sure`.

mod cost;
mod cuts;
mod evidence;
mod found;
mod list;
mod pairs;
mod paths;
mod polish;
mod pool;
mod probe;
mod rivals;
mod rows;
mod screening;
mod search;
mod tester;
#[cfg(test)]
mod tests;
mod thresholds;
mod validation;
mod view;

pub use evidence::{Concept, Evidence, Feature};
pub use found::{Cap, Found, induce};
pub use probe::{End, Hop, Probe};
pub use screening::Flaw;
pub use validation::Accuracy;

//! Induction: one ordered rule list from past decisions, with no expert at hand.
//!
//! 1. `screening` drops `identifiers`, and columns that give the outcome away;
//! 2. `paths` walks out from the examples, and `pool` turns each path into tests, as bitsets;
//! 3. `rivals` runs many searches (`search`, `polish`) for lists, which `list` scores by description length;
//! 4. `table` bins the evidence into columns, and `synthetic` makes up more rows like the real ones;
//! 5. the `teachers` (the rivals' vote, `trees` and `linear`) give each row its chances;
//! 6. `validation` repeats steps 3 to 5 in each `fold` to weigh the teachers, and `diagnosis` tells what they found;
//! 7. `distillation` fits one list, the `student`, to their chances, and `sureness` marks where it is sure.
//!
//! `asking` uses the same teachers to rank the labels worth asking for.

mod asking;
mod calibration;
mod column;
mod cost;
mod cuts;
mod diagnosis;
mod distillation;
mod evidence;
mod fold;
mod found;
mod growing;
mod identifiers;
mod linear;
mod list;
mod pairs;
mod paths;
mod polish;
mod pool;
mod probe;
mod problem;
mod readings;
mod rivals;
mod rows;
mod screening;
mod search;
mod student;
mod sureness;
mod synthetic;
mod table;
mod teachers;
mod tester;
#[cfg(test)]
mod tests;
mod thresholds;
mod trees;
mod validation;
mod view;

pub use asking::{Doubt, most_telling};
pub use evidence::{Concept, Evidence, Feature};
pub use found::{Cap, Found, FoundRule, induce};
pub use probe::{End, Hop, Probe};
pub use screening::Flaw;

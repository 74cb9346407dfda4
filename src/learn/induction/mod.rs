//! Induction: one ordered rule list from past decisions, with no expert at hand.
//!
//! The rooms are the steps, and each imports only from those before it:
//!
//! 1. `evidence` leaves out identifiers, and columns that give the outcome away;
//! 2. `probes` turns every short path from the examples into tests;
//! 3. `rivals` searches for many lists of those tests;
//! 4. `bins` lays the evidence out as columns, and makes up more rows like the real ones;
//! 5. `teachers` gives each row its chances, by the rivals' vote, by trees and by linear models;
//! 6. `student` fits one list to those chances.
//!
//! `found` runs them once for each `fold` of the cross-validation. `asking` uses the teachers to rank labels to ask for.

mod asking;
mod bins;
mod evidence;
mod fold;
mod found;
mod probes;
mod rivals;
mod student;
mod teachers;
#[cfg(test)]
mod tests;

pub use asking::{Doubt, most_telling};
pub use evidence::facts::{Concept, Evidence, Feature};
pub use evidence::probe::{End, Hop, Probe};
pub use evidence::screening::Flaw;
pub use found::{Cap, Found, FoundRule, induce};

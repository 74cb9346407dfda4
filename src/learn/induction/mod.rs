//! Induction: learns one ordered rule list from past decisions, with no expert at hand.
//!
//! It works by model distillation. An ensemble of accurate but unreadable models (the *teachers*) estimates each
//! outcome's probability, and one short list (the *student*) is fitted to those. A *rival* is one of many rule lists
//! whose weighted vote is one of the teachers; the *leading list* is the rival that is best for reading.
//!
//! The rooms are the steps, and each imports only from those before it:
//!
//! 1. `evidence` leaves out identifiers, and columns that leak the outcome;
//! 2. `probes` turns every short path from the examples into tests;
//! 3. `rivals` searches for many lists of those tests;
//! 4. `bins` lays the evidence out as columns, and adds synthetic rows like the real ones;
//! 5. `teachers` gives each row its probabilities, by the rivals' vote, by trees and by linear models;
//! 6. `student` fits one list to those probabilities.
//!
//! `found` runs them once for each `fold` of the cross-validation. `elicited` makes use of a feature that the expert has given
//! for only some examples. `asking` uses the teachers to rank labels to ask for.

mod asking;
mod bins;
mod elicited;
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
pub use elicited::{Questions, concerns, induce, telling_objects};
pub use evidence::cuts::roundest;
pub use evidence::facts::{Concept, Evidence, Feature};
pub use evidence::probe::{End, Hop, Probe};
pub use evidence::rows::shuffle_key;
pub use evidence::screening::Flaw;
pub use found::{Cap, Found, FoundRule};

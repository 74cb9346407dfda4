//! `tests`: runs what `expect` has stored.
//!
//! `trial` runs one test, `reach` finds the rules that no test or case reaches, and `report` puts the result together.

mod reach;
pub mod report;
mod trial;

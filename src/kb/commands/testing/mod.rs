//! `tests`: runs what `expect` has stored.
//!
//! `trial` runs one test, `reach` finds the rules that no test or case reaches, and `report` puts the result together.
//! `expectations` lists the tests, and forgets one.

pub mod expectations;
mod reach;
pub mod report;
mod trial;

//! `publish` and `versions`.
//!
//! `contents` gathers what an outcome depends on, and `inputs` tells the facts that are part of its rules from those
//! about cases. `readings` adds how cells are read, and `privacy` checks a file for what tells of a person.
//! `files::receive` reads a version that another store has published.

mod contents;
mod inputs;
mod privacy;
pub mod publish;
mod readings;

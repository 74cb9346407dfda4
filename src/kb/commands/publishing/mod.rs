//! `publish` and `versions`.
//!
//! `contents` gathers what an outcome depends on, and `inputs` tells the facts that are part of its rules from those
//! about cases. `files::receive` reads a version that another store has published.

mod contents;
mod inputs;
pub mod publish;

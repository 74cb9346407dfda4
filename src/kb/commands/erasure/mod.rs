//! `erase`: removes objects from the present and from every commit.
//!
//! `aliases` finds the names that they had earlier, `redaction` takes them out of one change, and `rewriting` does that
//! to the whole history.

mod aliases;
pub mod erase;
mod redaction;
mod rewriting;

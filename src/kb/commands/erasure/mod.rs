//! `erase`: removes objects from the present and from every commit.
//!
//! `aliases` finds the names that they had earlier, and `belongings` what only they had. `redaction` takes those out of
//! one change, and `rewriting` does that to the whole history. `leftovers` points out what remains.

mod aliases;
mod belongings;
pub mod erase;
mod leftovers;
mod redaction;
mod rewriting;

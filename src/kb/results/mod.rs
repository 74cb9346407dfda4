//! What statements answer, and the helpers that all commands use to build a reply.

mod phrases;
mod reply;

pub use phrases::{counted, listed, sentence, verdict_word};
pub use reply::{Layout, Lines, Reply, table_or_note};

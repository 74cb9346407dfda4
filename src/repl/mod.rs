//! The ways of feeding statements to a session: a prompt with dialogues, a pipe, and files.
//!
//! - `console` runs statements in a `conversation` (a local or remote session) and prints the replies, with `progress`.
//! - `prompt` and `pipe` read the statements. `editor` edits lines, and `typed` parses them without the session.
//! - `teach`, `adopt` and `interview` are the dialogues. They share `dialogue`, and `range` checks answers.

mod adopt;
mod console;
mod conversation;
mod dialogue;
mod editor;
mod interview;
mod pipe;
mod progress;
mod prompt;
mod range;
mod teach;
mod typed;

pub use console::Console;
pub use conversation::Conversation;

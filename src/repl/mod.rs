//! The ways of feeding statements to a session: a prompt with dialogues, a pipe, and files.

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

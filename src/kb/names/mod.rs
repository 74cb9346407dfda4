//! What a written name stands for, and how a value is written back.

mod index;
mod renamer;
mod resolver;

pub use index::NameIndex;
pub use renamer::Renamer;
pub use resolver::NameResolver;

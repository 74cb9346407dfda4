//! What a written name stands for, and how a value is written back.
//!
//! `resolver` decides both, using the `index` of names in use and the `renamer` of the file being read.

mod index;
mod renamer;
mod resolver;

pub use index::NameIndex;
pub use renamer::Renamer;
pub use resolver::NameResolver;

//! `load`, `import`, `export`, `dump` and `backup`, each in the file of its name.
//!
//! - Reading a file again: `moves` finds it under its old path, `withdraw` takes back what it stated, `lessons` skips
//!   teaching that has run, and `lost_columns` keeps removed columns unknown.
//! - Fitting a table to what is known: `import_context`, `value_uses` and `respell`.
//! - `worksheets` reads answers back in, `previews` looks at a file without keeping it, and `dump_checks` validates a
//!   dump.

pub mod dump;
pub mod dump_checks;
pub mod export;
pub mod import;
pub mod import_context;
pub mod lessons;
pub mod load;
pub mod lost_columns;
pub mod moves;
pub mod previews;
mod receive;
pub mod respell;
pub mod value_uses;
pub mod withdraw;
pub mod worksheets;

//! `load`, `import`, `export`, `dump` and `backup`, each in the file of its name.
//!
//! - Reading a file again: `moves` finds it under its old path, `withdraw` takes back what it stated, `lessons` skips
//!   teaching that has run, and `lost_columns` keeps removed columns unknown.
//! - Fitting a table to what is known: `import_context`, `value_uses`, `respell` and `links`. `remembered` keeps its
//!   options, and `advice` completes its refusal.
//! - `readings` says how a single value would be read in its column.
//! - `worksheets` reads answers back in, `previews` looks at a file without keeping it, and `dump_checks` validates a
//!   dump.

mod advice;
pub mod dump;
pub mod dump_checks;
pub mod export;
pub mod import;
pub mod import_context;
pub mod lessons;
mod links;
pub mod load;
pub mod lost_columns;
pub mod moves;
pub mod previews;
pub mod readings;
mod receive;
pub mod remembered;
pub mod respell;
pub mod value_uses;
pub mod withdraw;
pub mod worksheets;

//! `rename` and `join names`.
//!
//! Both use `rewrite` to replace the names. `records` keeps the renamings by which files are read again, and
//! `numbering` renames `claim_17` along with `claim`.

pub mod join;
pub mod numbering;
pub mod records;
pub mod rename;
pub mod rewrite;

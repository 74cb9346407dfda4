//! `rename` and `join names`.

pub mod join;
pub mod numbering;
pub mod records;
pub mod rename;
pub mod rewrite;

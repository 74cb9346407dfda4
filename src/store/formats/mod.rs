//! The stored types. They are separate from `model`, so that renaming or reordering there changes no store or dump.
//!
//! `format_1` and `format_2` have each format's own types, `common` and `values` the shared ones, and `wire` the macros
//! that declare them. `codec` writes these types as the bytes of a store, and `trees` as the records of a dump.
//! `old_changes` is what reading format 1 yields.

// These values exist only during a conversion, so boxing the large variants would just slow it down.
#![allow(clippy::large_enum_variant)]

pub(super) mod codec;
mod common;
mod format_1;
mod format_2;
pub(super) mod old_changes;
mod trees;
mod values;
mod wire;

pub use trees::TreeForm;
pub(super) use trees::read_format_1_record;

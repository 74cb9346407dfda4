//! What is stored, as types of its own. No name or order in `model` is part of any bytes or of a dump's text.
//!
//! `codec` writes these types as the bytes of a store, and `trees` as the records of a dump.

// A stored value lives only while it is converted, so boxing the large variants would only slow that.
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

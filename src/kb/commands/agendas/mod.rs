//! Ordering items by opinions.

pub mod agenda;
pub mod named;
pub mod planning;

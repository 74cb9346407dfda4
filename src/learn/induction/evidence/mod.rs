//! What the search reads, and what it must leave out.

pub mod cost;
pub mod cuts;
pub mod facts;
pub mod identifiers;
pub mod probe;
pub mod rows;
pub mod screening;

//! The stated facts, in indexed segments that snapshots share.
//!
//! A `database` has a `relation` for each predicate and layer. A relation's segments are packed `rows` with an `index`.
//! A `view` gathers the segments that make up a predicate in one scenario, and `cache` keeps each `derived_table` between
//! statements. Its segments are `words` with a `word_index`. `same_objects` knows which names are one object.

pub mod cache;
pub mod database;
pub mod derived_table;
pub mod index;
pub mod relation;
pub mod rows;
pub mod same_objects;
pub mod view;
pub mod word_index;
pub mod words;

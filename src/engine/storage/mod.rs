//! The stated facts, in indexed segments that snapshots share.

pub mod cache;
pub mod database;
pub mod index;
pub mod relation;
pub mod rows;
pub mod view;

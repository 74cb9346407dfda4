//! Looking things up: `?-`, `show`, `objects`, `facts` and `tables`.

pub mod browse;
pub mod query;
pub mod show;

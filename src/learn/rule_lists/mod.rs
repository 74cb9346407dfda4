//! Learned rule lists: between the knowledge base and the search of [`super::induction`].

mod categories;
mod defining;
mod editing;
mod filing;
mod gathering;
mod labels;
mod learning;
mod phrasing;
mod questions;
mod splicing;
mod subject;

pub use defining::define_outcome;
pub use editing::{edit_listed_rule, keep_adoption, keep_refinements, unlist_rule};
pub use filing::file_cases;
pub use gathering::may_read;
pub use labels::{Tally, tallies};
pub use learning::{LearnOptions, Learned, learn_outcome};
pub use questions::{Question, Topic, questions};

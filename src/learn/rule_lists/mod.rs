//! Learned rule lists: connects the knowledge base to the search in [`super::induction`].
//!
//! - `learning` runs `learn`. Its input comes from `subject`, `labels` and `gathering`. `phrasing` turns the result
//!   into conditions, `splicing` puts edited rules back in, and `defining` stores the list with its `categories`.
//! - `filing` records past decisions as cases of the rules, for discovery.
//! - `editing` applies the expert's changes to a list.
//! - `questions` runs `ask`, and `evaluation` has the measures of `evaluate`.

mod categories;
mod defining;
mod editing;
mod evaluation;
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
pub use evaluation::{Trial, stand_ins, trials};
pub use filing::file_cases;
pub use gathering::may_read;
pub use labels::{Tally, labels_of, tallies};
pub use learning::{LearnOptions, Learned, learn_outcome};
pub use questions::{Question, Topic, questions};

//! Learned rule lists: connects the knowledge base to the search in [`super::induction`].
//!
//! - `learning` runs `learn`. Its input comes from `subject`, `labels` and `gathering`. `phrasing` turns the result
//!   into conditions, `splicing` puts edited rules back in, and `defining` stores the list with its `categories` and
//!   `accuracy`.
//! - `filing` records past decisions as cases of the rules, for discovery.
//! - `editing` applies the expert's changes to a list.
//! - `elicitation` learns with a feature that the expert adopted, and says what is left to ask about it.
//! - `questions` runs `ask`, and `evaluation` has the measures of `evaluate`.

mod accuracy;
mod categories;
mod defining;
mod editing;
mod elicitation;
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
pub use editing::{edit_listed_rule, keep_refinements, unlist_rule};
pub use elicitation::{Elicitation, Next, TellingObject, elicitations, features_in_reach, learn_with, replay};
pub use evaluation::{Trial, stand_ins, trials};
pub use filing::file_cases;
pub use gathering::may_read;
pub use labels::{Tally, labels_of, tallies};
pub use learning::{LearnOptions, Learned, learn_outcome};
pub use questions::{Question, Topic, questions};

//! `learn` and `ask`: between the knowledge base and the search of [`super::induction`].

mod gathering;
mod incumbent;
mod learning;
mod phrasing;
mod questions;
mod recording;

pub use gathering::may_read;
pub use learning::{Learned, learn_outcome};
pub use questions::{Question, Topic, questions};

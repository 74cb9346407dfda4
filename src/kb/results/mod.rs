//! What statements answer, as typed data. `render` has the words and the layouts.

mod fields;
mod output;
mod response;
mod rows;
mod tabular;
mod weight;

pub use fields::{judge_of, task, word};
pub use output::{Answers, Output, OwnTable, Worksheet};
pub use response::{Renderer, Response};
pub use rows::*;
pub use tabular::Tabular;
pub(crate) use weight::{check_weight, within_weight};

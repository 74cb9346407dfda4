//! What an expert does to rules: teaching an example, judging a step, giving a reason, editing and forgetting.

mod correction;
mod editing;
mod examples;
mod explanations;
mod verdicts;

pub use editing::{edit_rule, forget_rule};
pub use examples::{Example, Taught, teach};
pub use explanations::{Explanation, explanations};
pub use verdicts::{Judged, accept, enrol, forget_verdict, reject};

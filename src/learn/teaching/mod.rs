//! What an expert does to rules.
//!
//! - `examples` generalises a taught example to a rule, and `explanations` proposes reasons for one that has none.
//!   It follows the example's `paths`, and ranks them by its `likeness` to other objects.
//! - `verdicts` accepts and rejects steps, and `correction` refines a rule by the reason for a rejection.
//! - `editing` edits and forgets rules.

mod correction;
mod editing;
mod examples;
mod explanations;
mod likeness;
mod paths;
mod verdicts;

pub use editing::{edit_rule, forget_rule, reword_rule};
pub use examples::{Example, Taught, teach};
pub use explanations::{Explanation, explanations};
pub use verdicts::{Judged, accept, add_earlier_rejections, forget_verdict, reject};

//! Facts in memory, and the evaluation of conditions over them. It knows nothing of tasks or learning.
//!
//! Each room imports only from those above it:
//!
//! | Room | Job |
//! |---|---|
//! | `rules` | subgoals, readings, safety and the built-in functions |
//! | `schema` | turns the ontology into rules and unions of stored relations |
//! | `storage` | the stated facts and their indexes |
//! | `plan` | compiled rules, as data |
//! | `compile` | rewrites rules with magic sets, orders their joins and makes plans |
//! | `execute` | runs plans in crepe, for the [`Evaluator`] |
//! | `explain` | finds a proof, or the literal that fails |
//! | `missing` | finds the missing values that would decide a condition |
//! | `compare` | finds the objects whose answers may differ between two states |

mod compare;
mod compile;
mod execute;
mod explain;
mod missing;
mod plan;
mod rules;
mod schema;
mod storage;
#[cfg(test)]
mod tests;

pub use compare::difference::{Difference, Reach};
pub use compile::equal_times::with_equal_times;
pub use compile::kind_check::{ClashPart, KindChecker, KindClash};
pub use execute::evaluator::Evaluator;
pub use explain::proof::{Inference, Justification, Premise, Proof, prove};
pub use explain::why_not::{Attempt, FailedBody, Obstacle, first_failure, first_solution, nearby, why_not};
pub use missing::needs::{needs, needs_for, needs_if_cheap};
pub use missing::value::is_missing;

pub use rules::functions::apply as apply_function;
pub use rules::reading::Reading;
pub use rules::safety::{can_run, check_safety};
pub use storage::database::Database;
pub use storage::rows::Rows;
pub use storage::same_objects::SameObjects;

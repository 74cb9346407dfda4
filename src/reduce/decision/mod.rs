//! Decisions: the value of an outcome for an object.
//!
//! `plan` lowers an outcome's clauses and rules to one ordered list of rows. `evaluation` runs that
//! list, and `deciding` puts verdicts above it. Every way of asking for a decision goes through these.

mod alternatives;
mod column;
mod conjoin;
mod deciding;
mod evaluation;
mod grounds;
mod outcomes;
mod plan;
mod rule_tests;
mod truths;

pub use conjoin::conjoin;
pub use deciding::Standing;
pub use evaluation::{Basis, Decision};
pub(super) use plan::Plans;
pub use plan::{Plan, Row, RowSource};
pub use rule_tests::{CategoryRead, Form, RuleTest, split_tests};
pub use truths::{Truth, given};

//! Decisions: the value of an outcome for an object.
//!
//! `plan` lowers an outcome's clauses and rules to one ordered list of rows. `evaluation` runs that list, and
//! `deciding` lets verdicts and stated outcomes override it. Every request for a decision goes through these three.
//!
//! - `outcomes` says which features are outcomes, and which objects they apply to.
//! - `rule_tests` splits a condition into tests, and `conjoin` merges tests into a condition.
//! - `truths` evaluates tests for many objects at once, with a fast path in `column`.
//! - `given_row` evaluates simple tests on the values of a request, and `subject` hides which way an object has them.
//! - `grounds` collects the facts that a verdict rests on, and `alternatives` finds counterfactuals.
//! - `reliance` says what a decision reads of a table's row, so that rows which agree in that need only one.
//!   `calculation` works out the comparisons among a row's own values for it.

mod alternatives;
mod calculation;
mod column;
mod conjoin;
mod deciding;
mod evaluation;
mod given_row;
mod grounds;
mod outcomes;
mod plan;
mod reliance;
mod rule_tests;
mod subject;
mod truths;

pub use calculation::Calculation;
pub use conjoin::conjoin;
pub use deciding::VerdictEffect;
pub use evaluation::{Basis, Decision, TestResult};
pub use given_row::{GivenRow, RowPlan};
pub(super) use plan::Plans;
pub use plan::{Plan, PlanRow, RowSource};
pub use reliance::{Reliance, ValueUse};
pub use rule_tests::{CategoryRead, Form, RuleTest, TestPart, split_tests};
pub use subject::Subject;
pub use truths::{Truth, given};

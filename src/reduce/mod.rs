//! Task reduction: applies rules and verdicts to tasks. It does not know how bounds were learned.
//!
//! | Files | Job |
//! |---|---|
//! | `knowledge`, `reasoner` | a snapshot of all that is known, and the [`Reasoner`] that queries it |
//! | `lowering` | turns a rule's bounds into bodies for the engine |
//! | `proposals`, `tree` | the steps for one task, and the whole reduction down to solutions |
//! | `decision` | the value of an outcome for an object |
//! | `review` | an outcome's gaps, overlaps and dead rules |
//! | `control`, `step_facts`, `labels` | orders competing steps by the expert's opinions |
//! | `observing` | the bindings that a case records |
//! | `staleness` | whether a case's facts have changed |
//! | `reach` | the decisions, steps and cases that may differ between two states |

mod control;
mod decision;
mod knowledge;
mod labels;
mod lowering;
mod observing;
mod proposals;
mod reach;
mod reasoner;
mod review;
mod staleness;
mod step_facts;
mod tree;

pub use control::{ItemsToOrder, WeighedOpinions, check_hard_opinions, opinions_in, origins_of, ranked_vars};
pub use decision::{
    Basis, Calculation, CategoryRead, Decision, Form, GivenRow, Plan, PlanRow, Reliance, RowPlan, RowSource, RuleTest,
    Subject, TestPart, TestResult, Truth, ValueUse, VerdictEffect, conjoin, given, split_tests,
};
pub use knowledge::Knowledge;
pub use lowering::{Bound, condition_body, own_vars, rule_body, test_literal};
pub use proposals::Proposal;
pub use reach::TwoStates;
pub use reasoner::Reasoner;
pub use review::{Calculations, Example, Finding, Formula, FormulaMaker, Operand, Review};
pub use step_facts::StepPredicate;
pub use tree::{Node, Reduction, Status};

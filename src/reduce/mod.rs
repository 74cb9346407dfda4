//! Task reduction: applying rules and verdicts to tasks. It never knows how bounds were learned.

mod affected;
mod control;
mod decision;
mod knowledge;
mod labels;
mod lowering;
mod observing;
mod proposals;
mod reasoner;
mod staleness;
mod step_facts;
mod tree;

pub use control::{Slate, Weighing, check_hard_opinions, opinions_in, origins_of, ranked_vars};
pub use decision::{
    Basis, CategoryRead, Decision, Form, Plan, Row, RowSource, RuleTest, Standing, Truth, conjoin, given, split_tests,
};
pub use knowledge::Knowledge;
pub use lowering::{Bound, condition_body, own_vars, rule_body, test_literal};
pub use proposals::Proposal;
pub use reasoner::Reasoner;
pub use step_facts::StepPredicate;
pub use tree::{Node, Reduction, Status};

//! Task reduction: applying rules and verdicts to tasks. It never knows how bounds were learned.

mod knowledge;
mod lowering;
mod proposals;
mod reasoner;
mod sighting;
mod staleness;
mod tree;

pub use knowledge::Knowledge;
pub use lowering::{Bound, condition_body, own_vars, rule_body, test_literal};
pub use proposals::Proposal;
pub use reasoner::Reasoner;
pub use tree::{Node, Reduction, Status};

//! Task reduction: applying rules and verdicts to tasks. It never knows how bounds were learned.

mod control;
mod decide;
mod knowledge;
mod labels;
mod lowering;
mod proposals;
mod reasoner;
mod sighting;
mod staleness;
mod step_facts;
mod tree;

pub use control::{Slate, Weighing, check_hard_opinions, opinions_in, origins_of, ranked_vars};
pub use decide::{
    Authority, Ballot, Ballots, Certainty, Decider, Decision, Decisions, Ground, PAST_DECISIONS, Ruled, Ruling, conjoin,
};
pub use knowledge::Knowledge;
pub use lowering::{Bound, condition_body, own_vars, rule_body, test_literal};
pub use proposals::Proposal;
pub use reasoner::Reasoner;
pub use step_facts::StepPredicate;
pub use tree::{Node, Reduction, Status};

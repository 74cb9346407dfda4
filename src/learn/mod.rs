//! Learning: rules from examples, bounds from cases, and ontology extensions from exceptions.
//!
//! Everything here works on a [`Draft`], which collects changes. It never knows about storage.
//! Each room imports only from those above it:
//!
//! | Room | Job |
//! |---|---|
//! | `version_space` | a rule's bounds, and whether a case is an exception |
//! | `induction` | the search for a list of rules in past decisions |
//! | `rule_lists` | `learn` and `ask`, and changes to a learned list |
//! | `discovery` | `discover` and `adopt` |
//! | `teaching` | `teach`, `accept`, `reject`, `edit` and `forget` |

mod discovery;
pub mod induction;
mod rule_lists;
mod teaching;
mod version_space;

pub use discovery::{
    Adopted, AdoptionAnswer, Candidate, CandidateReason, Discovered, Elimination, Gain, RuleImpact, Side, Slips,
    Subject, Suspicion, Trail, ValuePattern, adopt, audit_trail, discover, lacking, slips, smallest_cover, suspicions,
};
pub use rule_lists::{
    Elicitation, LearnOptions, Learned, Next, Question, Tally, Topic, Trial, define_outcome, elicitations, labels_of,
    learn_outcome, questions, stand_ins, tallies, trials,
};
pub use teaching::{
    Example, Explanation, Judged, Taught, accept, add_earlier_rejections, edit_rule, explanations, forget_rule,
    forget_verdict, reject, reword_rule, teach,
};
pub use version_space::{CaseEvaluator, CaseKey, Draft, Exception, Sign, exceptions, rederive, remove_rule};

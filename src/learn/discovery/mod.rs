//! Exception-based learning: finds what the ontology lacks, and refines the rules once the expert supplies it.
//!
//! - The input: `contrast` sets a rule's examples against its exceptions, `links` adds the objects that theirs are linked
//!   to, and `survey` looks up features and objects.
//! - Discovery: `search` has `known_candidates`, `pairs` and `new_candidates` propose each `candidate` extension.
//!   `likelihood` scores it on the `value_patterns` of the cases, or else `clustering` on their objects.
//! - Selection: `ranking` orders the candidates, and `cover` picks the fewest that clear every exception.
//! - Refinement: `adoption` takes in the expert's answer. `repair` chooses how a rule uses it, and `relearning` derives a
//!   learned list again. `audit` says what became of each exception.
//! - `slips` and `suspicion` flag exceptions that look like mistakes in the data.

mod adoption;
mod audit;
mod candidate;
mod clustering;
mod contrast;
mod cover;
mod known_candidates;
mod likelihood;
mod links;
mod new_candidates;
mod pairs;
mod ranking;
mod relearning;
mod repair;
mod search;
mod slips;
mod survey;
mod suspicion;
mod value_patterns;

pub use adoption::{Adopted, AdoptionAnswer, adopt, lacking};
pub use audit::{Elimination, Gain, Trail, audit_trail};
pub use candidate::{Candidate, CandidateReason, RuleImpact, Subject};
pub use contrast::Side;
pub use cover::smallest_cover;
pub use search::{Discovered, discover};
pub use slips::{Slips, slips};
pub use survey::Survey;
pub use suspicion::{Suspicion, suspicions};
pub use value_patterns::ValuePattern;

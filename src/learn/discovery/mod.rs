//! Exception-based learning: finds what the ontology lacks, and refines the rules once the expert supplies it.
//!
//! - The input: `contrast` sets a rule's examples against its exceptions, and `survey` looks up features and objects.
//! - Discovery: `known_candidates`, `pairs` and `new_candidates` propose each `candidate` extension. `likelihood`
//!   scores it on the `value_patterns` of the cases.
//! - Selection: `ranking` orders the candidates, and `cover` picks the fewest that clear every exception.
//! - Refinement: `adoption` takes in the expert's answer, and `repair` chooses how each rule uses it.
//! - `suspicion` flags exceptions that look like mistakes in the data.

mod adoption;
mod candidate;
mod contrast;
mod cover;
mod known_candidates;
mod likelihood;
mod new_candidates;
mod pairs;
mod ranking;
mod repair;
mod slips;
mod survey;
mod suspicion;
mod value_patterns;

pub use adoption::{Adopted, AdoptionAnswer, adopt, lacking};
pub use candidate::{Candidate, CandidateReason, RuleImpact, Subject};
pub use contrast::Side;
pub use cover::smallest_cover;
pub use known_candidates::discover;
pub use slips::{Slips, slips};
pub use survey::Survey;
pub use suspicion::{Suspicion, suspicions};
pub use value_patterns::ValuePattern;

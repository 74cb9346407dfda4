//! Exception-based learning: finds what the ontology lacks, and refines the rules once the expert supplies it.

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
mod survey;
mod suspicion;
mod value_patterns;

pub use adoption::{Adopted, Answer, adopt, lacking};
pub use candidate::{Candidate, CandidateKind, Reason, RuleImpact, Subject};
pub use contrast::Side;
pub use cover::smallest_cover;
pub use known_candidates::discover;
pub use survey::Survey;
pub use suspicion::{Suspicion, suspicions};
pub use value_patterns::ValuePattern;

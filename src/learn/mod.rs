//! Learning: rules from examples, bounds from cases, and ontology extensions from exceptions.
//!
//! Everything here works on a [`Draft`], which collects changes. It never knows about storage.

mod adoption;
mod bounds;
mod candidate;
mod contrast;
mod correction;
mod discovery;
mod draft;
mod editing;
mod evidence;
mod explanations;
mod generalise;
pub mod induction;
mod joint;
mod judging;
mod past;
mod plan;
mod profile;
mod ranking;
mod refinement;
mod repair;
mod shape;
mod standing;
mod suspicion;
mod teaching;
mod traits;
mod unnamed;
mod words;

pub use adoption::{Adopted, Answer, adopt, lacking};
pub use candidate::{Candidate, CandidateKind, Help, Reason, Subject};
pub use contrast::Side;
pub use discovery::discover;
pub use draft::{CaseKey, Draft};
use editing::remove_rule;
pub use editing::{edit_rule, forget_rule};
pub use explanations::{Explanation, explanations};
pub use judging::{Judged, accept, enrol, forget_verdict, reject};
pub use past::{LearnOptions, Learned, Question, Tally, Topic, define_outcome, learn_outcome, questions, tallies};
pub use plan::smallest_cover;
pub use standing::{Exception, Judge, Sign, exceptions};
pub use suspicion::{Suspicion, suspicions};
pub use teaching::{Example, Taught, teach};
pub use traits::Trait;

//! Finding what the ontology lacks, and adding it.

pub mod adopt;
pub mod audit;
pub mod audit_words;
pub mod candidate_reasons;
pub mod discover;
pub mod dismiss;
pub mod missing;
pub mod preferences;

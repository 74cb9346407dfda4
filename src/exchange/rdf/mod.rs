//! RDF in and out. Every triple is kept as a fact; axioms also become declarations.
//!
//! On import, `guard` checks the file's limits, `parse` gives triples, `blanks` labels their blank nodes, `read` makes
//! facts and `owl` translates the axioms. `write` exports. `terms`, `numbers` and `dates` convert values.

mod blanks;
mod dates;
mod guard;
mod numbers;
mod owl;
mod parse;
mod read;
mod terms;
#[cfg(test)]
mod tests;
mod write;

pub use blanks::{blank_tag_of, new_blank_tag};
pub use owl::{list_axioms, list_properties, states_axiom};
pub(super) use read::read;
pub use terms::value_of_typed;
pub use write::write_rdf;

use crate::model::{Source, Value};

pub fn is_rdf(source: Source) -> bool {
    source.path().and_then(RdfFormat::of_path).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RdfFormat {
    Turtle,
    NTriples,
    RdfXml,
    JsonLd,
    TriG,
    NQuads,
}

impl RdfFormat {
    /// The format that a path's extension stands for, in any letter case.
    pub fn of_path(path: &str) -> Option<RdfFormat> {
        Some(match super::extension(path).as_str() {
            "ttl" | "n3" => RdfFormat::Turtle,
            "nt" => RdfFormat::NTriples,
            "rdf" | "rdfs" | "owl" | "xml" => RdfFormat::RdfXml,
            "trig" => RdfFormat::TriG,
            "nq" => RdfFormat::NQuads,
            "jsonld" => RdfFormat::JsonLd,
            _ => return None,
        })
    }

    fn syntax(self) -> oxrdfio::RdfFormat {
        match self {
            RdfFormat::Turtle => oxrdfio::RdfFormat::Turtle,
            RdfFormat::NTriples => oxrdfio::RdfFormat::NTriples,
            RdfFormat::TriG => oxrdfio::RdfFormat::TriG,
            RdfFormat::NQuads => oxrdfio::RdfFormat::NQuads,
            RdfFormat::RdfXml => oxrdfio::RdfFormat::RdfXml,
            RdfFormat::JsonLd => oxrdfio::RdfFormat::JsonLd { profile: oxrdfio::JsonLdProfileSet::empty() },
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Triple {
    subject: Value,
    property: Value,
    object: Value,
    /// The literal that `object` was read from, if the value alone would be exported differently.
    spelling: Option<Value>,
    line: u32,
}

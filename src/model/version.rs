//! Published versions of an outcome.

use super::{Change, Record, Rule, Source, Stamp, Value};

/// An outcome's rules, and all that they depend on, as they were when they were published.
#[derive(Clone, Debug, PartialEq)]
pub struct PublishedVersion {
    pub outcome: Value,
    /// Counted from 1 for each outcome.
    pub number: u32,
    pub stamp: Stamp,
    /// The file that brought it from another store, or else [`Source::TYPED`].
    pub source: Source,
    /// Additions: declarations, rules without their cases, the facts that are part of the rules, and how cells are read.
    pub contents: Vec<Change>,
}

/// The rules by which an application's case is decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    /// The outcome's latest published version, or the working rules if it has none.
    #[default]
    Latest,
    /// The published version with this number.
    Number(u32),
    /// The working rules.
    Draft,
}

impl PublishedVersion {
    /// The source that stands for all imported tables in a version's contents.
    pub fn tables() -> Source {
        Source::file("the tables")
    }

    /// Its taught and learned rules.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.contents.iter().filter_map(|change| match change {
            Change::Record(_, Record::Rule(rule)) => Some(&**rule),
            _ => None,
        })
    }
}

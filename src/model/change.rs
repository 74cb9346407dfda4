//! Changes: the only way in which a knowledge base is altered, and all that the store keeps.

use std::sync::Arc;

use super::{
    AgendaProgress, Audit, Case, Datum, Declaration, Dismissal, FactBatch, LearnedFeature, NamedAgenda, Origin,
    OutcomeDefinition, PublishedVersion, RememberedTable, Rule, Scenario, Source, Stamp, Value,
};

/// One addition or removal. To replace something is to remove it and then add the new one.
///
/// Invariant: a committed change adds only what was absent and removes only what was present, so its inverse restores
/// the earlier state exactly.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Facts(Direction, Arc<FactBatch>),
    Declaration(Direction, Declaration, Origin),
    Record(Direction, Record),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Add,
    Remove,
}

/// A result of teaching, such as a rule or a case. Unlike a fact or declaration, it belongs to no source.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Rule(Arc<Rule>),
    Case(Arc<Case>),
    Audit(Arc<Audit>),
    Dismissal(Dismissal),
    Feature(Arc<LearnedFeature>),
    /// Notes that a teaching statement in a file has been run, so that reading the file again skips it.
    Lesson {
        source: Source,
        text: String,
    },
    /// Notes the scenario in which a file was first read, so that it is read there again.
    Home {
        source: Source,
        scenario: Scenario,
    },
    /// How the tables of a file were read, in that order.
    Tables {
        source: Source,
        tables: Arc<Vec<RememberedTable>>,
    },
    Agenda(Arc<NamedAgenda>),
    AgendaProgress(AgendaProgress),
    Renaming(Renaming),
    Outcome(Arc<OutcomeDefinition>),
    /// Another path by which the file was last read: through a link, or from the store's folder. If that path comes to
    /// lead to another file, that one takes this one's place.
    Address {
        source: Source,
        path: String,
    },
    Version(Arc<PublishedVersion>),
}

/// A rename that applies whenever the file `source` is read: the name `from` in it is read as `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Renaming {
    pub source: Source,
    pub from: Value,
    pub to: Value,
}

impl Renaming {
    /// Applies a file's `renamings` to `name`. A renaming of `claim_#` also applies to `claim_17`.
    pub fn follow(renamings: &[Renaming], name: Value) -> Value {
        let by_concept = || {
            let (concept, key) = Renaming::split_numbered(name).filter(|_| !renamings.is_empty())?;
            let to = Renaming::of(renamings, Renaming::all_numbered(concept))?;
            let renamed = Value::name(&format!("{}{key}", to.as_str()?.strip_suffix('#')?));
            Some(Renaming::of(renamings, renamed).unwrap_or(renamed))
        };
        Renaming::of(renamings, name).or_else(by_concept).unwrap_or(name)
    }

    /// The new name from a renaming of `name` itself, ignoring patterns such as `claim_#`. An IRI also matches by its
    /// local name, as a file may spell it that way.
    pub fn of(renamings: &[Renaming], name: Value) -> Option<Value> {
        let is_local = |from: Value| from.local_name().is_some_and(|local| name.datum() == Datum::Name(local));
        renamings.iter().find(|renaming| renaming.from == name || is_local(renaming.from)).map(|found| found.to)
    }

    /// `claim_#`, which in a renaming stands for `claim_1`, `claim_2` and so on.
    pub fn all_numbered(concept: &str) -> Value {
        Value::name(&format!("{concept}_#"))
    }

    /// The concept and the numeric key of a name such as `claim_17`.
    pub fn split_numbered(name: Value) -> Option<(&'static str, &'static str)> {
        let Datum::Name(name) = name.datum() else { return None };
        name.rsplit_once('_').filter(|(_, key)| {
            let digits = key.trim_start_matches(['+', '-']).replacen('.', "", 1);
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        })
    }
}

impl Change {
    pub fn direction(&self) -> Direction {
        let (Change::Facts(direction, _) | Change::Declaration(direction, ..) | Change::Record(direction, _)) = self;
        *direction
    }

    pub fn inverse(&self) -> Change {
        let mut inverse = self.clone();
        let (Change::Facts(direction, _) | Change::Declaration(direction, ..) | Change::Record(direction, _)) =
            &mut inverse;
        *direction = match direction {
            Direction::Add => Direction::Remove,
            Direction::Remove => Direction::Add,
        };
        inverse
    }
}

/// One transaction in the history.
#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    /// Commits are numbered from 1, without gaps.
    pub number: u64,
    pub stamp: Stamp,
    /// The start of the statement, or the file that was run.
    pub summary: String,
    /// For an `undo`, the number of the commit that it reverses.
    pub undoes: Option<u64>,
    pub changes: Vec<Change>,
}

impl Commit {
    /// The summary of the commit that records an erasure. No statement is written like this.
    pub const ERASURE: &str = "erase …";
    /// In place of a summary that named an erased object.
    pub const WITHHELD: &str = "…";

    pub fn is_erasure(&self) -> bool {
        self.summary == Commit::ERASURE
    }
}

//! Changes: the only way in which a knowledge base is altered, and all that the store keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    AgendaProgress, Audit, Case, Datum, Declaration, Dismissal, Ensemble, FactBatch, LearnedFeature, NamedAgenda,
    Origin, Rule, Scenario, Source, Stamp, Value,
};

/// Invariant of a committed change: it adds only what was not there and removes only what was,
/// so its inverse restores the earlier state exactly. To replace is to remove and then add.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Facts(Direction, Arc<FactBatch>),
    Declaration(Direction, Declaration, Origin),
    Record(Direction, Record),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Add,
    Remove,
}

/// What teaching leaves behind. No file owns it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    Rule(Arc<Rule>),
    Case(Arc<Case>),
    Audit(Arc<Audit>),
    Dismissal(Dismissal),
    Feature(Arc<LearnedFeature>),
    /// A teaching statement of a file has been run, so reading the file again skips it.
    Lesson {
        source: Source,
        text: String,
    },
    /// A file was first read in this scenario, and so is read there again.
    Home {
        source: Source,
        scenario: Scenario,
    },
    Agenda(Arc<NamedAgenda>),
    AgendaProgress(AgendaProgress),
    Renaming(Renaming),
    Ensemble(Arc<Ensemble>),
}

/// Where the file `source` says `from`, it is read as `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renaming {
    pub source: Source,
    pub from: Value,
    pub to: Value,
}

impl Renaming {
    /// What a file with these `renamings` means by `name`. It may know an IRI by its local name.
    pub fn follow(renamings: &[Renaming], name: Value) -> Value {
        let is_local = |from: Value| from.local_name().is_some_and(|local| name.datum() == Datum::Name(local));
        renamings
            .iter()
            .find(|renaming| renaming.from == name || is_local(renaming.from))
            .map_or(name, |found| found.to)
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    /// From 1, without gaps.
    pub number: u64,
    pub stamp: Stamp,
    /// The start of the statement, or the file that was run.
    pub summary: String,
    /// The commit that this one is the inverse of.
    pub undoes: Option<u64>,
    pub changes: Vec<Change>,
}

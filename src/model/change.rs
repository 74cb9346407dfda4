//! Changes: the only way in which a knowledge base is altered, and all that the store keeps.

use std::sync::Arc;

use super::{
    AgendaProgress, Audit, Case, Datum, Declaration, Dismissal, FactBatch, LearnedFeature, NamedAgenda, Origin,
    OutcomeDefinition, Rule, Scenario, Source, Stamp, Value,
};

/// Invariant of a committed change: it adds only what was not there and removes only what was,
/// so its inverse restores the earlier state exactly. To replace is to remove and then add.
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

/// What teaching leaves behind. No file owns it.
#[derive(Clone, Debug, PartialEq)]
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
    Outcome(Arc<OutcomeDefinition>),
}

/// Where the file `source` says `from`, it is read as `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Renaming {
    pub source: Source,
    pub from: Value,
    pub to: Value,
}

impl Renaming {
    /// What a file with these `renamings` means by `name`.
    pub fn follow(renamings: &[Renaming], name: Value) -> Value {
        let by_concept = || {
            let (concept, key) = Renaming::split_numbered(name).filter(|_| !renamings.is_empty())?;
            let to = Renaming::of(renamings, Renaming::all_numbered(concept))?;
            let renamed = Value::name(&format!("{}{key}", to.as_str()?.strip_suffix('#')?));
            Some(Renaming::of(renamings, renamed).unwrap_or(renamed))
        };
        Renaming::of(renamings, name).or_else(by_concept).unwrap_or(name)
    }

    /// The new name of just this one. A file may know an IRI by its local name.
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
    /// From 1, without gaps.
    pub number: u64,
    pub stamp: Stamp,
    /// The start of the statement, or the file that was run.
    pub summary: String,
    /// The commit that this one is the inverse of.
    pub undoes: Option<u64>,
    pub changes: Vec<Change>,
}

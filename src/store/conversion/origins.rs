//! Fills in `file_rank` and `turn`, so that clauses keep the order that they had in format 1: by path, then by line.

use std::collections::{BTreeMap, BTreeSet};

use super::difference;
use crate::model::{Change, Declaration, Direction, Origin, Source, Value};

/// A line of a file, and the predicate name of the clauses on it that are ordered together.
type ClauseLine = (Origin, Value);

pub(super) struct Origins {
    file_ranks: BTreeMap<Source, u32>,
    clauses: BTreeMap<ClauseLine, BTreeSet<Declaration>>,
    /// The lines that the current commit has changed, with the clauses that they had before it.
    touched: BTreeMap<ClauseLine, BTreeSet<Declaration>>,
}

impl Origins {
    pub(super) fn of(files: BTreeSet<Source>) -> Origins {
        Origins { file_ranks: files.into_iter().zip(1..).collect(), clauses: BTreeMap::new(), touched: BTreeMap::new() }
    }

    /// Converts a change to a declaration. `None` for a clause in a file: its `turn` depends on the other clauses of
    /// its line, so [`Origins::changed_clauses`] emits it later.
    pub(super) fn convert(&mut self, direction: Direction, declaration: Declaration, old: Origin) -> Option<Change> {
        let Some(&file_rank) = self.file_ranks.get(&old.source) else {
            return Some(Change::Declaration(direction, declaration, old));
        };
        let origin = Origin { file_rank, turn: 0, ..old };
        let Declaration::Clause(clause) = &declaration else {
            return Some(Change::Declaration(direction, declaration, origin));
        };
        let line = (origin, clause.head.name);
        let clauses = self.clauses.entry(line).or_default();
        self.touched.entry(line).or_insert_with(|| clauses.clone());
        match direction {
            Direction::Add => clauses.insert(declaration),
            Direction::Remove => clauses.remove(&declaration),
        };
        None
    }

    /// Called at the end of a commit. Returns the changes to clauses on the lines that the commit touched.
    pub(super) fn changed_clauses(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (line, before) in std::mem::take(&mut self.touched) {
            let [before, after] =
                [&before, &self.clauses[&line]].map(|clauses| Vec::from_iter(clauses.iter().zip(0..)));
            changes.extend(difference(&before, &after, |direction, &(clause, turn)| {
                Change::Declaration(direction, clause.clone(), Origin { turn, ..line.0 })
            }));
        }
        changes
    }
}

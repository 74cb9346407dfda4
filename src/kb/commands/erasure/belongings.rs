//! What belongs to the erased objects alone: their blank nodes, and the values that no one else ever had.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::redaction::Redaction;
use crate::kb::commands::renaming::rewrite::arguments_in;
use crate::kb::snapshot::TransactionView;
use crate::model::{Change, Commit, Datum, Direction, FactBatch, Kind, Record, Result, Source, Term, Value};

/// The blank nodes that only `owners` ever led to, such as an address in RDF. They have no name to erase them by.
pub fn own_blank_nodes(view: &TransactionView, owners: impl Iterator<Item = Value>) -> Result<BTreeSet<Value>> {
    let mut links = FxHashSet::default();
    for number in 1..=view.before.number {
        view.budget().check()?;
        for (row, _) in added_facts(&*view.history.commit(number)?).flat_map(FactBatch::rows) {
            let blanks = row[1..].iter().filter(|value| matches!(value.datum(), Datum::Blank(_)));
            links.extend(blanks.map(|&blank| (row[0], blank)));
        }
    }
    let (owners, mut own) = (FxHashSet::from_iter(owners), BTreeSet::new());
    loop {
        let is_theirs = |from: &Value| owners.contains(from) || own.contains(from);
        let shared = FxHashSet::from_iter(links.iter().filter(|link| !is_theirs(&link.0)).map(|link| link.1));
        let found = BTreeSet::from_iter(links.iter().map(|link| link.1).filter(|blank| !shared.contains(blank)));
        if found.len() == own.len() {
            return Ok(own);
        }
        own = found;
    }
}

/// Finds the names and texts that came into the history only with the erased objects' facts, such as a street. A
/// learned rule may have taken them from there.
#[derive(Default)]
pub struct OwnValues {
    theirs: FxHashSet<Value>,
    /// Someone else had these, or the expert wrote them.
    shared: FxHashSet<Value>,
    /// An edited rule may have these from the rule that it was.
    learned: FxHashSet<Value>,
}

impl OwnValues {
    /// Commits must come in their order.
    pub fn read(&mut self, commit: &Commit, redaction: &Redaction) -> Result<()> {
        for (row, _) in added_facts(commit).flat_map(FactBatch::rows) {
            let values = row.iter().filter(|value| matches!(value.kind(), Kind::Name | Kind::Text));
            if redaction.is_among(row) { &mut self.theirs } else { &mut self.shared }.extend(values);
        }
        for change in commit.changes.iter().filter(|change| change.direction() == Direction::Add) {
            match change {
                Change::Declaration(..) | Change::Record(_, Record::Agenda(_)) => {
                    self.shared.extend(
                        redaction.change(change)?.iter().map(arguments_in).collect::<Result<Vec<_>>>()?.concat(),
                    );
                }
                Change::Record(_, Record::Version(version)) if version.source != Source::TYPED => {
                    self.shared.extend(arguments_in(change)?);
                }
                Change::Record(_, Record::Rule(rule)) => {
                    self.shared.extend(rule.step.parts().flat_map(|atom| &atom.terms).filter_map(|term| match term {
                        Term::Value(value) => Some(value),
                        Term::Var(_) => None,
                    }));
                    for value in arguments_in(change)? {
                        let taken_from = if rule.is_edited() { &self.learned } else { &self.theirs };
                        if taken_from.contains(&value) { &mut self.learned } else { &mut self.shared }.insert(value);
                    }
                }
                Change::Record(_, Record::Case(case)) if !redaction.is_in_step(&case.step) => {
                    self.shared.extend(case.step.parts().flat_map(|fact| &fact.values));
                }
                Change::Record(_, Record::Outcome(definition)) => {
                    self.shared.extend(definition.lists.iter().flat_map(|list| &list.values));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn into_values(self) -> BTreeSet<Value> {
        self.theirs.difference(&self.shared).copied().filter(|value| !value.is_yes_or_no()).collect()
    }
}

fn added_facts(commit: &Commit) -> impl Iterator<Item = &FactBatch> {
    commit.changes.iter().filter_map(|change| match change {
        Change::Facts(Direction::Add, batch) => Some(&**batch),
        _ => None,
    })
}

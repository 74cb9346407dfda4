//! Rewrites the history, commit by commit, as if the erased objects had never been in it.
//!
//! A rule's bounds come from its cases, so they can give away the values in a case that is gone. They are derived again
//! at every commit. That needs the rules, cases and declarations of each moment, but no facts.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::redaction::Redaction;
use crate::kb::history::net;
use crate::learn::rederive;
use crate::model::{Change, Commit, Direction, Record, Result, Rule, Tree, Value};
use crate::reduce::Knowledge;
use crate::store::TreeForm;

#[derive(Default)]
pub struct Rewriter {
    /// What the rewritten commits have led to so far, without the facts.
    knowledge: Knowledge,
    /// The rules that have lost a case, or a part of one.
    pub affected: BTreeSet<Value>,
    /// What each form of an affected rule has most lately become.
    rules: FxHashMap<Arc<Rule>, Arc<Rule>>,
    /// What each audit record and published version has become, for when it is removed again.
    copies: FxHashMap<Tree, Record>,
    /// The changes that lead from the result of the old commits to that of the new ones.
    pub difference: Vec<Change>,
}

impl Rewriter {
    /// The commit without the erased objects; `None` if that is the same.
    pub fn rewrite(&mut self, commit: &Commit, redaction: &Redaction) -> Result<Option<Commit>> {
        let (mut changes, mut difference, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for change in &commit.changes {
            match change {
                Change::Facts(direction, batch) if let Some([kept, gone]) = redaction.split(batch) => {
                    changes.extend((!kept.is_empty()).then(|| Change::Facts(*direction, Arc::new(kept))));
                    difference.push(Change::Facts(*direction, Arc::new(gone)).inverse());
                }
                Change::Facts(..) => changes.push(change.clone()),
                _ => others.push(change),
            }
        }
        let rewritten = self.rewrite_all_but_facts(&others, redaction)?;
        difference.extend(net(&Vec::from_iter(others.iter().map(|change| change.inverse()).chain(rewritten.clone()))));
        // A summary that was cut short may end in a part of the name.
        let may_name = redaction.is_in_text(&commit.summary) || commit.summary.ends_with('…') && !difference.is_empty();
        let summary = if may_name && !commit.is_erasure() { Commit::WITHHELD } else { &commit.summary };
        if difference.is_empty() && summary == commit.summary {
            return Ok(None);
        }
        self.difference.extend(difference);
        changes.extend(rewritten);
        Ok(Some(Commit { summary: summary.to_owned(), changes: net(&changes), stamp: commit.stamp.clone(), ..*commit }))
    }

    fn rewrite_all_but_facts(&mut self, changes: &[&Change], redaction: &Redaction) -> Result<Vec<Change>> {
        let (earlier, mut made) = (self.knowledge.clone(), Vec::new());
        let (mut touched, mut added_rules, mut with_copies) = (BTreeSet::new(), Vec::new(), Vec::new());
        for &change in changes {
            let left = match change {
                Change::Record(direction, record @ (Record::Audit(_) | Record::Version(_))) => {
                    with_copies.push((*direction, record));
                    continue;
                }
                Change::Record(Direction::Remove, Record::Rule(rule)) => {
                    let present = self.knowledge.teachings.rule(rule.name).cloned();
                    present.map(|rule| Change::Record(Direction::Remove, Record::Rule(rule)))
                }
                _ => redaction.change(change)?,
            };
            match change {
                Change::Record(_, Record::Case(case)) => {
                    let rules = case.observations.iter().map(|observation| observation.rule);
                    self.affected.extend(rules.clone().filter(|_| left.as_ref() != Some(change)));
                    touched.extend(rules);
                }
                Change::Record(Direction::Add, Record::Rule(rule)) => added_rules.push(rule),
                _ => {}
            }
            left.into_iter().for_each(|left| self.apply(left, &mut made));
        }

        touched.extend(added_rules.iter().map(|rule| rule.name));
        let may_move_concepts = changes.iter().any(|change| matches!(change, Change::Declaration(..)));
        for name in self.affected.clone().into_iter().filter(|name| may_move_concepts || touched.contains(name)) {
            let Some(old) = self.knowledge.teachings.rule(name).cloned() else { continue };
            let new = Arc::new(rederive(&old, &self.knowledge));
            let originals = added_rules.iter().filter(|rule| rule.name == name).map(|&rule| rule.clone());
            self.rules.values_mut().filter(|image| **image == old).for_each(|image| *image = new.clone());
            self.rules.extend(originals.map(|original| (original, new.clone())));
            self.apply(Change::Record(Direction::Remove, Record::Rule(old)), &mut made);
            self.apply(Change::Record(Direction::Add, Record::Rule(new)), &mut made);
        }

        for (direction, record) in with_copies {
            let left = match direction {
                Direction::Remove => self.copies.remove(&record.to_tree()?),
                Direction::Add => {
                    let left = self.with_new_bounds(record.clone(), &earlier, redaction)?;
                    self.copies.insert(record.to_tree()?, left.clone());
                    Some(left)
                }
            };
            left.into_iter().for_each(|left| self.apply(Change::Record(direction, left), &mut made));
        }
        Ok(made)
    }

    /// Redacts a record that holds copies of rules. `earlier` is the knowledge before the commit that adds it.
    fn with_new_bounds(&self, mut record: Record, earlier: &Knowledge, redaction: &Redaction) -> Result<Record> {
        let renew = |rule: &mut Rule, knowledge: &Knowledge| -> Result<()> {
            if self.affected.contains(&rule.name) {
                *rule = match self.rules.get(&*rule) {
                    Some(image) => Rule::clone(image),
                    None => rederive(&redaction.rule(rule)?, knowledge),
                };
            }
            Ok(())
        };
        match &mut record {
            Record::Audit(audit) => {
                let audit = Arc::make_mut(audit);
                let was_there = earlier.teachings.rule(audit.before.name).is_some();
                renew(&mut audit.before, if was_there { earlier } else { &self.knowledge })?;
                renew(&mut audit.after, &self.knowledge)?;
            }
            Record::Version(version) => {
                for change in &mut Arc::make_mut(version).contents {
                    if let Change::Record(_, Record::Rule(rule)) = change {
                        renew(Arc::make_mut(rule), &self.knowledge)?;
                    }
                }
            }
            _ => {}
        }
        match redaction.change(&Change::Record(Direction::Add, record))? {
            Some(Change::Record(_, record)) => Ok(record),
            _ => unreachable!("audit records and versions are thinned out, and never dropped"),
        }
    }

    fn apply(&mut self, change: Change, made: &mut Vec<Change>) {
        self.knowledge.apply(&change);
        made.push(change);
    }
}

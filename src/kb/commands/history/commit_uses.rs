//! The names that a commit uses, and so the declarations that give it its meaning.

use std::collections::BTreeSet;

use crate::model::{Change, Commit, Declaration, Direction, Literal, Predicate, Record, Result, Value};
use crate::store::TreeForm;

#[derive(Default)]
pub struct CommitUses {
    /// The predicates of its facts, and every name in its declarations and records.
    pub names: BTreeSet<Value>,
    /// The predicates that its clauses, rules and opinions read.
    read: BTreeSet<Predicate>,
}

impl CommitUses {
    pub fn of(commit: &Commit) -> Result<CommitUses> {
        let mut uses = CommitUses::default();
        for change in commit.changes.iter().filter(|change| change.direction() == Direction::Add) {
            match change {
                Change::Facts(_, batch) if batch.predicate == Predicate::ABSENT => {
                    uses.names.extend(batch.rows().map(|(row, _)| row[0]));
                }
                Change::Facts(_, batch) => uses.names.extend([batch.predicate.name]),
                _ => change.to_tree()?.visit_values(&mut |name| uses.names.extend([*name])),
            }
            let bodies: Vec<&[Literal]> = match change {
                Change::Declaration(_, declaration, _) => declaration.conditions(),
                Change::Record(_, Record::Rule(rule)) => rule.conditions().map(|one| &one.relations[..]).collect(),
                _ => Vec::new(),
            };
            for literal in bodies.into_iter().flatten() {
                literal.visit_atoms(&mut |atom| uses.read.extend([atom.predicate()]));
            }
        }
        Ok(uses)
    }

    /// A name that the commit uses and whose meaning depends on `declaration`, if there is one.
    pub fn relying_on(&self, declaration: &Declaration) -> Option<Value> {
        let used = |name: Value| self.names.contains(&name).then_some(name);
        match *declaration {
            Declaration::Concept(name)
            | Declaration::OpenConcept(name)
            | Declaration::Subconcept { concept: name, .. }
            | Declaration::Feature(name)
            | Declaration::Subfeature { feature: name, .. }
            | Declaration::Domain { feature: name, .. }
            | Declaration::Range { feature: name, .. }
            | Declaration::ImpliedDomain { feature: name, .. }
            | Declaration::ImpliedRange { feature: name, .. }
            | Declaration::Quality { feature: name, .. } => used(name),
            Declaration::Inverse { feature, of } => used(feature).or(used(of)),
            Declaration::Clause(ref clause) => self.read.get(&clause.head.predicate()).map(|head| head.name),
            Declaration::Task(ref wording) | Declaration::Solution(ref wording) => used(wording.name),
            Declaration::Rule(ref rule) => used(rule.name),
            Declaration::Parameter(dated) => used(dated.name),
            // Relations and scenarios are kept for as long as they are used, and the rest do not change what a commit
            // means.
            Declaration::Relation(_)
            | Declaration::Scenario(_)
            | Declaration::Prefix { .. }
            | Declaration::Opinion(_)
            | Declaration::Key { .. }
            | Declaration::Expectation(_)
            | Declaration::Table(_) => None,
        }
    }
}

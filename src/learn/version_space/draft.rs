//! Knowledge that is being changed, and the changes so far.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::bounds::rederive;
use crate::model::{
    Budget, Case, Change, Declaration, Direction, Fact, FactBatch, Ontology, Origin, OutcomeDefinition, Record, Result,
    Rule, Scenario, Step, Value,
};
use crate::reduce::{Knowledge, Reasoner};

pub type CaseKey = (Scenario, Step);

/// A working copy of the knowledge, with the changes made to it so far.
///
/// Bounds are derived from cases lazily, so that a file of many verdicts derives them once. Call [`Draft::settle`]
/// before reading them.
pub struct Draft {
    reasoner: Reasoner,
    changes: Vec<Change>,
    unsettled: BTreeSet<Value>,
    hierarchy_changed: bool,
}

impl Draft {
    pub fn new(knowledge: &Knowledge, budget: &Budget) -> Draft {
        let reasoner = Reasoner::new(knowledge, budget);
        Draft { reasoner, changes: Vec::new(), unsettled: BTreeSet::new(), hierarchy_changed: false }
    }

    /// A copy on which to try a change. Pass it to [`Draft::take_over`] to keep the result.
    pub fn trial(&self) -> Draft {
        let (reasoner, unsettled) = (self.reasoner.clone(), self.unsettled.clone());
        Draft { reasoner, changes: Vec::new(), unsettled, hierarchy_changed: self.hierarchy_changed }
    }

    /// Keeps the changes of `trial`. This draft must not have changed since the trial was made from it.
    pub fn take_over(&mut self, mut trial: Draft) {
        self.changes.append(&mut trial.changes);
        *self = Draft { changes: std::mem::take(&mut self.changes), ..trial };
    }

    pub fn reasoner(&self) -> &Reasoner {
        &self.reasoner
    }

    pub fn knowledge(&self) -> &Knowledge {
        &self.reasoner.knowledge
    }

    pub fn ontology(&self) -> &Ontology {
        self.knowledge().ontology()
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The change must add only what is not there, or remove only what is.
    pub fn apply(&mut self, change: Change) {
        match &change {
            Change::Record(_, Record::Case(case)) => {
                self.unsettled.extend(case.observations.iter().map(|observation| observation.rule));
            }
            Change::Declaration(_, declaration, _) => self.hierarchy_changed |= shapes_bounds(declaration),
            _ => {}
        }
        self.reasoner.apply(&change);
        self.changes.push(change);
    }

    /// Derives the bounds of every rule whose cases or concepts have changed.
    pub fn settle(&mut self) -> Result<()> {
        let mut names = std::mem::take(&mut self.unsettled);
        if std::mem::take(&mut self.hierarchy_changed) {
            names.extend(self.knowledge().teachings.rules().map(|rule| rule.name));
        }
        for name in names {
            self.reasoner.budget.check()?;
            if let Some(rule) = self.knowledge().teachings.rule(name) {
                let derived = rederive(rule, self.knowledge());
                self.put_rule(derived);
                self.unsettled.remove(&name);
            }
        }
        Ok(())
    }

    /// Keeps the bounds as they are, for rules that came with their cases.
    pub fn take_as_settled(&mut self) {
        (self.unsettled, self.hierarchy_changed) = (BTreeSet::new(), false);
    }

    /// Adds a learned rule, in place of any of its name.
    pub fn put_rule(&mut self, rule: Rule) {
        let old = self.knowledge().teachings.rule(rule.name).cloned().map(Record::Rule);
        self.unsettled.insert(rule.name);
        self.replace(old, Record::Rule(Arc::new(rule)));
    }

    /// Adds a case, in place of any for its scenario and step.
    pub fn put_case(&mut self, case: Case) {
        let old = self.knowledge().teachings.cases.get(case.scenario, &case.step).cloned().map(Record::Case);
        self.replace(old, Record::Case(Arc::new(case)));
    }

    /// Adds an outcome's definition, in place of any that it has.
    pub fn put_outcome(&mut self, definition: OutcomeDefinition) {
        let old = self.knowledge().teachings.outcome(definition.outcome.feature).cloned().map(Record::Outcome);
        self.replace(old, Record::Outcome(Arc::new(definition)));
    }

    pub fn replace(&mut self, old: Option<Record>, new: Record) {
        if old.as_ref() == Some(&new) {
            return;
        }
        if let Some(old) = old {
            self.apply(Change::Record(Direction::Remove, old));
        }
        self.apply(Change::Record(Direction::Add, new));
    }

    /// Adds the declaration, unless the same source has already made it.
    pub fn declare(&mut self, declaration: Declaration, origin: Origin) {
        if self.ontology().origins(&declaration).iter().all(|other| other.source != origin.source) {
            self.apply(Change::Declaration(Direction::Add, declaration, origin));
        }
    }

    /// Takes a declaration back, whoever stated it.
    pub fn undeclare(&mut self, declaration: &Declaration) {
        for origin in self.ontology().origins(declaration).to_vec() {
            self.apply(Change::Declaration(Direction::Remove, declaration.clone(), origin));
        }
    }

    /// States the facts that their source does not state already.
    pub fn state_all(&mut self, mut batch: FactBatch) {
        self.knowledge().database.retain_new(&mut batch);
        if batch.is_empty() {
            return;
        }
        if batch.scenario != Scenario::SHARED
            && self.ontology().origins(&Declaration::Scenario(batch.scenario)).is_empty()
        {
            // Declare the scenario again: `undo` may have removed it while the session was still in it.
            self.declare(Declaration::Scenario(batch.scenario), Origin::TYPED);
        }
        if !batch.predicate.is_internal() {
            self.declare(Declaration::Relation(batch.predicate), Origin::TYPED);
        }
        self.apply(Change::Facts(Direction::Add, Arc::new(batch)));
    }

    pub fn state(&mut self, scenario: Scenario, fact: &Fact, origin: Origin) {
        self.state_all(FactBatch::of(scenario, fact, origin));
    }
}

fn shapes_bounds(declaration: &Declaration) -> bool {
    matches!(
        declaration,
        Declaration::Concept(_)
            | Declaration::OpenConcept(_)
            | Declaration::Subconcept { .. }
            | Declaration::Subfeature { .. }
            | Declaration::Domain { .. }
            | Declaration::Range { .. }
            | Declaration::ImpliedDomain { .. }
            | Declaration::ImpliedRange { .. }
    )
}

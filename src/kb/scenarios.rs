//! Keeps a session's statements out of a scenario that is gone, and so also out of the shared facts.

use std::collections::BTreeSet;

use super::Session;
use super::transaction::Transaction;
use crate::model::{Change, Commit, Declaration, Direction, Error, Ontology, Result, Scenario, Value};
use crate::syntax::{Lookup, Statement};

impl Session {
    /// Enters a scenario that is already there.
    pub fn set_scenario(&mut self, name: &str) -> Result<()> {
        require(self.base.snapshot().knowledge.ontology(), Scenario(Value::name(name)))?;
        self.resume_scenario(name);
        Ok(())
    }

    /// Goes back to where a client was. If that is gone, its statements are refused until one enters another.
    pub fn resume_scenario(&mut self, name: &str) {
        self.client.scenario = Scenario(Value::name(name));
    }
}

impl Transaction {
    pub(super) fn check_scenario(&self) -> Result<()> {
        require(self.ontology(), self.scenario())
    }

    /// Lets through what helps to find out what became of the scenario, and to leave it.
    pub(super) fn check_scenario_for(&self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Enter(_) | Statement::Help(_) | Statement::Undo => Ok(()),
            Statement::History { .. } | Statement::Look(Lookup::Scenarios) => Ok(()),
            _ => self.check_scenario(),
        }
    }

    /// If `undone` began or renamed the session's scenario, moves to where that leaves it, and says so.
    pub(super) fn follow_undoing(&mut self, undone: &Commit) -> Option<String> {
        let own = self.scenario();
        if exists(self.ontology(), own) || !exists(self.before.knowledge.ontology(), own) {
            return None;
        }
        let former = undone.changes.iter().filter_map(|change| match change {
            Change::Declaration(Direction::Remove, Declaration::Scenario(scenario), _) => Some(*scenario),
            _ => None,
        });
        match Vec::from_iter(BTreeSet::from_iter(former))[..] {
            [] => {
                self.client.scenario = Scenario::SHARED;
                Some(format!("That was the start of the scenario {}, so you have left it.", own.0))
            }
            [former] => {
                self.client.scenario = former;
                Some(format!("You are in the scenario {} again.", former.0))
            }
            _ => Some(format!("The scenario {} is gone; `scenarios.` lists the others.", own.0)),
        }
    }
}

fn exists(ontology: &Ontology, scenario: Scenario) -> bool {
    scenario == Scenario::SHARED || !ontology.origins(&Declaration::Scenario(scenario)).is_empty()
}

fn require(ontology: &Ontology, scenario: Scenario) -> Result<()> {
    if exists(ontology, scenario) {
        return Ok(());
    }
    Err(Error::new(format!(
        "there is no scenario `{}`, which may have been renamed or taken back; `scenarios.` lists them, and \
         `scenario shared.` returns to the shared facts",
        scenario.0
    )))
}

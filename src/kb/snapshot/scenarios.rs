//! Which scenarios there are. A session whose scenario is gone must not fall back on the shared facts unnoticed.

use super::TransactionView;
use crate::model::{Declaration, Ontology, Result, Scenario, error};
use crate::syntax::{Lookup, Statement};

pub fn check_scenario(view: &TransactionView) -> Result<()> {
    check_scenario_exists(view.ontology(), view.scenario())
}

/// Fails if the session's scenario is gone, except for the statements that help to find out why or to leave it.
pub fn check_scenario_for(view: &TransactionView, statement: &Statement) -> Result<()> {
    match statement {
        Statement::Enter(_) | Statement::Help(_) | Statement::Undo(_) | Statement::Redo => Ok(()),
        Statement::History(_) | Statement::Look(Lookup::Scenarios) => Ok(()),
        _ => check_scenario(view),
    }
}

pub fn scenario_exists(ontology: &Ontology, scenario: Scenario) -> bool {
    scenario == Scenario::SHARED || !ontology.origins(&Declaration::Scenario(scenario)).is_empty()
}

pub fn check_scenario_exists(ontology: &Ontology, scenario: Scenario) -> Result<()> {
    if scenario_exists(ontology, scenario) {
        return Ok(());
    }
    Err(error!(scenario_unknown, scenario))
}

/// Every scenario but the shared one.
pub fn scenarios(view: &TransactionView) -> Vec<Scenario> {
    let scenarios = view.ontology().general().filter_map(|declaration| match declaration {
        Declaration::Scenario(scenario) => Some(*scenario),
        _ => None,
    });
    scenarios.collect()
}

//! `scenario NAME`: enters a scenario, making it if it is new.

use crate::kb::results::Reply;
use crate::kb::snapshot::scenarios::scenarios;
use crate::kb::transaction::Transaction;
use crate::model::{Declaration, Origin, Scenario, nearest};

pub fn enter(transaction: &mut Transaction, scenario: Scenario) -> Reply {
    transaction.session_mut().scenario = scenario;
    let declaration = Declaration::Scenario(scenario);
    if scenario == Scenario::SHARED || !transaction.ontology().origins(&declaration).is_empty() {
        return Reply::default();
    }
    let near = nearest(&scenario.0.to_string(), scenarios(transaction).into_iter().map(|other| other.0.to_string()));
    transaction.declare(declaration, Origin::TYPED);
    match near.first() {
        _ if transaction.is_in_file() => Reply::default(),
        Some(near) => Reply::saying(format!("{} is a new scenario; there is also {near}.", scenario.0)),
        None => Reply::saying(format!("{} is a new scenario, with only the shared facts so far.", scenario.0)),
    }
}

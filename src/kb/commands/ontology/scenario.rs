//! `scenario NAME`: enters a scenario, making it if it is new.

use crate::kb::results::Response;
use crate::kb::snapshot::scenarios::scenarios;
use crate::kb::transaction::Transaction;
use crate::model::{Declaration, Origin, Scenario, message, nearest};

pub fn enter(transaction: &mut Transaction, scenario: Scenario) -> Response {
    transaction.session_mut().scenario = scenario;
    let declaration = Declaration::Scenario(scenario);
    if scenario == Scenario::SHARED || !transaction.ontology().origins(&declaration).is_empty() {
        return Response::default();
    }
    let near = nearest(&scenario.0.to_string(), scenarios(transaction).into_iter().map(|other| other.0.to_string()));
    transaction.declare(declaration, Origin::TYPED);
    Response::default()
        .noting((!transaction.is_in_file()).then(|| message!(scenario_new, scenario, similar = near.first())))
}

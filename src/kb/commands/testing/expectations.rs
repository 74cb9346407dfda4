//! `expectations` lists the stored tests, and `forget expectation` removes one by its number there.

use crate::kb::results::{ExpectationRow, Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::transaction::Transaction;
use crate::model::{Claim, Declaration, Field, Result, error, message};

pub fn list_expectations(view: &TransactionView) -> Response {
    let rows = (1..).zip(stored(view)).filter_map(|(n, declaration)| {
        let Declaration::Expectation(test) = declaration else { return None };
        let expect = match &test.claim {
            Claim::Conditions(body) => Field::Conditions(body.clone()),
            Claim::Step { step, is_proposed } => message!(step_expected, step, is_proposed = *is_proposed).into(),
        };
        let source = view.ontology().origins(declaration).iter().find_map(|origin| origin.source.path());
        Some(ExpectationRow { n, expect, given: test.given.clone(), scenario: test.scenario, source })
    });
    Response::of(Output::Expectations(rows.collect())).if_empty(message!(no_expectations))
}

pub fn forget_expectation(transaction: &mut Transaction, number: usize) -> Result<Response> {
    let Some(test) = number.checked_sub(1).and_then(|index| stored(transaction).nth(index)).cloned() else {
        return Err(error!(expectation_unknown, number, count = stored(transaction).count()).blaming(number));
    };
    transaction.undeclare(&test);
    Ok(Response::saying(message!(expectation_forgotten)))
}

fn stored(view: &TransactionView) -> impl Iterator<Item = &Declaration> {
    view.ontology().general().filter(|declaration| matches!(declaration, Declaration::Expectation(_)))
}

//! `dismiss` a candidate, list the `dismissals`, and `forget` one.

use super::discover::numbered_candidate;
use crate::kb::results::{DismissalRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::transaction::Transaction;
use crate::learn::{CaseKey, exceptions};
use crate::model::{Change, Direction, Dismissal, Field, Message, Offer, Record, Result, Value, error, message};

pub fn dismiss(transaction: &mut Transaction, number: usize, rules: &[Value]) -> Result<Response> {
    let candidate = numbered_candidate(transaction.snapshot()?, number, rules)?;
    for impact in &candidate.impacts {
        let (snapshot, offer) = (transaction.snapshot()?, candidate.offer(impact));
        let earlier = Vec::from_iter(snapshot.knowledge().teachings.dismissals_of(&offer).cloned());
        let mut exceptions = exceptions_of(snapshot, impact.rule);
        exceptions.extend(impact.eliminates.iter().chain(earlier.iter().flat_map(|one| &one.exceptions)).cloned());
        exceptions.sort();
        exceptions.dedup();
        for dismissal in earlier {
            transaction.apply(Change::Record(Direction::Remove, Record::Dismissal(dismissal)));
        }
        transaction.apply(Change::Record(Direction::Add, Record::Dismissal(Dismissal { offer, exceptions })));
    }
    let (features, rules) = (Field::list(candidate.features()), Field::first(9, candidate.rules()));
    let response = Response::saying(message!(candidate_dismissed, features, kind = candidate.kind, rules));
    Ok(response.hinting(message!(hint_dismissals)))
}

pub fn list_dismissals(snapshot: &Snapshot) -> Response {
    let rows = (1..).zip(snapshot.knowledge().teachings.dismissals()).map(|(n, dismissal)| {
        let rule = dismissal.offer.rule();
        let left = exceptions_of(snapshot, rule).into_iter().filter(|key| dismissal.exceptions.contains(key));
        DismissalRow { n, rule, candidate: offer_text(&dismissal.offer), exceptions: left.map(|key| key.1).collect() }
    });
    let rows = Vec::from_iter(rows);
    let hint = (!rows.is_empty()).then(|| message!(hint_forget_dismissal));
    Response::of(Output::Dismissals(rows)).if_empty(message!(no_dismissals)).hinting(hint)
}

pub fn forget_dismissal(transaction: &mut Transaction, number: usize) -> Result<Response> {
    let teachings = &transaction.snapshot()?.knowledge().teachings;
    let Some(dismissal) = number.checked_sub(1).and_then(|index| teachings.dismissals().nth(index)).cloned() else {
        return Err(error!(dismissal_unknown, number, count = teachings.dismissals().count()).blaming(number));
    };
    let note = message!(dismissal_forgotten, candidate = offer_text(&dismissal.offer), rule = dismissal.offer.rule());
    transaction.apply(Change::Record(Direction::Remove, Record::Dismissal(dismissal)));
    Ok(Response::saying(note))
}

pub(super) fn exceptions_of(snapshot: &Snapshot, rule: Value) -> Vec<CaseKey> {
    let found = snapshot.knowledge().rule(rule).map(|rule| exceptions(snapshot.knowledge(), rule)).unwrap_or_default();
    found.iter().map(|exception| (exception.case.scenario, exception.case.step.clone())).collect()
}

fn offer_text(offer: &Offer) -> Message {
    match offer {
        Offer::Existing { name, .. } => message!(offer_existing, features = Field::list([*name])),
        Offer::Pair { names, .. } => message!(offer_existing, features = Field::list(*names)),
        Offer::NewFeature { vars, .. } => message!(offer_new_feature, variables = Field::list(vars.iter().copied())),
        Offer::NewConcept { var, .. } => message!(offer_new_concept, variable = *var),
    }
}

//! `parameters`, and what a typed `parameter` replaces.

use crate::kb::results::{Output, ParameterRow, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::place_of;
use crate::kb::transaction::Transaction;
use crate::model::{Change, DatedValue, Declaration, Direction, Field, Message, Origin, Schedule, message};

/// The values in force in the session's scenario.
pub fn list_parameters(snapshot: &Snapshot) -> Response {
    let mut rows = Vec::new();
    for name in snapshot.ontology().parameter_names() {
        let values = Schedule::of(snapshot.ontology(), name, snapshot.scenario()).values;
        rows.extend(values.into_iter().map(|(DatedValue { scenario, from, value, .. }, source)| ParameterRow {
            parameter: name,
            from,
            value,
            source,
            scenario,
        }));
    }
    Response::of(Output::Parameters(rows)).if_empty(message!(no_parameters))
}

/// Typed values take over from the date of the `first` of them, so the ones that were typed for later dates go. Returns
/// a note on all the values that are no longer in force.
pub fn make_way_for(transaction: &mut Transaction, first: DatedValue, statement: &[Declaration]) -> Option<Message> {
    let is_replaced = |old: DatedValue| old.from >= first.from && !statement.contains(&Declaration::Parameter(old));
    let in_force = Schedule::of(transaction.ontology(), first.name, first.scenario).values;
    let replaced = in_force.iter().filter(|(old, _)| is_replaced(*old));
    let replaced = Field::first(
        5,
        replaced.map(|&(old, origin)| {
            message!(dated_value, value = old.value, from = old.from, place = place_of(transaction, origin))
        }),
    );
    let own = transaction.ontology().parameter_values(first.name).filter(|old| old.scenario == first.scenario);
    for old in Vec::from_iter(own.filter(|&old| is_replaced(old)).map(Declaration::Parameter)) {
        if transaction.ontology().origins(&old).contains(&Origin::TYPED) {
            transaction.apply(Change::Declaration(Direction::Remove, old, Origin::TYPED));
        }
    }
    (!replaced.is_empty()).then(|| message!(parameter_takes_over, replaced))
}

//! `missing`: the undecided objects that lack a value, as a worksheet.

use crate::kb::results::{Output, Response, Worksheet};
use crate::kb::snapshot::Snapshot;
use crate::learn;
use crate::model::{Predicate, Result, Value, error, message};

pub fn list_missing(snapshot: &Snapshot, feature: Value) -> Result<Response> {
    if !snapshot.ontology().knows(Predicate::feature(feature)) {
        let known =
            snapshot.ontology().predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
        return Err(error!(feature_unknown, name = feature).suggesting(feature, known));
    }
    let lacking = learn::lacking(snapshot.reasoner(), snapshot.scenario(), feature)?;
    let rows = Vec::from_iter(lacking.into_iter().map(|object| (object, vec![None])));
    let hint = (!rows.is_empty()).then(|| message!(hint_export_worksheet, feature));
    Ok(Response::of(Output::Worksheet(Worksheet { features: vec![feature], rows }))
        .if_empty(message!(nothing_missing))
        .hinting(hint))
}

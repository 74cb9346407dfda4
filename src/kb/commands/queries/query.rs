//! `?-`: Datalog queries.

use crate::engine::{Reading, check_safety};
use crate::kb::explain::slips::likely_slips;
use crate::kb::results::{Answers, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{Binding, Literal, Result};

pub fn query(snapshot: &Snapshot, body: &[Literal]) -> Result<Response> {
    check_safety(&[], body, &[])?;
    let mut vars = Literal::outer_vars(body);
    vars.retain(|var| !var.is_anonymous());
    let mut rows =
        snapshot.reasoner().evaluator(snapshot.scenario()).ask(body, &Binding::new(), &vars, Reading::Closed)?;
    rows.sort();
    let notes = likely_slips(snapshot, body, rows.is_empty())?;
    Ok(Response { notes, ..Response::of(Output::Answers(Answers { query: body.to_vec(), variables: vars, rows })) })
}

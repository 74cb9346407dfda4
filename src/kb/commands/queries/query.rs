//! `?-`: Datalog queries.

use crate::engine::{Reading, check_safety};
use crate::kb::explain::slips::likely_slips;
use crate::kb::results::{Answers, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{Binding, Field, Literal, Result, error, message};
use crate::syntax::AnswerOrder;

pub fn query(snapshot: &Snapshot, body: &[Literal], order: &AnswerOrder) -> Result<Response> {
    check_safety(&[], body, &[])?;
    let mut vars = Literal::outer_vars(body);
    vars.retain(|var| !var.is_anonymous());
    let column = |&(variable, is_descending)| match vars.iter().position(|&var| var == variable) {
        Some(column) => Ok((column, is_descending)),
        None => Err(error!(order_by_no_column, variable).blaming(variable)),
    };
    let columns = order.by.iter().map(column).collect::<Result<Vec<_>>>()?;
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let mut rows = evaluator.ask(body, &Binding::new(), &vars, Reading::Closed)?;
    let same = Some(evaluator.same_objects()).filter(|same| !same.is_empty() && !asks_for_names(snapshot, body));
    if let Some(same) = same {
        rows = same.once_each(rows);
    }
    let count = rows.len();
    rows.keep_first_by(&columns, order.top.unwrap_or(count));
    let mut notes = likely_slips(snapshot, body, count == 0)?;
    notes.extend((rows.len() < count).then(|| message!(first_answers, shown = rows.len(), count)));
    notes.extend(same.and_then(|same| {
        let name = rows.iter().flatten().find(|&&name| same.has_other_names(name))?;
        Some(message!(objects_listed_once, name, others = Field::list(&same.names(name)[1..])))
    }));
    Ok(Response { notes, ..Response::of(Output::Answers(Answers { query: body.to_vec(), variables: vars, rows })) })
}

/// Whether the query asks which names are one object, and so wants them all.
fn asks_for_names(snapshot: &Snapshot, body: &[Literal]) -> bool {
    let links = snapshot.knowledge().database.links_of_sameness();
    body.iter().any(|literal| matches!(literal, Literal::Atom(atom) if links.contains(&atom.predicate())))
}

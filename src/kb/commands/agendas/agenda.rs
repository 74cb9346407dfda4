//! `agenda`, `why agenda`, `plausibility` and `opinions`.

use std::sync::Arc;

use super::named::replan_named;
use super::planning::{
    PlannedAgenda, agenda_items, measure, overruled_notes, plan_order, refuse_repeats, show_agenda, sum_up_agenda,
    weigh_values,
};
use crate::agenda::Item;
use crate::kb::results::{OpinionRow, Output, PlausibilityRow, Response, WeighedOpinionRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_task;
use crate::model::{Atom, Declaration, Fact, Field, Opinion, Origin, Result, Value, message};
use crate::reduce::{opinions_in, origins_of};
use crate::syntax::AgendaOf;

pub fn agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<Response> {
    Ok(show_agenda(snapshot, plan_agenda(snapshot, of)?))
}

pub fn why_agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<Response> {
    let PlannedAgenda { items, weighing, agenda, notes, .. } = plan_agenda(snapshot, of)?;
    snapshot.budget().check_memory(weighing.opinions.primitives().len() * 512)?;
    let mut rows = Vec::new();
    let mut verdicts: Vec<(bool, usize)> = weighing.opinions.followed(&agenda.order).zip(0..).collect();
    verdicts.sort_unstable();
    let mut last: Option<(&Arc<Opinion>, &[Origin])> = None;
    for (followed, number) in verdicts {
        let (primitive, statement) = (weighing.opinions.primitives()[number], weighing.statement(number));
        last.take_if(|(other, _)| !Arc::ptr_eq(other, statement));
        let (_, origins) = last.get_or_insert_with(|| (statement, origins_of(snapshot.ontology(), statement)));
        rows.push(WeighedOpinionRow {
            verdict: if followed { "followed" } else { "overruled" },
            before: items[primitive.before as usize].clone(),
            after: items[primitive.after as usize].clone(),
            weight: statement.weight,
            origin: origins.to_vec(),
            opinion: statement.clone(),
        });
    }
    Ok(sum_up_agenda(Response { notes, ..Response::of(Output::WeighedOpinions(rows)) }, &agenda, &weighing.opinions))
}

pub fn plausibility(snapshot: &Snapshot, order: &[Value]) -> Result<Response> {
    refuse_repeats(order)?;
    let weighing = weigh_values(snapshot, snapshot.scenario(), order)?;
    let given: Vec<Item> = (0..order.len() as Item).collect();
    let belief = weighing.opinions.belief(&given);
    let [ln_pl, ln_bel] = [belief.ln_pl, belief.ln_bel].map(|ln| ln.is_finite().then(|| measure(ln)));
    let row = PlausibilityRow { pl: measure(belief.pl()), bel: measure(belief.bel()), ln_pl, ln_bel };
    let notes = overruled_notes(snapshot, &Vec::from_iter(order.iter().map(Field::from)), &weighing, &given);
    Ok(Response { notes, ..Response::of(Output::Plausibility(vec![row])) })
}

pub fn list_opinions(snapshot: &Snapshot) -> Response {
    let mut opinions: Vec<_> = opinions_in(snapshot.ontology()).collect();
    opinions.sort_by_cached_key(|opinion| origins_of(snapshot.ontology(), opinion));
    let row = |opinion: &Arc<Opinion>| OpinionRow {
        opinion: Declaration::Opinion(opinion.clone()),
        origin: origins_of(snapshot.ontology(), opinion).to_vec(),
    };
    Response::of(Output::Opinions(opinions.into_iter().map(row).collect()))
}

fn plan_agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<PlannedAgenda> {
    match of {
        AgendaOf::Items(items) => {
            let values = agenda_items(snapshot, snapshot.scenario(), items)?;
            plan_order(
                snapshot,
                values.iter().map(Field::from).collect(),
                weigh_values(snapshot, snapshot.scenario(), &values)?,
            )
        }
        AgendaOf::Steps(task) => plan_steps(snapshot, task),
        AgendaOf::Named(name) => Ok(replan_named(snapshot, *name)?.planned),
    }
}

fn plan_steps(snapshot: &Snapshot, task: &Fact) -> Result<PlannedAgenda> {
    check_task(snapshot, &Atom::from(task), false)?;
    let steps = snapshot.reasoner().competing_steps(snapshot.scenario(), task)?;
    let items = steps.iter().map(|one| message!(step_of_rule, rule = one.rule.name, step = &one.step).into());
    let mut planned =
        plan_order(snapshot, items.collect(), snapshot.reasoner().weigh_steps(snapshot.scenario(), &steps)?)?;
    planned.notes.extend(steps.is_empty().then(|| message!(no_step_applies, task = Field::Task(task.into()))));
    Ok(planned)
}

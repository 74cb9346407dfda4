//! `agenda`, `why agenda`, `plausibility` and `opinions`.

use std::sync::Arc;

use super::named::replan_named;
use super::planning::{
    PlannedAgenda, agenda_items, item_cells, measure, origins_text, overruled_notes, plan_order, refuse_repeats,
    show_agenda, weigh_values,
};
use crate::agenda::Item;
use crate::kb::results::{Layout, Reply};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_task;
use crate::model::{Atom, Cell, Declaration, Fact, Opinion, Result, Table, Value};
use crate::reduce::{opinions_in, origins_of};
use crate::syntax::AgendaOf;

pub fn agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<Reply> {
    Ok(show_agenda(snapshot, plan_agenda(snapshot, of)?))
}

pub fn why_agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<Reply> {
    let PlannedAgenda { items, weighing, agenda, notes, .. } = plan_agenda(snapshot, of)?;
    snapshot.budget().check_memory(weighing.opinions.primitives().len() * 512)?;
    let mut table = Table::new(&["verdict", "before", "after", "weight", "origin", "opinion"]);
    let mut verdicts: Vec<(bool, usize)> = weighing.opinions.followed(&agenda.order).zip(0..).collect();
    verdicts.sort_unstable();
    let mut last: Option<(&Arc<Opinion>, [Cell; 2])> = None;
    for (followed, number) in verdicts {
        let (primitive, statement) = (weighing.opinions.primitives()[number], weighing.statement(number));
        last.take_if(|(other, _)| !Arc::ptr_eq(other, statement));
        let (_, [origin, text]) = last.get_or_insert_with(|| {
            (statement, [origins_text(snapshot, statement).into(), brief_opinion_text(snapshot, statement).into()])
        });
        table.push([
            if followed { "followed" } else { "overruled" }.into(),
            items[primitive.before as usize].clone(),
            items[primitive.after as usize].clone(),
            snapshot.names().cell(statement.weight),
            origin.clone(),
            text.clone(),
        ]);
    }
    Ok(Reply { notes, ..Reply::of(table, Layout::Table) }.summing_up(&agenda, &weighing.opinions))
}

pub fn plausibility(snapshot: &Snapshot, order: &[Value]) -> Result<Reply> {
    refuse_repeats(snapshot, order)?;
    let weighing = weigh_values(snapshot, snapshot.scenario(), order)?;
    let given: Vec<Item> = (0..order.len() as Item).collect();
    let belief = weighing.opinions.belief(&given);
    let logarithm = |ln: f64| Cell::from(ln.is_finite().then(|| measure(ln)));
    let mut table = Table::new(&["pl", "bel", "ln_pl", "ln_bel"]);
    table.push([measure(belief.pl()), measure(belief.bel()), logarithm(belief.ln_pl), logarithm(belief.ln_bel)]);
    let notes = overruled_notes(snapshot, &item_cells(snapshot, order), &weighing, &given);
    Ok(Reply { notes, ..Reply::of(table, Layout::Table) })
}

pub fn list_opinions(snapshot: &Snapshot) -> Reply {
    let mut opinions: Vec<_> = opinions_in(snapshot.ontology()).collect();
    opinions.sort_by_cached_key(|opinion| origins_of(snapshot.ontology(), opinion));
    let mut table = Table::new(&["opinion", "origin"]);
    for opinion in opinions {
        table.push([opinion_text(snapshot, opinion).into(), origins_text(snapshot, opinion).into()]);
    }
    Reply::of(table, Layout::Table)
}

fn plan_agenda(snapshot: &Snapshot, of: &AgendaOf) -> Result<PlannedAgenda> {
    match of {
        AgendaOf::Items(items) => {
            let values = agenda_items(snapshot, snapshot.scenario(), items)?;
            plan_order(snapshot, item_cells(snapshot, &values), weigh_values(snapshot, snapshot.scenario(), &values)?)
        }
        AgendaOf::Steps(task) => plan_steps(snapshot, task),
        AgendaOf::Named(name) => Ok(replan_named(snapshot, *name)?.planned),
    }
}

fn plan_steps(snapshot: &Snapshot, task: &Fact) -> Result<PlannedAgenda> {
    check_task(snapshot, &Atom::from(task), false)?;
    let (steps, names) = (snapshot.reasoner().competing_steps(snapshot.scenario(), task)?, snapshot.names());
    let items = steps.iter().map(|one| format!("{}: {}", one.rule.name, names.printer().step(&one.step)).into());
    let mut planned =
        plan_order(snapshot, items.collect(), snapshot.reasoner().weigh_steps(snapshot.scenario(), &steps)?)?;
    planned.notes.extend(steps.is_empty().then(|| format!("No step applies to {}.", names.printer().task(task))));
    Ok(planned)
}

fn opinion_text(snapshot: &Snapshot, opinion: &Arc<Opinion>) -> String {
    snapshot.names().printer().declaration(&Declaration::Opinion(opinion.clone()))
}

/// Cut short, as a long ranking would otherwise be repeated in full for each of its many pairs.
fn brief_opinion_text(snapshot: &Snapshot, opinion: &Arc<Opinion>) -> String {
    let text = opinion_text(snapshot, opinion);
    text.char_indices().nth(200).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

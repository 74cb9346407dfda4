//! Named agendas, which are stored and worked through item by item. When things change, the order of the items not yet
//! taken (the tail) is repaired.
//!
//! Showing an agenda repairs it but stores nothing, so it leaves no commit for `undo` to take back. The repair is
//! deterministic, so `next` takes the item that was shown.

use std::sync::Arc;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashSet;

use super::planning::{PlannedAgenda, agenda_items, measure, plan_order, show_agenda, weigh_values};
use crate::agenda::{Effort, Item, Replanned};
use crate::kb::results::{NamedAgendaRow, NextRow, Output, Response};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::model::{
    AgendaItems, AgendaProgress, Change, Direction, Field, NamedAgenda, Record, Result, Value, error, message,
};

/// A named agenda as it stands now.
pub struct CurrentAgenda {
    agenda: NamedAgenda,
    pub planned: PlannedAgenda,
    /// If the order had to be repaired: the change in its log plausibility, and whether that took a full search.
    change: Option<(f64, bool)>,
}

/// `agenda ITEMS as NAME.` Under a name in use, it changes the items and keeps the progress.
pub fn name_agenda(transaction: &mut Transaction, name: Value, items: &AgendaItems) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    let mut agenda = NamedAgenda { name, scenario: snapshot.scenario(), items: items.clone(), order: Vec::new() };
    let current = match snapshot.knowledge().teachings.agenda(name) {
        Some((old, _)) if old.scenario != agenda.scenario => {
            return Err(error!(agenda_in_other_scenario, agenda = name, scenario = old.scenario).blaming(name));
        }
        Some((old, progress)) => replan(snapshot, NamedAgenda { order: old.order.clone(), ..agenda }, progress)?,
        None => {
            let values = agenda_items(snapshot, agenda.scenario, items)?;
            let planned = plan_order(
                snapshot,
                values.iter().map(Field::from).collect(),
                weigh_values(snapshot, agenda.scenario, &values)?,
            )?;
            agenda.order = planned.agenda.order.iter().map(|&item| values[item as usize]).collect();
            CurrentAgenda { agenda, planned, change: None }
        }
    };
    keep_agenda(transaction, &current.agenda, current.planned.taken, current.planned.agenda.penalty);
    let snapshot = transaction.snapshot()?;
    let response = with_change(show_agenda(snapshot, current.planned), current.change);
    Ok(response.hinting(message!(hint_next, agenda = name)))
}

pub fn show_named_agenda(snapshot: &Snapshot, name: Value) -> Result<Response> {
    let current = replan_named(snapshot, name)?;
    Ok(with_change(show_agenda(snapshot, current.planned), current.change))
}

/// Takes the first item of the repaired tail.
pub fn take_next(transaction: &mut Transaction, name: Value) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    let CurrentAgenda { agenda, planned, change } = replan_named(snapshot, name)?;
    let mut rows = Vec::new();
    if let Some(&first) = planned.agenda.order.first() {
        let (opinions, order) = (&planned.weighing.opinions, &planned.agenda.order);
        let verdicts = opinions.primitives().iter().zip(opinions.followed(order));
        let still_overruled = verdicts.filter(|(opinion, followed)| !followed && opinion.after != first);
        keep_agenda(
            transaction,
            &agenda,
            planned.taken + 1,
            still_overruled.map(|(one, _)| one.weight.penalty()).sum(),
        );
        let item = planned.items[first as usize].clone();
        rows.push(NextRow { position: planned.taken + 1, item, left: order.len() - 1 });
    }
    Ok(with_change(Response { notes: planned.notes, ..Response::of(Output::Next(rows)) }, change))
}

pub fn list_agendas(snapshot: &Snapshot) -> Response {
    let rows = snapshot.knowledge().teachings.agendas().map(|(agenda, progress)| NamedAgendaRow {
        agenda: agenda.name,
        scenario: agenda.scenario,
        taken: progress.taken as usize,
        planned: agenda.order.len(),
    });
    Response::of(Output::Agendas(rows.collect()))
}

pub fn forget_agenda(transaction: &mut Transaction, name: Value) -> Result<Response> {
    let (agenda, progress) = named_agenda(transaction, name)?;
    for record in [Record::Agenda(agenda.clone()), Record::AgendaProgress(progress)] {
        transaction.apply(Change::Record(Direction::Remove, record));
    }
    Ok(Response::saying(message!(agenda_forgotten, agenda = name)))
}

pub fn replan_named(snapshot: &Snapshot, name: Value) -> Result<CurrentAgenda> {
    let (agenda, progress) = named_agenda(snapshot, name)?;
    replan(snapshot, NamedAgenda::clone(agenda), progress)
}

fn replan(snapshot: &Snapshot, mut agenda: NamedAgenda, progress: AgendaProgress) -> Result<CurrentAgenda> {
    let old_tail = agenda.order.split_off(agenda.order.len().min(progress.taken as usize));
    let items = agenda_items(snapshot, agenda.scenario, &agenda.items)?;
    let mut unplaced: FxHashSet<Value> = items.iter().copied().collect();
    agenda.order.iter().for_each(|taken| _ = unplaced.remove(taken));
    let mut tail: Vec<Value> = old_tail.iter().copied().filter(|item| unplaced.remove(item)).collect();
    let (dropped, added) = (old_tail.len() - tail.len(), unplaced.len());
    tail.extend(items.into_iter().filter(|item| unplaced.contains(item)));

    let weighing = weigh_values(snapshot, agenda.scenario, &tail)?;
    let former = progress.penalty.as_number().and_then(|penalty| penalty.to_f64()).unwrap_or_default();
    let Replanned { agenda: plan, searched } =
        weighing.opinions.replan(former, Effort::default(), snapshot.budget())?;
    let is_reordered = !plan.order.iter().copied().eq(0..tail.len() as Item);
    let ln_change = if (former - plan.penalty).abs() < 1e-6 { 0.0 } else { former - plan.penalty };
    let has_changed = is_reordered || ln_change != 0.0 || dropped + added > 0;

    let mut notes = Vec::new();
    if has_changed {
        let how = Field::Keyword(match (searched, is_reordered) {
            (true, _) => "searched",
            (false, true) => "repaired",
            (false, false) => "kept",
        });
        let former = (ln_change != 0.0).then_some(former);
        notes.push(message!(agenda_replanned, added, dropped, how, former, penalty = plan.penalty));
    }
    let taken = agenda.order.len();
    notes.extend(tail.is_empty().then(|| message!(agenda_finished, taken)));
    agenda.order.extend(plan.order.iter().map(|&item| tail[item as usize]));
    let planned = PlannedAgenda { items: tail.iter().map(Field::from).collect(), weighing, agenda: plan, taken, notes };
    Ok(CurrentAgenda { agenda, planned, change: has_changed.then_some((ln_change, searched)) })
}

fn keep_agenda(transaction: &mut Transaction, agenda: &NamedAgenda, taken: usize, penalty: f64) {
    let penalty = Value::number(Decimal::from_f64_retain(penalty).unwrap_or_default().round_dp(8));
    let progress = AgendaProgress { name: agenda.name, taken: taken as u32, penalty };
    let old =
        transaction.knowledge().teachings.agenda(agenda.name).map(|(agenda, progress)| (agenda.clone(), progress));
    let (old_agenda, old_progress) = old.unzip();
    transaction.with_draft(|draft, _| {
        draft.replace(old_agenda.map(Record::Agenda), Record::Agenda(Arc::new(agenda.clone())));
        draft.replace(old_progress.map(Record::AgendaProgress), Record::AgendaProgress(progress));
    });
}

fn named_agenda(view: &TransactionView, name: Value) -> Result<(&Arc<NamedAgenda>, AgendaProgress)> {
    let teachings = &view.knowledge().teachings;
    teachings.agenda(name).ok_or_else(|| {
        error!(agenda_unknown, agenda = name).suggesting(name, teachings.agendas().map(|(agenda, _)| agenda.name))
    })
}

fn with_change(mut response: Response, change: Option<(f64, bool)>) -> Response {
    if let Some((ln_change, searched)) = change {
        response.summary.extend([("ln_pl_change", measure(ln_change).into()), ("searched", searched.into())]);
    }
    response
}

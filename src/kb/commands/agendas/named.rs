//! Named agendas: kept, worked through item by item, and repaired from their unexecuted tail.
//!
//! Looking at one repairs it but stores nothing, so that `undo` is never spent on a look. The repair
//! has a fixed result, so `next` takes the item that was shown.

use std::sync::Arc;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashSet;

use super::planning::{
    PlannedAgenda, agenda_items, item_cells, measure, plan_order, rounded, show_agenda, weigh_values,
};
use crate::agenda::{Effort, Item, Replanned};
use crate::kb::results::{Layout, Reply, counted};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::model::{
    AgendaItems, AgendaProgress, Cell, Change, Direction, Error, NamedAgenda, Record, Result, Table, Value,
};

/// A named agenda as it stands now.
pub struct CurrentAgenda {
    agenda: NamedAgenda,
    pub planned: PlannedAgenda,
    /// If it had to be repaired: by how much ln Pl changed, and whether that took a full search.
    change: Option<(f64, bool)>,
}

/// `agenda ITEMS as NAME.` Under a name in use, it changes the items and keeps the progress.
pub fn name_agenda(transaction: &mut Transaction, name: Value, items: &AgendaItems) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    let mut agenda = NamedAgenda { name, scenario: snapshot.scenario(), items: items.clone(), order: Vec::new() };
    let current = match snapshot.knowledge().teachings.agenda(name) {
        Some((old, _)) if old.scenario != agenda.scenario => {
            let message = format!("the agenda {name} belongs to the scenario {}; choose another name", old.scenario.0);
            return Err(Error::new(message).blaming(name));
        }
        Some((old, progress)) => replan(snapshot, NamedAgenda { order: old.order.clone(), ..agenda }, progress)?,
        None => {
            let values = agenda_items(snapshot, agenda.scenario, items)?;
            let planned =
                plan_order(snapshot, item_cells(snapshot, &values), weigh_values(snapshot, agenda.scenario, &values)?)?;
            agenda.order = planned.agenda.order.iter().map(|&item| values[item as usize]).collect();
            CurrentAgenda { agenda, planned, change: None }
        }
    };
    keep_agenda(transaction, &current.agenda, current.planned.taken, current.planned.agenda.penalty);
    let snapshot = transaction.snapshot()?;
    let reply = with_change(show_agenda(snapshot, current.planned), current.change);
    Ok(reply.hinting(format!("`next {}.` takes the first item.", snapshot.names().printer().label(name))))
}

pub fn show_named_agenda(snapshot: &Snapshot, name: Value) -> Result<Reply> {
    let current = replan_named(snapshot, name)?;
    Ok(with_change(show_agenda(snapshot, current.planned), current.change))
}

/// Takes the first item of the repaired tail.
pub fn take_next(transaction: &mut Transaction, name: Value) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    let CurrentAgenda { agenda, planned, change } = replan_named(snapshot, name)?;
    let mut reply =
        Reply { notes: planned.notes, ..Reply::of(Table::new(&["position", "item", "left"]), Layout::Table) };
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
        reply.table.push([(planned.taken + 1).into(), item, (order.len() - 1).into()]);
    }
    Ok(with_change(reply, change))
}

pub fn list_agendas(snapshot: &Snapshot) -> Reply {
    let mut table = Table::new(&["agenda", "scenario", "taken", "planned"]);
    for (agenda, progress) in snapshot.knowledge().teachings.agendas() {
        let (taken, all) = (progress.taken as usize, agenda.order.len());
        table.push([Cell::text(agenda.name), Cell::text(agenda.scenario.0), taken.into(), all.into()]);
    }
    Reply::of(table, Layout::Table)
}

pub fn forget_agenda(transaction: &mut Transaction, name: Value) -> Result<Reply> {
    let (agenda, progress) = named_agenda(transaction, name)?;
    for record in [Record::Agenda(agenda.clone()), Record::AgendaProgress(progress)] {
        transaction.apply(Change::Record(Direction::Remove, record));
    }
    Ok(Reply::saying(format!("Forgot the agenda {name}.")))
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
        let news = [(added, "added"), (dropped, "dropped")].into_iter().filter(|&(count, _)| count > 0);
        let news: String = news.map(|(count, what)| format!("{} {what}, ", counted(count, "item"))).collect();
        let how = match (searched, is_reordered) {
            (true, _) => "the rest searched in full",
            (false, true) => "the order repaired",
            (false, false) => "the order kept",
        };
        let (from, to) = (rounded(-former), rounded(-plan.penalty));
        let pl = if ln_change == 0.0 { format!("stays {to}") } else { format!("goes from {from} to {to}") };
        notes.push(format!("Replanned: {news}{how}; ln Pl {pl}."));
    }
    let taken = agenda.order.len();
    notes.extend(tail.is_empty().then(|| format!("Nothing is left, after {}.", counted(taken, "item"))));
    agenda.order.extend(plan.order.iter().map(|&item| tail[item as usize]));
    let planned = PlannedAgenda { items: item_cells(snapshot, &tail), weighing, agenda: plan, taken, notes };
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
        let message = format!("there is no agenda {name}, as `agenda a, b as {name}.` would make");
        Error::new(message).suggesting(name, teachings.agendas().map(|(agenda, _)| agenda.name))
    })
}

fn with_change(mut reply: Reply, change: Option<(f64, bool)>) -> Reply {
    if let Some((ln_change, searched)) = change {
        reply
            .summary
            .extend([("ln_pl_change".to_owned(), measure(ln_change)), ("searched".to_owned(), searched.into())]);
    }
    reply
}

//! Named agendas: kept, worked through item by item, and repaired from their unexecuted tail.
//!
//! Looking at one repairs it but stores nothing, so that `undo` is never spent on a look. The repair
//! has a fixed result, so `next` takes the item that was shown.

use std::sync::Arc;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashSet;

use super::agendas::{Planned, measure, rounded};
use super::reply::counted;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::agenda::{Effort, Item, Replanned};
use crate::model::{
    AgendaItems, AgendaProgress, Cell, Change, Direction, Error, NamedAgenda, Record, Result, Table, Value,
};

/// A named agenda as it stands now.
pub(super) struct Current {
    agenda: NamedAgenda,
    pub planned: Planned,
    /// If it had to be repaired: by how much ln Pl changed, and whether that took a full search.
    change: Option<(f64, bool)>,
}

impl Transaction {
    /// `agenda ITEMS as NAME.` Under a name in use, it changes the items and keeps the progress.
    pub(super) fn name_agenda(&mut self, name: Value, items: &AgendaItems) -> Result<Reply> {
        let mut agenda = NamedAgenda { name, scenario: self.scenario(), items: items.clone(), order: Vec::new() };
        let current = match self.knowledge().teachings.agenda(name) {
            Some((old, _)) if old.scenario != agenda.scenario => {
                let message =
                    format!("the agenda {name} belongs to the scenario {}; choose another name", old.scenario.0);
                return Err(Error::new(message).blaming(name));
            }
            Some((old, progress)) => self.replan(NamedAgenda { order: old.order.clone(), ..agenda }, progress)?,
            None => {
                let values = self.agenda_items(agenda.scenario, items)?;
                let planned = self.planned(self.item_cells(&values), self.weigh_values(agenda.scenario, &values)?)?;
                agenda.order = planned.agenda.order.iter().map(|&item| values[item as usize]).collect();
                Current { agenda, planned, change: None }
            }
        };
        self.keep_agenda(&current.agenda, current.planned.taken, current.planned.agenda.penalty);
        let reply = with_change(self.show_agenda(current.planned), current.change);
        Ok(reply.hinting(format!("`next {}.` takes the first item.", self.voice().printer().label(name))))
    }

    pub(super) fn show_named_agenda(&self, name: Value) -> Result<Reply> {
        let current = self.replan_named(name)?;
        Ok(with_change(self.show_agenda(current.planned), current.change))
    }

    /// Takes the first item of the repaired tail.
    pub(super) fn take_next(&mut self, name: Value) -> Result<Reply> {
        let Current { agenda, planned, change } = self.replan_named(name)?;
        let mut reply =
            Reply { notes: planned.notes, ..Reply::of(Table::new(&["position", "item", "left"]), Layout::Table) };
        if let Some(&first) = planned.agenda.order.first() {
            let (opinions, order) = (&planned.weighing.opinions, &planned.agenda.order);
            let verdicts = opinions.primitives().iter().zip(opinions.followed(order));
            let still_overruled = verdicts.filter(|(opinion, followed)| !followed && opinion.after != first);
            self.keep_agenda(&agenda, planned.taken + 1, still_overruled.map(|(one, _)| one.weight.penalty()).sum());
            let item = planned.items[first as usize].clone();
            reply.table.push([(planned.taken + 1).into(), item, (order.len() - 1).into()]);
        }
        Ok(with_change(reply, change))
    }

    pub(super) fn list_agendas(&self) -> Reply {
        let mut table = Table::new(&["agenda", "scenario", "taken", "planned"]);
        for (agenda, progress) in self.knowledge().teachings.agendas() {
            let (taken, all) = (progress.taken as usize, agenda.order.len());
            table.push([Cell::text(agenda.name), Cell::text(agenda.scenario.0), taken.into(), all.into()]);
        }
        Reply::of(table, Layout::Table)
    }

    pub(super) fn forget_agenda(&mut self, name: Value) -> Result<Reply> {
        let (agenda, progress) = self.named_agenda(name)?;
        for record in [Record::Agenda(agenda.clone()), Record::AgendaProgress(progress)] {
            self.draft.apply(Change::Record(Direction::Remove, record));
        }
        Ok(Reply::saying(format!("Forgot the agenda {name}.")))
    }

    pub(super) fn replan_named(&self, name: Value) -> Result<Current> {
        let (agenda, progress) = self.named_agenda(name)?;
        self.replan(NamedAgenda::clone(agenda), progress)
    }

    fn replan(&self, mut agenda: NamedAgenda, progress: AgendaProgress) -> Result<Current> {
        let old_tail = agenda.order.split_off(agenda.order.len().min(progress.taken as usize));
        let items = self.agenda_items(agenda.scenario, &agenda.items)?;
        let mut unplaced: FxHashSet<Value> = items.iter().copied().collect();
        agenda.order.iter().for_each(|taken| _ = unplaced.remove(taken));
        let mut tail: Vec<Value> = old_tail.iter().copied().filter(|item| unplaced.remove(item)).collect();
        let (dropped, added) = (old_tail.len() - tail.len(), unplaced.len());
        tail.extend(items.into_iter().filter(|item| unplaced.contains(item)));

        let weighing = self.weigh_values(agenda.scenario, &tail)?;
        let former = progress.penalty.as_number().and_then(|penalty| penalty.to_f64()).unwrap_or_default();
        let Replanned { agenda: plan, searched } =
            weighing.opinions.replan(former, Effort::default(), self.budget())?;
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
        let planned = Planned { items: self.item_cells(&tail), weighing, agenda: plan, taken, notes };
        Ok(Current { agenda, planned, change: has_changed.then_some((ln_change, searched)) })
    }

    fn keep_agenda(&mut self, agenda: &NamedAgenda, taken: usize, penalty: f64) {
        let penalty = Value::number(Decimal::from_f64_retain(penalty).unwrap_or_default().round_dp(8));
        let progress = AgendaProgress { name: agenda.name, taken: taken as u32, penalty };
        let old = self.knowledge().teachings.agenda(agenda.name).map(|(agenda, progress)| (agenda.clone(), progress));
        let (old_agenda, old_progress) = old.unzip();
        self.draft.replace(old_agenda.map(Record::Agenda), Record::Agenda(Arc::new(agenda.clone())));
        self.draft.replace(old_progress.map(Record::AgendaProgress), Record::AgendaProgress(progress));
    }

    fn named_agenda(&self, name: Value) -> Result<(&Arc<NamedAgenda>, AgendaProgress)> {
        let teachings = &self.knowledge().teachings;
        teachings.agenda(name).ok_or_else(|| {
            let message = format!("there is no agenda {name}, as `agenda a, b as {name}.` would make");
            Error::new(message).suggesting(name, teachings.agendas().map(|(agenda, _)| agenda.name))
        })
    }
}

fn with_change(mut reply: Reply, change: Option<(f64, bool)>) -> Reply {
    if let Some((ln_change, searched)) = change {
        reply
            .summary
            .extend([("ln_pl_change".to_owned(), measure(ln_change)), ("searched".to_owned(), searched.into())]);
    }
    reply
}

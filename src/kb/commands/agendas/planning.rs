//! Orders items by the opinions on them, and shows the order.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::agenda::{Agenda, Effort, Item, Opinions};
use crate::engine::{Reading, check_safety};
use crate::kb::results::{Layout, Reply, counted};
use crate::kb::snapshot::Snapshot;
use crate::model::{AgendaItems, Binding, Cell, Error, Opinion, Origin, Result, Scenario, Table, Value};
use crate::reduce::{Slate, Weighing, origins_of};

/// How many overruled opinions an agenda's notes name.
const OVERRULED_SHOWN: usize = 5;

/// An agenda with its reasons.
pub struct PlannedAgenda {
    pub items: Vec<Cell>,
    pub weighing: Weighing,
    pub agenda: Agenda,
    /// How many items came before these.
    pub taken: usize,
    pub notes: Vec<String>,
}

impl Reply {
    /// Adds what is known of an agenda as a whole: `penalty`, `optimal` and `overruled`.
    pub fn summing_up(mut self, agenda: &Agenda, opinions: &Opinions) -> Reply {
        let overruled = opinions.followed(&agenda.order).filter(|followed| !followed).count();
        let summary = [("penalty", Cell::Float(agenda.penalty)), ("optimal", agenda.optimal.into())];
        let summary = summary.into_iter().chain([("overruled", overruled.into())]);
        self.summary.extend(summary.map(|(key, cell)| (key.to_owned(), cell)));
        let all = counted(opinions.primitives().len(), "opinion");
        let proof = if agenda.optimal { "no order does better" } else { "the best found, but not proved best" };
        self.noting(match overruled {
            _ if opinions.primitives().is_empty() => "No opinion bears on these items.".to_owned(),
            0 => "It follows every opinion.".to_owned(),
            _ => format!("It overrules {overruled} of {all}, at a penalty of {}; {proof}.", rounded(agenda.penalty)),
        })
    }
}

pub fn show_agenda(snapshot: &Snapshot, planned: PlannedAgenda) -> Reply {
    let PlannedAgenda { items, weighing, agenda, taken, notes } = planned;
    let mut table = Table::new(&["position", "item"]);
    for (position, &item) in (taken + 1..).zip(&agenda.order) {
        table.push([position.into(), items[item as usize].clone()]);
    }
    let mut reply = Reply { notes, ..Reply::of(table, Layout::Table) }.summing_up(&agenda, &weighing.opinions);
    if items.is_empty() {
        reply.notes.pop();
    }
    reply.notes.extend(overruled_notes(snapshot, &items, &weighing, &agenda.order));
    match agenda.penalty > 0.0 {
        true => reply.hinting("`why agenda …` lists every opinion that it follows or overrules."),
        false => reply,
    }
}

/// The items in their given order: as listed, or sorted.
pub fn agenda_items(snapshot: &Snapshot, scenario: Scenario, items: &AgendaItems) -> Result<Vec<Value>> {
    match items {
        AgendaItems::Listed(values) => refuse_repeats(snapshot, values).map(|()| values.clone()),
        AgendaItems::Matching(var, body) => {
            check_safety(&[*var], body, &[])?;
            let mut rows =
                snapshot.reasoner().evaluator(scenario).ask(body, &Binding::new(), &[*var], Reading::Closed)?;
            rows.sort();
            Ok(rows.iter().map(|row| row[0]).collect())
        }
    }
}

pub fn weigh_values(snapshot: &Snapshot, scenario: Scenario, values: &[Value]) -> Result<Weighing> {
    let name = |item: Item| snapshot.spell(values[item as usize]);
    snapshot.reasoner().weigh(scenario, &Slate::of(values.iter().copied().map(Some)), name)
}

pub fn item_cells(snapshot: &Snapshot, values: &[Value]) -> Vec<Cell> {
    let names = snapshot.names();
    values.iter().map(|&value| names.cell(value)).collect()
}

pub fn plan_order(snapshot: &Snapshot, items: Vec<Cell>, weighing: Weighing) -> Result<PlannedAgenda> {
    let agenda = weighing.opinions.plan(Effort::default(), snapshot.budget())?;
    Ok(PlannedAgenda { items, weighing, agenda, taken: 0, notes: Vec::new() })
}

/// A sentence for each of the heaviest opinions that `order` overrules.
pub fn overruled_notes(snapshot: &Snapshot, items: &[Cell], weighing: &Weighing, order: &[Item]) -> Vec<String> {
    let primitives = weighing.opinions.primitives();
    let verdicts = weighing.opinions.followed(order).enumerate();
    let mut numbers: Vec<usize> = verdicts.filter(|(_, followed)| !followed).map(|(number, _)| number).collect();
    numbers.sort_by(|&a, &b| primitives[b].weight.penalty().total_cmp(&primitives[a].weight.penalty()));
    let sentence = |&number: &usize| {
        let (primitive, statement) = (primitives[number], weighing.statement(number));
        let (before, after) = (&items[primitive.before as usize], &items[primitive.after as usize]);
        format!(
            "Overruled: {before} before {after}, weight {} ({}).",
            statement.weight,
            origins_text(snapshot, statement)
        )
    };
    let more = numbers.len().saturating_sub(OVERRULED_SHOWN);
    let rest = (more > 0).then(|| format!("Overruled: {more} more, none of greater weight."));
    numbers.iter().take(OVERRULED_SHOWN).map(sentence).chain(rest).collect()
}

pub fn refuse_repeats(snapshot: &Snapshot, values: &[Value]) -> Result<()> {
    let mut seen = FxHashSet::default();
    let Some(&twice) = values.iter().find(|&&value| !seen.insert(value)) else { return Ok(()) };
    Err(Error::new(format!("{} is listed twice", snapshot.spell(twice))).blaming(twice))
}

pub fn origins_text(snapshot: &Snapshot, opinion: &Arc<Opinion>) -> String {
    origins_of(snapshot.ontology(), opinion).iter().map(Origin::to_string).collect::<Vec<_>>().join(", ")
}

/// To three decimals, or three digits if it is small.
pub fn rounded(number: f64) -> String {
    if number != 0.0 && number.abs() < 0.001 {
        return format!("{number:.2e}");
    }
    ((number * 1000.0).round() / 1000.0 + 0.0).to_string()
}

/// Without the last digits, which are only the rounding of logarithms.
pub fn measure(number: f64) -> Cell {
    Cell::Float(format!("{number:.11e}").parse().unwrap_or(number))
}

//! Orders items by the opinions on them, and shows the order.

use rustc_hash::FxHashSet;

use crate::agenda::{Agenda, Effort, Item, Opinions};
use crate::engine::{Reading, check_safety};
use crate::kb::results::{AgendaRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{AgendaItems, Binding, Field, Message, Result, Scenario, Value, error, message};
use crate::reduce::{ItemsToOrder, WeighedOpinions, origins_of};

/// How many overruled opinions an agenda's notes name.
const OVERRULED_SHOWN: usize = 5;

/// An agenda with its reasons.
pub struct PlannedAgenda {
    pub items: Vec<Field>,
    pub weighing: WeighedOpinions,
    pub agenda: Agenda,
    /// How many items have already been taken from the agenda.
    pub taken: usize,
    pub notes: Vec<Message>,
}

/// Adds what is known of an agenda as a whole: `penalty`, `optimal` and `overruled`.
pub fn sum_up_agenda(mut response: Response, agenda: &Agenda, opinions: &Opinions) -> Response {
    let (penalty, is_optimal, all) = (agenda.penalty, agenda.optimal, opinions.primitives().len());
    let overruled = opinions.followed(&agenda.order).filter(|followed| !followed).count();
    response.summary.extend([
        ("penalty", penalty.into()),
        ("optimal", is_optimal.into()),
        ("overruled", overruled.into()),
    ]);
    response.noting(match overruled {
        _ if all == 0 => message!(no_opinion_applies),
        0 => message!(all_opinions_followed),
        _ => message!(opinions_overruled, overruled, all, penalty, is_optimal),
    })
}

pub fn show_agenda(snapshot: &Snapshot, planned: PlannedAgenda) -> Response {
    let PlannedAgenda { items, weighing, agenda, taken, notes } = planned;
    let rows = (taken + 1..)
        .zip(&agenda.order)
        .map(|(position, &item)| AgendaRow { position, item: items[item as usize].clone() });
    let mut response =
        sum_up_agenda(Response { notes, ..Response::of(Output::Agenda(rows.collect())) }, &agenda, &weighing.opinions);
    if items.is_empty() {
        response.notes.pop();
    }
    response.notes.extend(overruled_notes(snapshot, &items, &weighing, &agenda.order));
    response.hinting((agenda.penalty > 0.0).then(|| message!(hint_why_agenda)))
}

/// The items in their given order: as listed, or sorted.
pub fn agenda_items(snapshot: &Snapshot, scenario: Scenario, items: &AgendaItems) -> Result<Vec<Value>> {
    match items {
        AgendaItems::Listed(values) => refuse_repeats(values).map(|()| values.clone()),
        AgendaItems::Matching(var, body) => {
            check_safety(&[*var], body, &[])?;
            let mut rows =
                snapshot.reasoner().evaluator(scenario).ask(body, &Binding::new(), &[*var], Reading::Closed)?;
            rows.sort();
            Ok(rows.iter().map(|row| row[0]).collect())
        }
    }
}

pub fn weigh_values(snapshot: &Snapshot, scenario: Scenario, values: &[Value]) -> Result<WeighedOpinions> {
    let name = |item: Item| values[item as usize].to_string();
    snapshot.reasoner().weigh(scenario, &ItemsToOrder::of(values.iter().copied().map(Some)), name)
}

pub fn plan_order(snapshot: &Snapshot, items: Vec<Field>, weighing: WeighedOpinions) -> Result<PlannedAgenda> {
    let agenda = weighing.opinions.plan(Effort::default(), snapshot.budget())?;
    Ok(PlannedAgenda { items, weighing, agenda, taken: 0, notes: Vec::new() })
}

/// A sentence for each of the heaviest opinions that `order` overrules.
pub fn overruled_notes(
    snapshot: &Snapshot,
    items: &[Field],
    weighing: &WeighedOpinions,
    order: &[Item],
) -> Vec<Message> {
    let primitives = weighing.opinions.primitives();
    let verdicts = weighing.opinions.followed(order).enumerate();
    let mut numbers: Vec<usize> = verdicts.filter(|(_, followed)| !followed).map(|(number, _)| number).collect();
    numbers.sort_by(|&a, &b| primitives[b].weight.penalty().total_cmp(&primitives[a].weight.penalty()));
    let sentence = |&number: &usize| {
        let (primitive, statement) = (primitives[number], weighing.statement(number));
        let [before, after] = [primitive.before, primitive.after].map(|item| items[item as usize].clone());
        let origins = origins_of(snapshot.ontology(), statement).to_vec();
        message!(opinion_overruled, before, after, weight = statement.weight, origins)
    };
    let more = numbers.len().saturating_sub(OVERRULED_SHOWN);
    let rest = (more > 0).then(|| message!(more_opinions_overruled, count = more));
    numbers.iter().take(OVERRULED_SHOWN).map(sentence).chain(rest).collect()
}

pub fn refuse_repeats(values: &[Value]) -> Result<()> {
    let mut seen = FxHashSet::default();
    let Some(&twice) = values.iter().find(|&&value| !seen.insert(value)) else { return Ok(()) };
    Err(error!(item_listed_twice, item = twice).blaming(twice))
}

/// Rounds to 12 significant digits, to hide the floating-point error of logarithms.
pub fn measure(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}

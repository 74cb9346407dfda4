//! `decide`: a value for every object whose outcome is not known.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::kb::results::{Layout, Reply, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_arity, check_decidable, check_decided};
use crate::kb::transaction::Transaction;
use crate::learn::define_outcome;
use crate::model::{
    Cell, Change, Confidence, Declaration, Direction, Error, FactBatch, Predicate, Result, Source, Table, Value,
};
use crate::reduce::Decision;

const COLUMNS: [&str; 6] = ["object", "value", "confidence", "rule", "needs", "leaning"];

pub fn decide(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<Reply> {
    Ok(decide_all(snapshot, outcome, among)?.0)
}

/// Also stores the decisions, as values of `feature`.
pub fn decide_into(transaction: &mut Transaction, outcome: Value, among: Value, feature: Value) -> Result<Reply> {
    let (reply, decisions) = decide_all(transaction.snapshot()?, outcome, among)?;
    store_decisions(transaction, outcome, feature, &decisions)?;
    let stored = decisions.iter().filter(|decision| decision.value.is_some()).count();
    let (stored, feature) = (counted(stored, "value"), transaction.spell(feature));
    Ok(reply.noting(format!("Stored {stored} as {feature}; `learn` will never read it.")))
}

fn decide_all(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<(Reply, Vec<Decision>)> {
    check_decided(snapshot, outcome)?;
    let (objects, concept) = undecided_objects(snapshot, outcome, among)?;
    let decisions = snapshot.reasoner().decide(snapshot.scenario(), outcome, &objects, concept)?;

    let (names, mut table) = (snapshot.names(), Table::new(&COLUMNS));
    snapshot.budget().check_memory(decisions.len() * 12 * size_of::<Cell>())?;
    for decision in &decisions {
        table.push([
            names.cell(decision.object),
            decision.value.map(|value| names.cell(value)).into(),
            Cell::text(decision.confidence),
            decision.source().map(Cell::text).into(),
            Cell::list(names.needs(&decision.needs)),
            decision.leaning.map(|value| names.cell(value)).into(),
        ]);
    }
    Ok((summarise_decisions(snapshot, outcome, among, table, &decisions), decisions))
}

/// The instances of a concept that have no stated outcome, sorted, and that concept. One object
/// can stand in the place of the concept.
pub fn undecided_objects(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<(Vec<Value>, Option<Value>)> {
    let (reasoner, scenario) = (snapshot.reasoner(), snapshot.scenario());
    if !snapshot.ontology().knows(Predicate::concept(among)) {
        if snapshot.ontology().knows(Predicate::feature(among)) {
            return Err(Error::new(format!("`{among}` is a feature; give a concept, or one object")).blaming(among));
        }
        let is_open = reasoner.stated_value(scenario, outcome, among).is_none();
        return match snapshot.names().unheard_of(among) {
            None if is_open => check_decidable(snapshot, outcome, among).map(|()| (vec![among], None)),
            None => Ok((Vec::new(), None)),
            Some(slip) if slip.message().ends_with('?') => Err(slip),
            Some(slip) => Err(slip.suggesting(among, snapshot.ontology().predicates().iter().map(|known| known.name))),
        };
    }
    Ok((reasoner.undecided(scenario, outcome, among)?, Some(among)))
}

fn summarise_decisions(
    snapshot: &Snapshot,
    outcome: Value,
    among: Value,
    table: Table,
    decisions: &[Decision],
) -> Reply {
    let (names, lists) = (snapshot.names(), snapshot.knowledge().teachings.lists(outcome));
    let [outcome, among] = [outcome, among].map(|name| names.printer().value(name));
    let Some(first) = decisions.iter().min_by_key(|decision| decision.confidence) else {
        return Reply::of(table, Layout::Notes)
            .noting(format!("Nothing is left to decide: {outcome} is known for {among}."));
    };
    let levels = [Confidence::Judged, Confidence::Sure, Confidence::Plausible, Confidence::Guess, Confidence::Unknown];
    let counts = levels.map(|level| (decisions.iter().filter(|decision| decision.confidence == level).count(), level));
    let counts = counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, level)| format!("{count} {level}"));

    let mut reply = Reply::of(table, Layout::Columns(&COLUMNS)).noting(format!(
        "{}: {}.",
        counted(decisions.len(), "decision"),
        listed(counts, 5)
    ));

    let contested = decisions.iter().filter(|decision| decision.is_contested);
    let contested = listed(contested.map(|decision| names.printer().value(decision.object)), 5);
    reply
        .notes
        .extend((!contested.is_empty()).then(|| format!("Clauses disagree about {contested}; the first one decided.")));
    let unseen =
        listed(decisions.iter().flat_map(|decision| &decision.unseen).map(|fact| names.printer().fact(fact)), 5);
    reply.notes.extend((!unseen.is_empty()).then(|| {
        format!(
            "No past decision had a value like {unseen}. Correct it, or decide such a case yourself and learn again."
        )
    }));
    let open = decisions.iter().filter(|decision| !decision.is_made()).count();
    let learned_for = listed(lists.iter().map(|list| names.printer().value(list.concept)), 5);
    reply.notes.extend((open > 0).then(|| match learned_for.is_empty() {
        true => format!("No rule gives a value for {open}; `learn {outcome}.` would, from past decisions."),
        false => format!("No rule gives a value for {open}. The learned rules decide only for {learned_for}."),
    }));
    let why = format!("`why {outcome}({}).` explains one", names.printer().value(first.object));
    reply.hinting(match first.confidence {
        Confidence::Sure | Confidence::Judged => format!("{why}."),
        _ => format!("{why}; `ask {outcome} for {among}.` says what to find out."),
    })
}

/// Replaces what an earlier `into` stored for these objects.
fn store_decisions(
    transaction: &mut Transaction,
    outcome: Value,
    feature: Value,
    decisions: &[Decision],
) -> Result<()> {
    let (scenario, predicate, knowledge) =
        (transaction.scenario(), Predicate::feature(feature), transaction.knowledge().clone());
    check_arity(transaction, predicate)?;
    let mut definition = Arc::unwrap_or_clone(transaction.with_draft(|draft, _| define_outcome(draft, outcome))?);
    if !definition.stored_in.contains(&feature) {
        let has_facts = knowledge.database.relations().iter().any(|&(_, other, _)| other == predicate);
        let is_derived =
            transaction.ontology().about(feature).any(|declaration| matches!(declaration, Declaration::Clause(_)));
        if feature == outcome || has_facts || is_derived {
            let cause =
                if feature == outcome { "would pass for past decisions" } else { "would mix with what it holds" };
            let message = format!(
                "stored in `{feature}`, the decisions {cause}; give a new name, as in `into proposed_{outcome}`"
            );
            return Err(Error::new(message).blaming(feature));
        }
        definition.stored_in.push(feature);
        transaction.with_draft(|draft, _| draft.put_outcome(definition));
    }
    let [mut old, mut new] = [(); 2].map(|()| FactBatch::new(scenario, Source::TYPED, predicate));
    decisions.iter().filter_map(|decision| Some([decision.object, decision.value?])).for_each(|row| new.push(&row, 0));
    let objects: FxHashSet<Value> = decisions.iter().map(|decision| decision.object).collect();
    let pattern = [Some(decisions).filter(|all| all.len() == 1).map(|only| only[0].object), None];
    for (fact, origin) in knowledge.database.stated(scenario, predicate, &pattern) {
        if origin.source == Source::TYPED && objects.contains(&fact.values[0]) {
            old.push(&fact.values, origin.line);
        }
    }
    if !old.is_empty() {
        transaction.apply(Change::Facts(Direction::Remove, Arc::new(old)));
    }
    transaction.state_all(new);
    Ok(())
}

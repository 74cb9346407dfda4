//! `decide`: a value for every object whose outcome is not known.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::kb::results::{DecisionRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_arity, check_decidable, check_decided};
use crate::kb::transaction::Transaction;
use crate::learn::define_outcome;
use crate::model::{
    Cell, Change, Confidence, Declaration, Direction, FactBatch, Field, Message, Predicate, Result, Source, Value,
    error, message,
};
use crate::reduce::Decision;

pub fn decide(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<Response> {
    Ok(decide_all(snapshot, outcome, among)?.0)
}

/// Like `decide`, and also stores the decisions as values of `feature`.
pub fn decide_into(transaction: &mut Transaction, outcome: Value, among: Value, feature: Value) -> Result<Response> {
    let (response, decisions) = decide_all(transaction.snapshot()?, outcome, among)?;
    store_decisions(transaction, outcome, feature, &decisions)?;
    let stored = decisions.iter().filter(|decision| decision.value.is_some()).count();

    Ok(response.noting(message!(decisions_stored, count = stored, feature)))
}

fn decide_all(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<(Response, Vec<Decision>)> {
    check_decided(snapshot, outcome)?;
    let (objects, concept) = undecided_objects(snapshot, outcome, among)?;
    let decisions = snapshot.reasoner().decide(snapshot.scenario(), outcome, &objects, concept)?;

    snapshot.budget().check_memory(decisions.len() * (12 * size_of::<Cell>() + size_of::<DecisionRow>()))?;
    let rows = decisions.iter().map(DecisionRow::of);
    let response = Response::of(Output::Decisions(rows.collect()));
    Ok((summarise_decisions(snapshot, outcome, among, response, &decisions)?, decisions))
}

/// The instances of a concept that have no stated outcome, sorted, and that concept. One object
/// can stand in the place of the concept.
pub fn undecided_objects(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<(Vec<Value>, Option<Value>)> {
    let (reasoner, scenario) = (snapshot.reasoner(), snapshot.scenario());
    if !snapshot.ontology().knows(Predicate::concept(among)) {
        if snapshot.ontology().knows(Predicate::feature(among)) {
            return Err(error!(feature_in_place_of_concept, name = among).blaming(among));
        }
        let is_open = reasoner.stated_value(scenario, outcome, among).is_none();
        return match snapshot.names().unheard_of(among) {
            None if is_open => check_decidable(snapshot, outcome, among).map(|()| (vec![among], None)),
            None => Ok((Vec::new(), None)),
            Some(slip) if !slip.suggestions().is_empty() => Err(slip),
            Some(slip) => Err(slip.suggesting(among, snapshot.ontology().predicates().iter().map(|known| known.name))),
        };
    }
    Ok((reasoner.undecided(scenario, outcome, among)?, Some(among)))
}

fn summarise_decisions(
    snapshot: &Snapshot,
    outcome: Value,
    among: Value,
    response: Response,
    decisions: &[Decision],
) -> Result<Response> {
    let Some(first) = decisions.iter().min_by_key(|decision| decision.confidence) else {
        return Ok(response.noting(message!(nothing_to_decide, outcome, among)));
    };
    let objects =
        Field::first(5, decisions.iter().filter(|decision| decision.is_contested).map(|decision| decision.object));
    let facts = Field::first(5, decisions.iter().flat_map(|decision| &decision.unseen));
    let unmade =
        Vec::from_iter(decisions.iter().filter(|decision| !decision.is_made()).map(|decision| decision.object));
    let by_rules = snapshot.reasoner().apply_rules(snapshot.scenario(), outcome, &unmade)?;
    let overruled =
        Vec::from_iter(by_rules.iter().filter(|decision| decision.is_made()).map(|decision| decision.object));
    let open = unmade.len() - overruled.len();
    let concepts = Field::first(5, snapshot.knowledge().teachings.lists(outcome).iter().map(|list| list.concept));
    let is_sure = matches!(first.confidence, Confidence::Sure | Confidence::Judged);
    Ok(response
        .noting(count_levels(|confidence| {
            decisions.iter().filter(|decision| decision.confidence == confidence).count()
        }))
        .noting((!objects.is_empty()).then(|| message!(clauses_disagree, objects)))
        .noting((!facts.is_empty()).then(|| message!(values_unseen, facts)))
        .noting((open > 0).then(|| message!(objects_without_rule, count = open, outcome, concepts)))
        .noting((!overruled.is_empty()).then(|| message!(all_values_rejected, objects = Field::first(5, overruled))))
        .hinting(message!(hint_why_decided, outcome, object = first.object, among, is_sure)))
}

/// A note on how many decisions have each confidence.
pub fn count_levels(count: impl Fn(Confidence) -> usize) -> Message {
    let levels = [Confidence::Judged, Confidence::Sure, Confidence::Plausible, Confidence::Guess, Confidence::Unknown];
    let counts = levels.map(|confidence| (confidence, count(confidence))).into_iter().filter(|&(_, count)| count > 0);
    let levels = counts.clone().map(|(confidence, count)| message!(confidence_count, count, confidence));
    message!(decisions_counted, count = counts.map(|level| level.1).sum::<usize>(), levels = Field::list(levels))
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
            return Err(error!(
                decisions_need_new_feature,
                feature,
                is_outcome = feature == outcome,
                option = Field::Code(format!("into proposed_{outcome}"))
            )
            .blaming(feature));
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

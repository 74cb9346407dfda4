//! `ask`: what to find out next, as rows or as a worksheet.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::decide::undecided_objects;
use crate::kb::explain::rule_lists::why_finished;
use crate::kb::results::{Output, QuestionRow, Response, Worksheet};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_outcome;
use crate::learn::{Next, Topic, elicitations, questions};
use crate::model::{Confidence, Message, Predicate, Result, Value, message};
use crate::reduce::Decision;

const USUAL_TOP: usize = 10;
/// For a feature with more values than this, no choices are offered.
const MOST_CHOICES: usize = 12;

/// The questions whose answers would help most, the best first.
pub fn ask(snapshot: &Snapshot, outcome: Value, among: Value, top: Option<usize>) -> Result<Response> {
    let (mut rows, finished) = questions_to_ask(snapshot, outcome, among, top)?;
    let learn_for = concept_to_learn_for(snapshot, outcome, among)?;
    let mut known = BTreeMap::new();
    for row in &mut rows {
        let of_feature = || (Vec::from_iter(likely_values(snapshot, row.feature)), kind_asked(snapshot, row.feature));
        (row.choices, row.kind) = known.entry(row.feature).or_insert_with(of_feature).clone();
        row.learn_for = learn_for;
    }
    let hint = rows.first().map(|&QuestionRow { feature, object, kind, .. }| {
        message!(hint_answer, feature, object, is_concept = kind == Some("concept"), outcome, concept = learn_for)
    });
    let mut response = Response::of(Output::Questions(rows)).if_empty(message!(nothing_to_ask)).hinting(hint);
    response.notes.extend(finished);
    Ok(response)
}

/// The kind of value that is asked for; `concept` if the question is whether the object is in a concept.
fn kind_asked(snapshot: &Snapshot, name: Value) -> Option<&'static str> {
    match snapshot.ontology().knows(Predicate::feature(name)) {
        true => {
            snapshot.reasoner().stated_values(snapshot.scenario(), name).next().map(|(_, value)| value.kind().keyword())
        }
        false => snapshot.ontology().knows(Predicate::concept(name)).then_some("concept"),
    }
}

/// A row for each object and a column for each feature that is asked about, with what is known
/// filled in, so that the completed sheet can be imported.
pub fn ask_as_worksheet(snapshot: &Snapshot, outcome: Value, among: Value, top: Option<usize>) -> Result<Response> {
    let (mut asked, _) = questions_to_ask(snapshot, outcome, among, top)?;
    // Leave out questions about concepts: a blank in a column of concepts is filled in its own table.
    asked.retain(|asked| asked.feature == outcome || snapshot.ontology().knows(Predicate::feature(asked.feature)));
    let features = Vec::from_iter(BTreeSet::from_iter(asked.iter().map(|asked| asked.feature)));
    let mut listed = BTreeSet::new();
    let objects = asked.iter().map(|asked| asked.object).filter(|&object| listed.insert(object));
    let known = |object| {
        features.iter().map(|&feature| snapshot.reasoner().stated_value(snapshot.scenario(), feature, object)).collect()
    };
    let rows = objects.map(|object| (object, known(object))).collect();
    Ok(Response::of(Output::Worksheet(Worksheet { features, rows })).noting(message!(fill_in_worksheet)))
}

/// The questions as rows. `choices`, `kind` and `learn_for` are left empty, as a worksheet does not need them. Also
/// says of which adopted features enough is known.
fn questions_to_ask(
    snapshot: &Snapshot,
    outcome: Value,
    among: Value,
    top: Option<usize>,
) -> Result<(Vec<QuestionRow>, Vec<Message>)> {
    check_outcome(snapshot, outcome)?;
    let (objects, concept) = undecided_objects(snapshot, outcome, among)?;
    let reasoner = snapshot.reasoner();
    let (decisions, most) =
        (reasoner.decide(snapshot.scenario(), outcome, &objects, concept)?, top.unwrap_or(USUAL_TOP));
    let questions = questions(reasoner, snapshot.scenario(), outcome, &decisions, most)?;
    let asked = questions.into_iter().map(|question| {
        let decided = &decisions[question.decision];
        let (object, feature, reason) = match question.topic {
            Topic::Missing(need) => (need.subject, need.feature, message!(asked_as_needed, object = decided.object)),
            Topic::Outcome { likely } => {
                let reason = match (decided.unseen.first(), &likely[..], decided.value) {
                    (Some(fact), ..) => {
                        message!(asked_as_unseen, feature = fact.name, value = fact.values[1])
                    }
                    (_, [], _) => message!(asked_as_unlearned),
                    _ if decided.confidence == Confidence::Guess => message!(asked_as_uncovered),
                    (_, [_], Some(value)) => message!(asked_to_confirm, value),
                    (_, [only], None) => message!(asked_to_confirm, value = only),
                    _ => message!(asked_as_uncertain, values = likely),
                };
                (decided.object, outcome, reason)
            }
        };
        QuestionRow { teaches: feature == outcome, ..question_row(object, feature, reason, decided) }
    });
    let mut rows = Vec::from_iter(asked.enumerate());
    let mut finished = Vec::new();
    let lists = snapshot.knowledge().teachings.lists(outcome);
    for list in lists.iter().filter(|list| concept.is_some_and(|concept| lists.len() == 1 || list.concept == concept)) {
        for elicitation in elicitations(reasoner, outcome, list)? {
            finished.extend(why_finished(&elicitation));
            let Next::Ask(objects) = &elicitation.next else { continue };
            let telling = objects.iter().map(|one| {
                let reason = message!(asked_to_learn, object = one.decision.object);
                QuestionRow { teaches: true, ..question_row(one.object, elicitation.feature, reason, &one.decision) }
            });
            rows.extend(telling.enumerate());
        }
    }
    // The kinds of question take turns.
    rows.sort_by_key(|&(turn, _)| turn);
    let mut asked = FxHashSet::default();
    let rows = rows.into_iter().map(|(_, row)| row).filter(|row| asked.insert((row.object, row.feature)));
    Ok((rows.take(most).collect(), finished))
}

fn question_row(object: Value, feature: Value, reason: Message, decided: &Decision) -> QuestionRow {
    QuestionRow {
        object,
        feature,
        reason,
        decision: decided.value,
        confidence: decided.confidence,
        subject: object,
        predicate: feature,
        choices: Vec::new(),
        kind: None,
        learn_for: None,
        teaches: false,
    }
}

/// The concept to name in `learn … for`, if one is needed: the outcome belongs to several concepts, or was learned for
/// a part of one.
fn concept_to_learn_for(snapshot: &Snapshot, outcome: Value, among: Value) -> Result<Option<Value>> {
    let (objects, concept) = undecided_objects(snapshot, outcome, among)?;
    let plans =
        snapshot.reasoner().plans_for(snapshot.scenario(), outcome, &objects[..objects.len().min(1)], concept)?;
    let own = plans.first().and_then(|(plan, _)| plan.list).or(concept);
    let lists = snapshot.knowledge().teachings.lists(outcome).iter().map(|list| list.concept);
    let owners = BTreeSet::from_iter(snapshot.ontology().tables_with(outcome).chain(lists));
    Ok(own.filter(|own| owners.len() > 1 && owners.contains(own)))
}

fn likely_values(snapshot: &Snapshot, feature: Value) -> BTreeSet<Value> {
    let mut values = FxHashSet::default();
    for (_, value) in snapshot.reasoner().stated_values(snapshot.scenario(), feature) {
        if values.insert(value) && values.len() > MOST_CHOICES {
            return BTreeSet::new();
        }
    }
    values.into_iter().collect()
}

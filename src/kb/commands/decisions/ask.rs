//! `ask`: what to find out next, as rows or as a worksheet.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::decide::undecided_objects;
use crate::kb::results::{Layout, Reply};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_outcome;
use crate::learn::{Topic, questions};
use crate::model::{Cell, Confidence, Predicate, Result, Table, Value};

const USUAL_TOP: usize = 10;
/// A feature with more values than this has no likely ones to offer.
const MOST_CHOICES: usize = 12;
const COLUMNS: [&str; 10] =
    ["object", "feature", "reason", "decision", "confidence", "subject", "predicate", "choices", "kind", "learn_for"];

/// One row of the answer.
struct AskRow {
    object: Value,
    feature: Value,
    reason: String,
    value: Option<Value>,
    confidence: Confidence,
}

/// `subject`, `predicate` and `choices` are as they would be typed, for an interview; `kind` is that of
/// the feature's values, and `learn_for` the concept to learn for once they are known.
pub fn ask(snapshot: &Snapshot, outcome: Value, among: Value, top: Option<usize>) -> Result<Reply> {
    let (names, mut table) = (snapshot.names(), Table::new(&COLUMNS));
    let typed = |value| names.printer().value(value);
    let asked = questions_to_ask(snapshot, outcome, among, top)?;
    let learn_for = concept_to_learn_for(snapshot, outcome, among)?;
    let features = BTreeSet::from_iter(asked.iter().map(|asked| asked.feature));
    let choices = Vec::from_iter(features.iter().map(|&feature| (feature, likely_values(snapshot, feature))));
    for asked in &asked {
        let choices = choices.iter().filter(|(feature, _)| *feature == asked.feature).flat_map(|(_, values)| values);
        table.push([
            names.cell(asked.object),
            names.cell(asked.feature),
            Cell::text(&asked.reason),
            asked.value.map(|value| names.cell(value)).into(),
            Cell::text(asked.confidence),
            typed(asked.object).into(),
            typed(asked.feature).into(),
            Cell::list(choices.map(|&value| typed(value))),
            kind_asked(snapshot, asked.feature).into(),
            learn_for.map(typed).into(),
        ]);
    }
    let Some(first) = asked.first() else {
        return Ok(Reply::of(table, Layout::Notes).noting("There is nothing to ask."));
    };
    let (feature, object) = (typed(first.feature), typed(first.object));
    let answer = match kind_asked(snapshot, first.feature).as_deref() {
        Some("concept") => format!("`{feature}({object}).` or `no {feature}({object}).`"),
        _ => format!("`{feature}({object}, …).`"),
    };
    let whom = learn_for.map(|concept| format!(" for {}", typed(concept))).unwrap_or_default();
    let hint = format!("Answer by stating {answer}, then `learn {}{whom}.` again.", typed(outcome));
    Ok(Reply::of(table, Layout::Columns(&["object", "feature", "reason"])).hinting(hint))
}

/// The kind of value that is asked for; `concept` if the question is whether the object is in a concept.
fn kind_asked(snapshot: &Snapshot, name: Value) -> Option<String> {
    match snapshot.ontology().knows(Predicate::feature(name)) {
        true => snapshot
            .reasoner()
            .stated_values(snapshot.scenario(), name)
            .next()
            .map(|(_, value)| value.kind().to_string()),
        false => snapshot.ontology().knows(Predicate::concept(name)).then(|| "concept".to_owned()),
    }
}

/// A row for each object and a column for each feature that is asked about, with what is known
/// filled in, so that the completed sheet can be imported.
pub fn ask_as_worksheet(snapshot: &Snapshot, outcome: Value, among: Value, top: Option<usize>) -> Result<Reply> {
    let (names, mut asked) = (snapshot.names(), questions_to_ask(snapshot, outcome, among, top)?);
    // A blank in a column of concepts is filled in its own table.
    asked.retain(|asked| asked.feature == outcome || snapshot.ontology().knows(Predicate::feature(asked.feature)));
    let features = Vec::from_iter(BTreeSet::from_iter(asked.iter().map(|asked| asked.feature)));
    let mut table = Table::new(&["object"]);
    table.columns.extend(features.iter().map(|&feature| names.printer().bare(feature)));
    let mut listed = BTreeSet::new();
    for object in asked.iter().map(|asked| asked.object).filter(|&object| listed.insert(object)) {
        let known =
            features.iter().map(|&feature| snapshot.reasoner().stated_value(snapshot.scenario(), feature, object));
        table.push(Vec::from_iter(
            [Some(object)].into_iter().chain(known).map(|value| value.map(|value| names.cell(value)).into()),
        ));
    }
    Ok(Reply::of(table, Layout::Table).noting("Fill in the blanks that you can, then import the sheet."))
}

fn questions_to_ask(snapshot: &Snapshot, outcome: Value, among: Value, top: Option<usize>) -> Result<Vec<AskRow>> {
    check_outcome(snapshot, outcome)?;
    let (objects, concept) = undecided_objects(snapshot, outcome, among)?;
    let (reasoner, names) = (snapshot.reasoner(), snapshot.names());
    let typed = |value| names.printer().value(value);
    let decisions = reasoner.decide(snapshot.scenario(), outcome, &objects, concept)?;
    let questions = questions(reasoner, snapshot.scenario(), outcome, &decisions, top.unwrap_or(USUAL_TOP))?;
    let asked = questions.into_iter().map(|question| {
        let decided = &decisions[question.decision];
        let (object, feature, reason) = match question.topic {
            Topic::Missing(need) => {
                (need.subject, need.feature, format!("the decision on {} hangs on it", typed(decided.object)))
            }
            Topic::Outcome { likely } => {
                let reason = match (decided.unseen.first(), &likely[..], decided.value) {
                    (Some(fact), ..) => {
                        format!("no past decision had {} {}", typed(fact.name), typed(fact.values[1]))
                    }
                    (_, [], _) => "nothing is learned yet".to_owned(),
                    _ if decided.confidence == Confidence::Guess => "no rule applies".to_owned(),
                    (_, [_], Some(value)) => format!("to confirm {}", typed(value)),
                    (_, [only], None) => format!("to confirm {}", typed(*only)),
                    _ => format!("it could be {}", Vec::from_iter(likely.into_iter().map(typed)).join(" or ")),
                };
                (decided.object, outcome, reason)
            }
        };
        AskRow { object, feature, reason, value: decided.value, confidence: decided.confidence }
    });
    Ok(asked.collect())
}

/// The concept that `learn` must be told, as the outcome belongs to several or was learned for a part of one.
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

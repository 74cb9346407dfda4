//! Refuses a change that was made on what an earlier commit showed, if that has changed since.
//!
//! Later commits about other things do not count, so that colleagues can work side by side.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::replay::state_at;
use super::undo::describe;
use crate::kb::history::State;
use crate::kb::snapshot::TransactionView;
use crate::model::{
    Case, CaseKind, Change, Declaration, Direction, ErrorKind, Fact, Kind, Message, Predicate, Record, Result, Source,
    Value, error, message,
};
use crate::reduce::Reasoner;

/// What a change is about.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Topic {
    /// A feature or concept, and the object that has it.
    Value(Value, Value),
    File(Source),
    /// What is declared of a name.
    Meaning(Value),
    Verdicts(Fact),
    Rule(Value),
    Learned(Value),
    /// These two are removed by their numbers, which any change among them may shift.
    Tests,
    Dismissals,
}

/// `view` is at the state that `changes` start from, and `seen` is the commit that their author knew.
pub fn check_based_on(view: &TransactionView, seen: u64, changes: &[Change]) -> Result<()> {
    let last = view.before.number;
    if seen > last {
        return Err(error!(Conflict: based_on_unknown_commit, commit = seen, last));
    }
    if seen == last {
        return Ok(());
    }
    let verdicts = verdicts_in(changes, Direction::Add);
    let judged = FxHashSet::from_iter(verdicts.iter().flat_map(|case| case.step.task.values.iter().copied()));
    let mut own = FxHashSet::from_iter(topics_of(changes));
    // Verdicts on different steps both move a rule's bounds, and do not contradict each other by that.
    own.retain(|topic| verdicts.is_empty() || !matches!(topic, Topic::Rule(_) | Topic::Learned(_)));
    let mut has_lost_or_changed = false;
    for number in (seen + 1..=last).rev() {
        view.budget().check()?;
        let commit = view.history.commit(number)?;
        let is_in_the_way =
            |topic: &Topic| own.contains(topic) || matches!(topic, Topic::Value(_, object) if judged.contains(object));
        if let Some(topic) = topics_of(&commit.changes).into_iter().find(is_in_the_way) {
            return Err(
                error!(Conflict: based_on_outdated, commit = describe(&commit), subject = describe_topic(topic)),
            );
        }
        has_lost_or_changed |= commit.is_erasure() || commit.changes.iter().any(|it| !matches!(it, Change::Record(..)));
    }
    if !has_lost_or_changed {
        return Ok(());
    }
    let then = state_at(view, seen)?;
    check_names_remain(&then, &view.before, changes)?;
    let reasoner = Reasoner::new(&then.knowledge, view.budget());
    for case in verdicts {
        match reasoner.is_stale(case, case.scenario) {
            Ok(true) => return Err(error!(Conflict: based_on_other_facts, step = &case.step)),
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Stating a fact declares its names, which would bring back one that has been renamed or forgotten.
fn check_names_remain(then: &State, now: &State, changes: &[Change]) -> Result<()> {
    let has = |state: &State, name| state.name_index.has(name, state.knowledge.ontology());
    let was_object = |name: Value| {
        let database = &then.knowledge.database;
        let mut concepts = database.relations().into_iter().filter(|(_, predicate, _)| predicate.arity == 1);
        concepts.any(|(layer, concept, _)| !database.stated(layer, concept, &[Some(name)]).is_empty())
    };
    let is_gone = |&name: &Value| name.kind() == Kind::Name && has(then, name) && !has(now, name);
    for change in changes.iter().filter(|change| change.direction() == Direction::Add) {
        let gone = match change {
            Change::Facts(_, batch) if batch.source == Source::TYPED => Some(batch.predicate.name)
                .filter(is_gone)
                .or_else(|| batch.values.iter().copied().filter(is_gone).find(|&name| was_object(name))),
            Change::Declaration(_, declaration, origin) if origin.source == Source::TYPED => {
                declaration.predicates().into_iter().map(|predicate| predicate.name).find(is_gone)
            }
            _ => None,
        };
        if let Some(name) = gone {
            return Err(error!(Conflict: based_on_lost_name, name));
        }
    }
    Ok(())
}

/// The verdicts that are given or taken back. Learning files a verdict anew, which is neither.
fn verdicts_in(changes: &[Change], wanted: Direction) -> Vec<&Arc<Case>> {
    let mut cases = FxHashMap::<_, Vec<_>>::default();
    for change in changes {
        if let Change::Record(direction, Record::Case(case)) = change
            && case.kind == CaseKind::Judged
        {
            let key = (case.scenario, &case.step, case.verdict as u8, case.stamp.seconds, &case.stamp.author);
            cases.entry(key).or_default().push((*direction, case));
        }
    }
    let mut own =
        Vec::from_iter(cases.into_values().filter(|all| all.len() == 1 && all[0].0 == wanted).map(|all| all[0].1));
    own.sort_by_key(|case| &case.step);
    own
}

fn topics_of(changes: &[Change]) -> Vec<Topic> {
    let verdicts = [Direction::Add, Direction::Remove].map(|direction| verdicts_in(changes, direction)).concat();
    let mut topics = Vec::from_iter(verdicts.iter().map(|case| Topic::Verdicts(case.step.task.clone())));
    let (mut moved, mut order) = (FxHashMap::<_, usize>::default(), Vec::new());
    for change in changes {
        match change {
            Change::Facts(_, batch) => {
                topics.extend(
                    (batch.source != Source::TYPED).then_some(Topic::File(batch.source)).filter(|_| batch.len() > 1),
                );
                for (row, _) in batch.rows().filter(|(row, _)| !row.is_empty()) {
                    let count = moved.entry((batch.scenario, batch.predicate, row)).or_default();
                    order.extend((*count == 0).then_some((batch.scenario, batch.predicate, row)));
                    *count += 1;
                }
            }
            Change::Declaration(_, declaration, _) => topics.extend(match declaration {
                Declaration::Task(wording) | Declaration::Solution(wording) => Some(Topic::Meaning(wording.name)),
                Declaration::Rule(rule) => Some(Topic::Rule(rule.name)),
                Declaration::Scenario(scenario) => Some(Topic::Meaning(scenario.0)),
                Declaration::Expectation(_) => Some(Topic::Tests),
                Declaration::Relation(_) => None,
                _ => declaration.predicates().first().map(|predicate| Topic::Meaning(predicate.name)),
            }),
            Change::Record(_, Record::Rule(rule)) => topics.push(Topic::Rule(rule.name)),
            Change::Record(_, Record::Outcome(one)) => topics.push(Topic::Learned(one.outcome.feature)),
            Change::Record(_, Record::Dismissal(_)) => topics.push(Topic::Dismissals),
            Change::Record(..) => {}
        }
    }
    // A fact that is removed and added has only moved to another line or file.
    topics.extend(order.into_iter().filter(|fact| moved[fact] == 1).map(|(_, predicate, row)| match predicate {
        Predicate::ABSENT => Topic::Value(row[0], row[1]),
        _ => Topic::Value(predicate.name, row[0]),
    }));
    topics
}

fn describe_topic(topic: Topic) -> Message {
    match topic {
        Topic::Value(feature, object) => message!(changed_value, feature, object),
        Topic::File(source) => message!(changed_file, path = source.path()),
        Topic::Meaning(name) => message!(changed_meaning, name),
        Topic::Verdicts(task) => message!(changed_verdicts, objects = Vec::from_iter(task.values.iter().copied())),
        Topic::Rule(rule) => message!(changed_rule, rule),
        Topic::Tests => message!(changed_tests),
        Topic::Dismissals => message!(changed_dismissals),
        Topic::Learned(outcome) => message!(changed_outcome, outcome),
    }
}

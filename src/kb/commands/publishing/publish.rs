//! Fixes a numbered version of an outcome, and says how it differs from the last one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::contents::gather;
use super::privacy::check_names_no_one;
use crate::exchange::{is_published_file, write_published_file};
use crate::kb::commands::testing::report::run_tests;
use crate::kb::explain::conditions::rule_text;
use crate::kb::history::state_under;
use crate::kb::results::{Output, PublishedRow, Response, VersionRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::version_numbered;
use crate::kb::snapshot::usage::check_decided;
use crate::kb::transaction::Transaction;
use crate::kb::transaction::outputs::write_later;
use crate::model::{
    Change, Declaration, Direction, ErrorKind, Fact, Field, Message, Predicate, PublishedVersion, Record, Result, Rule,
    Scenario, Source, Value, error, message,
};
use crate::reduce::{Decision, Reasoner};

/// Publishes the working rules; or, to go back, the `earlier` version once more.
pub fn publish(
    transaction: &mut Transaction,
    outcome: Value,
    earlier: Option<u32>,
    path: Option<&str>,
) -> Result<Response> {
    let snapshot = transaction.verified_snapshot()?;
    let (contents, notes) = match earlier {
        Some(number) => (version_numbered(snapshot, outcome, number)?.contents.clone(), Vec::new()),
        None => checked_draft(snapshot, outcome)?,
    };
    let last = snapshot.knowledge().teachings.versions_of(outcome).next_back().cloned();
    let is_same = last.as_ref().is_some_and(|last| last.contents == contents);
    let number = last.as_ref().map_or(0, |last| last.number).saturating_add(u32::from(!is_same));
    let version = PublishedVersion { outcome, number, stamp: snapshot.stamp.clone(), source: Source::TYPED, contents };
    let mut response = report(snapshot, last.as_deref().filter(|_| !is_same), &version)?;
    let said = if is_same {
        message!(version_unchanged, outcome, number)
    } else {
        message!(published, outcome, number, earlier)
    };
    response.notes.splice(..0, [said].into_iter().chain(notes));
    if let Some(path) = path {
        let warning = check_names_no_one(snapshot, &version)?;
        write_later(transaction, path, write_published_file(&version)?.as_bytes())?;
        let there = transaction.loader.read(transaction.locate(path)?).unwrap_or_default();
        if !there.is_empty() && !is_published_file(&there) {
            return Err(error!(published_path_taken, path).blaming(path));
        }
        response.notes.extend([message!(version_written, path)].into_iter().chain(warning));
    }
    if !is_same {
        transaction.apply(Change::Record(Direction::Add, Record::Version(Arc::new(version))));
    }
    Ok(response)
}

pub fn list_versions(snapshot: &Snapshot, outcome: Option<Value>) -> Response {
    let versions = snapshot.knowledge().teachings.versions().filter(|one| outcome.is_none_or(|it| it == one.outcome));
    let rows = versions.map(|version| VersionRow {
        outcome: version.outcome,
        version: version.number,
        when: version.stamp.seconds,
        who: version.stamp.author.clone(),
        file: version.source.path(),
    });
    Response::of(Output::Versions(rows.collect())).if_empty(message!(no_versions))
}

/// The contents of a version of the working rules, with notes on the facts that it reads.
fn checked_draft(snapshot: &Snapshot, outcome: Value) -> Result<(Vec<Change>, Vec<Message>)> {
    check_decided(snapshot, outcome)?;
    if snapshot.scenario() != Scenario::SHARED {
        return Err(error!(publish_in_scenario, scenario = snapshot.scenario()));
    }
    let tested = run_tests(snapshot)?;
    if tested.failures > 0 {
        return Err(error!(publish_with_failing_tests, failures = tested.failures, tests = tested.tests));
    }
    let (contents, reads) = gather(snapshot, outcome)?;
    if let Some(undefined) = reads.inputs.iter().find(|&&input| !snapshot.ontology().knows(input)) {
        return Err(error!(publish_reads_undefined, outcome, name = undefined.name));
    }
    let names = |predicates: BTreeSet<Predicate>| Field::first(12, predicates.into_iter().map(|one| one.name));
    let (fixed, inputs) = (names(reads.fixed.iter().map(|batch| batch.predicate).collect()), names(reads.inputs));
    let notes = [
        (!fixed.is_empty()).then(|| message!(version_holds_facts, predicates = fixed)),
        (!inputs.is_empty()).then(|| message!(version_reads_facts, predicates = inputs)),
    ];
    Ok((contents, notes.into_iter().flatten().collect()))
}

fn report(snapshot: &Snapshot, last: Option<&PublishedVersion>, new: &PublishedVersion) -> Result<Response> {
    let (outcome, version) = (new.outcome, new.number);
    let Some(last) = last else {
        let row = PublishedRow { outcome, version, added: Vec::new(), removed: Vec::new(), decisions_changed: None };
        return Ok(Response::of(Output::Published(vec![row])));
    };
    let [before, after] = [last, new].map(parts_of);
    let only_in = |one: &BTreeMap<Part, Field>, other: &BTreeMap<Part, Field>| {
        Vec::from_iter(one.iter().filter(|(part, _)| !other.contains_key(part)).map(|(_, shown)| shown.clone()))
    };
    let (added, removed) = (only_in(&after, &before), only_in(&before, &after));
    let has_same_parts = added.is_empty() && removed.is_empty();
    let mut notes = Vec::from_iter(has_same_parts.then(|| message!(version_has_same_parts, last = last.number)));
    for (parts, is_added) in [(&removed, false), (&added, true)] {
        const MOST_SHOWN: usize = 20;
        notes.extend(parts.iter().take(MOST_SHOWN).map(|part| message!(version_part, is_added, part = part.clone())));
        notes.extend(
            (parts.len() > MOST_SHOWN)
                .then(|| message!(version_more_parts, is_added, count = parts.len() - MOST_SHOWN)),
        );
    }

    let objects = Vec::from_iter(snapshot.reasoner().subjects(Scenario::SHARED, outcome)?);
    let decide = |version| {
        let reasoner = Reasoner::new(&state_under(&snapshot.state(), version).knowledge, snapshot.budget());
        reasoner.apply_rules(Scenario::SHARED, outcome, &objects)
    };
    let decisions_changed = match decide(last).and_then(|before| Ok((before, decide(new)?))) {
        Ok((before, after)) => {
            let changed = before.iter().zip(&after).filter(|(before, after)| before.value != after.value);
            let described = |(before, after): (&Decision, &Decision)| {
                message!(version_decision, object = after.object, before = before.value, after = after.value)
            };
            let (count, examples) = (changed.clone().count(), Field::first(5, changed.map(described)));
            notes.push(message!(version_decides_otherwise, last = last.number, count, all = objects.len(), examples));
            Some(count)
        }
        Err(error) if error.kind() == ErrorKind::Invalid => {
            notes.push(message!(versions_not_compared, error));
            None
        }
        Err(error) => return Err(error),
    };
    let row = PublishedRow { outcome, version, added, removed, decisions_changed };
    Ok(Response { notes, ..Response::of(Output::Published(vec![row])) })
}

/// What a reader would compare between two versions. Where it was stated does not count.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Declaration(Declaration),
    Fact(Fact),
    Rule(Arc<Rule>),
}

fn parts_of(version: &PublishedVersion) -> BTreeMap<Part, Field> {
    let mut parts = BTreeMap::new();
    for change in &version.contents {
        match change {
            Change::Declaration(_, Declaration::Relation(_), _) => {}
            Change::Declaration(_, one, _) => drop(parts.insert(Part::Declaration(one.clone()), one.clone().into())),
            Change::Facts(_, batch) => {
                let facts = batch.rows().map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied()));
                parts.extend(facts.map(|fact| (Part::Fact(fact.clone()), fact.into())));
            }
            Change::Record(_, Record::Rule(rule)) => {
                let (name, step) = (Field::Label(rule.name), rule.step.clone());
                parts.insert(
                    Part::Rule(rule.clone()),
                    message!(version_rule, name, step, when = rule_text(rule)).into(),
                );
            }
            Change::Record(..) => {}
        }
    }
    parts
}

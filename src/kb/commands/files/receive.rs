//! Loads a version that another store has published.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::dump_checks::{apply_dump, check_record};
use super::withdraw::withdraw_all;
use crate::exchange::{PublishedHeading, write_published_file};
use crate::kb::commands::renaming::records::pass_on_renamings;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::transaction::Transaction;
use crate::learn::remove_rule;
use crate::model::{
    Change, Declaration, Direction, FactBatch, Origin, PublishedVersion, Record, Renaming, Result, Rule, Scenario,
    Source, Value, error, message,
};

/// Adds the version. It also becomes the working rules, unless the store has rules of its own for the outcome.
pub fn receive(
    transaction: &mut Transaction,
    source: Source,
    PublishedHeading { outcome, number, lines }: PublishedHeading,
    contents: Vec<Change>,
) -> Result<Response> {
    check_contents(transaction, outcome, &contents)?;
    let earlier = Vec::from_iter(transaction.knowledge().teachings.versions_of(outcome).cloned());
    let version = PublishedVersion { outcome, number, stamp: transaction.stamp.clone(), source, contents };
    let same_number = earlier.iter().find(|other| other.number == number);
    if let Some(other) = same_number
        && write_published_file(other)? != write_published_file(&version)?
    {
        return Err(error!(version_number_taken, outcome, number));
    }
    let latest = earlier.last().map_or(number, |last| last.number.max(number));
    let received = BTreeSet::from_iter(earlier.iter().map(|one| one.source).filter(|&one| one != Source::TYPED));
    let is_adopted = !received.is_empty() || !transaction.knowledge().is_decided(outcome);
    if is_adopted {
        received.iter().filter(|&&other| other != source).for_each(|&other| drop(withdraw_all(transaction, other)));
        received.into_iter().chain([source]).for_each(|file| pass_on_renamings(transaction, file, None));
        for change in as_own(transaction, &version, |declaration| lines.get(declaration).copied().unwrap_or(0)) {
            match change {
                Change::Facts(_, batch) => transaction.state_all(Arc::unwrap_or_clone(batch)),
                Change::Declaration(_, declaration, origin) => transaction.declare(declaration, origin),
                record => transaction.apply(record),
            }
        }
    }
    if same_number.is_none() {
        transaction.apply(Change::Record(Direction::Add, Record::Version(Arc::new(version))));
    }
    Ok(Response::saying(message!(version_received, outcome, number))
        .noting((latest > number).then(|| message!(version_not_latest, outcome, number, latest)))
        .noting((!is_adopted).then(|| message!(own_rules_stay, outcome))))
}

/// The file may have been edited, so it must pass the checks of a dump, taken by itself.
fn check_contents(view: &TransactionView, outcome: Value, contents: &[Change]) -> Result<()> {
    for change in contents {
        match change {
            Change::Record(_, Record::Outcome(one)) if one.outcome.feature != outcome => {
                return Err(error!(published_file_invalid));
            }
            Change::Record(_, record @ (Record::Rule(_) | Record::Outcome(_))) => check_record(record)?,
            Change::Record(_, Record::Tables { source, .. } | Record::Renaming(Renaming { source, .. }))
                if *source == PublishedVersion::tables() => {}
            Change::Record(..) => return Err(error!(published_file_invalid)),
            _ => {}
        }
    }
    let mut alone = Transaction::fork(view, Arc::default());
    apply_dump(&mut alone, contents.to_vec())?;
    if alone.knowledge().is_decided(outcome) { Ok(()) } else { Err(error!(published_file_invalid)) }
}

/// Removes the outcome's taught and learned rules, and gives the contents as the file being read states them. A rule
/// whose name is in use gets another.
fn as_own(
    transaction: &mut Transaction,
    version: &PublishedVersion,
    line_of: impl Fn(&Declaration) -> u32,
) -> Vec<Change> {
    let steps = transaction.knowledge().outcome(version.outcome);
    let replaced = transaction.knowledge().teachings.rules().filter(|rule| steps.head_of(&rule.step).is_some());
    for name in Vec::from_iter(replaced.map(|rule| rule.name)) {
        transaction.with_draft(|draft, _| remove_rule(draft, name));
    }
    if let Some(old) = transaction.knowledge().teachings.outcome(version.outcome).cloned() {
        transaction.apply(Change::Record(Direction::Remove, Record::Outcome(old)));
    }

    let written = version.contents.iter().filter_map(|change| match change {
        Change::Declaration(_, Declaration::Rule(rule), _) => Some(rule.name),
        _ => None,
    });
    let names = Vec::from_iter(version.rules().map(|rule| rule.name).chain(written));
    let numbers = names.iter().copied().chain([transaction.knowledge().next_rule_name()]).filter_map(Rule::number);
    let taken = names.iter().copied().filter(|&name| transaction.knowledge().rule(name).is_some());
    let new_names = Vec::from_iter(taken.zip((numbers.max().unwrap_or(0) + 1..).map(Rule::numbered)));
    let new_name = |name: Value| new_names.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1);
    let rename = |rule: &mut Arc<Rule>| *rule = Arc::new(Rule { name: new_name(rule.name), ..Rule::clone(rule) });

    let own = |change: &Change| {
        let mut change = change.clone();
        match &mut change {
            Change::Facts(_, batch) => {
                let (scenario, source) = (Scenario::SHARED, version.source);
                *batch = Arc::new(FactBatch { scenario, source, ..FactBatch::clone(batch) });
            }
            Change::Declaration(_, declaration, origin) => {
                *origin = Origin { line: line_of(declaration), ..transaction.loader.origin() };
                if let Declaration::Rule(rule) = declaration {
                    rename(rule);
                }
            }
            Change::Record(_, Record::Rule(rule)) => rename(rule),
            Change::Record(_, Record::Outcome(definition)) => {
                let listed = Arc::make_mut(definition).lists.iter_mut().flat_map(|list| &mut list.rules);
                listed.for_each(|listed| listed.name = new_name(listed.name));
            }
            Change::Record(_, Record::Tables { source, .. } | Record::Renaming(Renaming { source, .. })) => {
                *source = version.source;
            }
            Change::Record(..) => {}
        }
        change
    };
    version.contents.iter().map(own).collect()
}

//! The `erase` statement: what it refuses, and what it reports.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::aliases::{Alias, aliases_of};
use super::belongings::{OwnValues, own_blank_nodes};
use super::leftovers::report_leftovers;
use super::redaction::Redaction;
use super::rewriting::Rewriter;
use crate::kb::history::net;
use crate::kb::results::{ErasedRow, Output, Response};
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::lookup::label_names;
use crate::kb::snapshot::origins::is_counted;
use crate::kb::transaction::Transaction;
use crate::model::{
    Change, Commit, Direction, Field, Kind, Message, Record, Result, Scenario, Source, Value, error, message,
};
use crate::store::TreeForm;

pub fn erase(transaction: &mut Transaction, objects: &[Value]) -> Result<Response> {
    if transaction.is_in_file() {
        return Err(error!(erase_in_file));
    }
    if !transaction.draft.changes().is_empty() {
        return Err(error!(erase_not_alone));
    }
    objects.iter().try_for_each(|&object| check_erasable(transaction, object))?;
    // What a scenario supposes to be the same is no ground for a step that cannot be undone.
    let same = transaction.knowledge().database.same_objects(Scenario::SHARED);
    let mut objects = objects.to_vec();
    for other in Vec::from_iter(objects.iter().flat_map(|object| same.names(object).to_vec())) {
        objects.extend(Some(other).filter(|other| !objects.contains(other)));
    }
    let objects = &objects[..];
    let mut aliases = aliases_of(transaction, objects)?;
    for (blank, object) in own_blank_nodes(transaction, aliases.keys().copied())?.into_iter().zip(objects.len()..) {
        aliases.entry(blank).or_insert(Alias { object, last_commit: u64::MAX });
    }
    let mut own = OwnValues::default();
    each_commit(transaction, &aliases, &FxHashMap::default(), |commit, redaction| own.read(commit, redaction))?;
    let own = own.into_values().into_iter().filter(|value| !aliases.contains_key(value));
    let own = FxHashMap::from_iter(
        own.zip(aliases.len()..).map(|(value, nth)| (value, stand_in(transaction, nth, value.kind()))),
    );
    let (mut rewriter, mut rewritten) = (Rewriter::default(), Vec::new());
    let redaction = each_commit(transaction, &aliases, &own, |commit, redaction| {
        rewriter.rewrite(commit, redaction).map(|commit| rewritten.extend(commit))
    })?;
    let stand_ins = aliases.values().map(|alias| stand_in(transaction, alias.object, Kind::Name));
    let stand_ins = Vec::from_iter(stand_ins.chain(own.into_values()));
    if rewritten.is_empty() {
        return Err(transaction.names().unheard_of(objects[0]).unwrap_or(error!(name_unknown, name = objects[0])));
    }
    let (difference, commits) = (net(&rewriter.difference), rewritten.len());
    check_only_theirs(&difference, &redaction)?;
    let unstated = objects.iter().filter(|&&object| !transaction.name_index.is_stated(object)).copied();
    let unstated = Field::first(10, unstated);
    transaction.rewrite_history(rewritten, &difference);

    let row = count_removed(&difference, commits);
    let ErasedRow { facts, cases, audits, declarations, versions, .. } = row;
    let parts = [
        (facts, message!(erased_facts, count = facts)),
        (cases, message!(erased_cases, count = cases)),
        (audits, message!(erased_audits, count = audits)),
        (declarations, message!(erased_declarations, count = declarations)),
        (versions, message!(erased_versions, count = versions)),
    ];
    let parts = Field::list(parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1));
    let erased = message!(erased, commits, parts);
    let mut response = Response::of(Output::Erased(vec![row])).noting(erased);
    response.notes.extend((!unstated.is_empty()).then(|| message!(erased_from_past_only, names = unstated)));
    response.notes.extend(report_rules(transaction, &difference, &rewriter.affected, &stand_ins)?);
    response.notes.extend(report_leftovers(transaction, objects, &difference)?);
    Ok(response)
}

/// Visits the commits in order, each with the names that the objects had then. Gives the redaction of the present.
fn each_commit(
    view: &TransactionView,
    aliases: &FxHashMap<Value, Alias>,
    own_values: &FxHashMap<Value, Value>,
    mut visit: impl FnMut(&Commit, &Redaction) -> Result<()>,
) -> Result<Redaction> {
    let redaction_at = |commit| {
        let in_use = aliases.iter().filter(|(_, alias)| commit <= alias.last_commit);
        let stand_ins = in_use.map(|(&name, alias)| (name, stand_in(view, alias.object, Kind::Name)));
        Redaction::new(stand_ins.collect(), own_values.clone())
    };
    let mut redaction = redaction_at(1);
    for number in 1..=view.before.number {
        view.budget().check()?;
        visit(&*view.history.commit(number)?, &redaction)?;
        if aliases.values().any(|alias| alias.last_commit == number) {
            redaction = redaction_at(number + 1);
        }
    }
    Ok(redaction)
}

/// A meaningless name or text, such as `erased_12_1`.
fn stand_in(view: &TransactionView, nth: usize, kind: Kind) -> Value {
    let word = format!("erased_{}_{}", view.before.number + 1, nth + 1);
    if kind == Kind::Text { Value::text(&word) } else { Value::name(&word) }
}

/// Only an object or a text can be erased, and no word that the rules are made of.
fn check_erasable(view: &TransactionView, name: Value) -> Result<()> {
    let teachings = &view.knowledge().teachings;
    let is_decided = |value| teachings.outcomes().flat_map(|one| &one.lists).any(|list| list.values.contains(value));
    let is_vocabulary = view.ontology().about(name).next().is_some()
        || label_names(view).contains(&name)
        || [Value::OBJECT, Scenario::SHARED.0].contains(&name)
        || is_decided(&name);
    let is_source =
        |file| view.knowledge().database.has_source(file) || view.ontology().stated_by(file).next().is_some();
    let is_file = name.as_str().is_some_and(|path| name == Value::text(path) && is_source(Source::file(path)));
    match name.kind() {
        Kind::Name | Kind::Text if !is_vocabulary && !is_file && name.as_str() != Some("") => Ok(()),
        _ => Err(error!(not_erasable, name).blaming(name)),
    }
}

/// An earlier name that someone else took over in the very commit of the rename cannot be told apart.
fn check_only_theirs(difference: &[Change], redaction: &Redaction) -> Result<()> {
    let is_anothers = |change: &Change| match change {
        Change::Facts(_, batch) => redaction.split(batch).is_none_or(|[kept, _]| !kept.is_empty()),
        _ => false,
    };
    if difference.iter().any(is_anothers) { Err(error!(erased_name_reused)) } else { Ok(()) }
}

fn count_removed(difference: &[Change], commits: usize) -> ErasedRow {
    let mut row = ErasedRow { facts: 0, cases: 0, audits: 0, declarations: 0, versions: 0, commits };
    for change in difference.iter().filter(|change| change.direction() == Direction::Remove) {
        match change {
            Change::Facts(_, batch) if is_counted(batch) => row.facts += batch.len(),
            Change::Declaration(..) => row.declarations += 1,
            Change::Record(_, Record::Case(_)) => row.cases += 1,
            Change::Record(_, Record::Audit(_)) => row.audits += 1,
            Change::Record(_, Record::Version(_)) => row.versions += 1,
            _ => {}
        }
    }
    row
}

fn report_rules(
    view: &TransactionView,
    difference: &[Change],
    affected: &BTreeSet<Value>,
    stand_ins: &[Value],
) -> Result<Vec<Message>> {
    let (mut rederived, mut naming) = (Vec::new(), Vec::new());
    for change in difference.iter().filter(|change| change.direction() == Direction::Add) {
        let rule = match change {
            Change::Record(_, Record::Rule(rule)) => Field::Label(rule.name),
            Change::Declaration(_, declaration, _) => declaration.clone().into(),
            _ => continue,
        };
        let mut has_stand_in = false;
        change.to_tree()?.visit_values(&mut |value| has_stand_in |= stand_ins.contains(value));
        if has_stand_in { &mut naming } else { &mut rederived }.push(rule);
    }
    let learned = affected.iter().filter_map(|&rule| view.knowledge().teachings.list_with(rule));
    let learned = BTreeSet::from_iter(learned.map(|(definition, _)| definition.outcome.feature));
    let notes = [
        (!rederived.is_empty()).then(|| message!(bounds_derived_again, rules = Field::first(10, rederived))),
        (!naming.is_empty()).then(|| message!(rules_have_stand_ins, rules = Field::first(5, naming))),
    ];
    Ok(notes
        .into_iter()
        .flatten()
        .chain(learned.into_iter().map(|outcome| message!(learned_from_erased, outcome)))
        .collect())
}

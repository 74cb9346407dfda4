//! `rename`: gives a name's facts, declarations, rules, cases and audit to another name.
//!
//! The files that use the old name are not edited. Each keeps a [`Record::Renaming`], by which it
//! is read from then on, so that reading it again changes nothing.

use std::collections::BTreeSet;

use super::join::{is_join, join};
use super::numbering::{Numbering, numbering_for};
use super::records::{remember_numbering, remember_renaming};
use super::rewrite::renamed;
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::lookup::label_names;
use crate::kb::transaction::Transaction;
use crate::model::{Change, Datum, Field, Outcome, Predicate, Record, Result, Scenario, Source, Value, error, message};

pub fn rename(transaction: &mut Transaction, from: Value, to: Value) -> Result<Response> {
    let own = [Value::OBJECT, Scenario::SHARED.0, Predicate::ABSENT.name, Predicate::SPELLING.name];
    if let Some(&name) = [from, to].iter().find(|name| own.contains(name)) {
        return Err(error!(name_reserved, name).blaming(name));
    }
    if is_join(transaction, from, to) {
        return join(transaction, &[(from, to)].into());
    }
    let pairs = renamed_with(transaction, from, to)?;
    let mut numbering = numbering_for(transaction, from, to);
    let (mut replaced, mut sources, mut is_taken) = (Vec::new(), BTreeSet::new(), false);
    let (knowledge, names) = (transaction.knowledge(), Vec::from_iter(pairs.iter().flat_map(|pair| [pair.0, pair.1])));
    let facts =
        if numbering.is_some() { knowledge.database.batches(None) } else { knowledge.database.batches_naming(&names) };
    for change in knowledge.as_changes_with(facts) {
        transaction.budget().check()?;
        let source = match &change {
            Change::Record(_, Record::Renaming(_)) => continue,
            Change::Record(_, Record::Case(case)) if numbering.is_none() && !case.has_any(&names) => continue,
            Change::Record(_, Record::Lesson { source, text }) => {
                let has_objects = numbering.as_mut().is_some_and(|numbering| numbering.visit_text(text, *source));
                if has_objects || has_word(text, &from.to_string()) {
                    sources.insert(*source);
                    continue;
                }
                *source
            }
            Change::Record(..) => Source::TYPED,
            Change::Facts(_, batch) => batch.source,
            Change::Declaration(.., origin) => origin.source,
        };
        let mut map = |value, is_argument| {
            is_taken |= pairs.iter().any(|&(_, to)| value == to);
            let object = numbering.as_mut().and_then(|numbering| numbering.visit(value, is_argument, source));
            object.or_else(|| pairs.iter().find(|&&(from, _)| value == from).map(|&(_, to)| to)).unwrap_or(value)
        };
        replaced.extend(renamed(&change, &mut map)?);
    }
    if replaced.is_empty() {
        let rules = transaction.knowledge().rules().into_iter().map(|rule| rule.name);
        let predicates = transaction.ontology().predicates().into_iter().map(|predicate| predicate.name);
        let known = rules.chain(predicates).chain(transaction.names().name_index.names().take(200_000));
        return Err(error!(renamed_name_unknown, name = from).suggesting(from, known));
    }
    if let Some(taken) = is_taken.then_some(to).or_else(|| numbering.as_ref()?.taken()) {
        return Err(error!(new_name_taken, name = taken).blaming(to));
    }
    if matches!(to.datum(), Datum::Iri(_) | Datum::Blank(_)) && transaction.knowledge().rule(from).is_some() {
        return Err(error!(rule_needs_plain_name).blaming(to));
    }
    numbering.as_ref().map_or(Ok(()), Numbering::check_files)?;
    let (mut facts, mut declarations, mut records) = (0, 0_usize, 0_usize);
    for (change, _) in &replaced {
        match change {
            Change::Facts(_, batch) => (facts, _) = (facts + batch.len(), sources.insert(batch.source)),
            Change::Declaration(.., origin) => (declarations, _) = (declarations + 1, sources.insert(origin.source)),
            Change::Record(..) => records += 1,
        }
        transaction.apply(change.inverse());
    }
    replaced.into_iter().for_each(|(_, change)| transaction.apply(change));
    sources.remove(&Source::TYPED);
    pairs.iter().for_each(|&(from, to)| remember_renaming(transaction, &sources, from, to));
    if let Some(numbering) = &numbering {
        remember_numbering(transaction, &sources, numbering);
    }
    transaction.session_mut().forget_numbers();
    if transaction.scenario().0 == from {
        transaction.session_mut().scenario = Scenario(to);
    }
    let places = [
        (facts, message!(in_facts, count = facts)),
        (declarations, message!(in_declarations, count = declarations)),
        (records, message!(in_taught_records, count = records)),
    ];
    let places = Field::list(places.into_iter().filter(|place| place.0 > 0).map(|place| place.1));
    let files = Field::first(3, sources.iter().filter_map(|source| source.path()));
    Ok(Response::saying(message!(renamed, from, to, places))
        .noting(
            numbering.as_ref().and_then(Numbering::example).map(|example| message!(numbered_objects_renamed, example)),
        )
        .noting((!files.is_empty()).then(|| message!(files_follow_renaming, files, from, to))))
}

/// The names to replace: a learned outcome takes along the task and solution that are named after it.
fn renamed_with(view: &TransactionView, from: Value, to: Value) -> Result<Vec<(Value, Value)>> {
    let mut pairs = vec![(from, to)];
    // Opinions refer to a rule, tag or solution through an IRI with the same local name, so rename the two together.
    if let Some(label) = from.local_name().map(Value::name) {
        let new = to.local_name().map_or(to, Value::name);
        let is_only_label = label_names(view).contains(&label) && !view.names().is_in_use(label);
        pairs.extend((is_only_label && label != new).then_some((label, new)));
    }
    for outcome in view.knowledge().teachings.outcomes().map(|definition| definition.outcome) {
        let labels = |outcome: Outcome| [outcome.task, outcome.solution];
        if outcome.feature == from {
            // A task that goes by the outcome's own name is renamed with it anyway.
            let renamed = if outcome.task == from { Outcome::labelled(to, to) } else { view.knowledge().outcome(to) };
            pairs.extend(
                labels(outcome).into_iter().zip(labels(renamed)).filter(|&(old, new)| old != from && old != new),
            );
        } else if labels(outcome).contains(&from) {
            return Err(error!(name_follows_outcome, name = from, outcome = outcome.feature).blaming(from));
        }
    }
    Ok(pairs)
}

pub fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}

//! `learn`: the rules as rows, and how far to trust them.

use crate::kb::explain::decision_tests::source_in_words;
use crate::kb::explain::rule_lists::{
    Listing, ROW_COLUMNS, for_whom, read_by, record_text, row_cells, rule_listing, test_count, when_text,
};
use crate::kb::results::{Layout, Reply, counted, listed, sentence};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_known, check_outcome};
use crate::kb::transaction::Transaction;
use crate::learn::induction::{Cap, Flaw};
use crate::learn::{LearnOptions, Learned, exceptions, learn_outcome};
use crate::model::{Cell, Error, Predicate, Result, Table, Value};
use crate::reduce::{Row, RowSource};

const SHOWN: [&str; 7] = ["rule", "when", "value", "sure", "examples", "wrong", "unknown"];

pub fn learn(transaction: &mut Transaction, outcome: Value, options: LearnOptions) -> Result<Reply> {
    check_outcome(transaction, outcome)?;
    options
        .concept
        .filter(|&concept| concept != Value::OBJECT)
        .map_or(Ok(()), |concept| check_known(transaction, Predicate::concept(concept)))?;
    let known = transaction.ontology().predicates();
    let mut named = options.using.into_iter().chain(options.ignoring).flatten();
    if let Some(&name) = named.find(|&&name| known.iter().all(|other| other.name != name)) {
        let error = Error::new(format!("`{name}` is no known feature or concept"));
        return Err(error.suggesting(name, known.iter().map(|known| known.name)));
    }
    let scenario = transaction.scenario();
    let learned = transaction.with_draft(|draft, stamp| learn_outcome(draft, scenario, outcome, options, stamp))?;
    let snapshot = transaction.snapshot()?;
    let list =
        snapshot.knowledge().teachings.outcome(outcome).and_then(|definition| definition.list_for(learned.concept));
    let Some(listing) = list.map(|list| rule_listing(snapshot, outcome, list)).transpose()? else {
        return Ok(Reply::default());
    };

    let mut table = Table::new(&[&["rule", "when"][..], &ROW_COLUMNS, &["exceptions", "list_accuracy"]].concat());
    let mut exception_count = 0;
    for (at, row) in listing.plan.rows.iter().enumerate() {
        let rule = row.source.rule().and_then(|name| snapshot.knowledge().rule(name));
        let found = rule.map_or(0, |rule| exceptions(snapshot.knowledge(), rule).len());
        exception_count += found;
        let mut cells = vec![Cell::text(row.source), when_text(snapshot, &listing.plan, at).into()];
        cells.extend(row_cells(snapshot, &listing, at));
        cells.extend([found.into(), table.row(&cells).cell("accuracy").clone()]);
        table.push(cells);
    }
    let has_unknown = listing.tallies.iter().any(|tally| tally.unknown > 0);
    let mut reply = Reply::of(table, Layout::Columns(&SHOWN[..SHOWN.len() - usize::from(!has_unknown)]));
    reply.notes = [summary_notes(snapshot, &listing, &learned), caution_notes(snapshot, &listing, &learned)].concat();
    let concept = if learned.concept == Value::OBJECT { "CONCEPT".to_owned() } else { snapshot.spell(learned.concept) };
    let decide = format!("`decide {} for {concept}.` applies them", snapshot.spell(outcome));
    Ok(reply.hinting(match exception_count {
        0 => format!("{decide}."),
        _ => {
            format!("{decide}; `discover.` looks for what explains the {}.", counted(exception_count, "exception"))
        }
    }))
}

fn summary_notes(snapshot: &Snapshot, listing: &Listing, learned: &Learned) -> Vec<String> {
    let (own, limits) = (Vec::from_iter(listed_rows(listing)), &listing.list.evidence);
    let names = |names: &mut dyn Iterator<Item = Value>| listed(names.map(|name| snapshot.spell(name)), 12);
    let tests = own.iter().map(|row| test_count(snapshot, row)).sum();
    let mut notes = vec![
        format!(
            "Learned {} with {}{}; the first rule that fits applies.",
            counted(own.len(), "rule"),
            counted(tests, "test"),
            for_whom(snapshot, listing.list),
        ),
        record_text(listing),
        match names(&mut read_by(own).into_iter()) {
            read if read.is_empty() => "Nothing that is known tells the outcomes apart.".to_owned(),
            read => format!("The learned rules read {read}."),
        },
    ];
    if listing.list.accuracy.is_none() {
        notes.push("There are too few examples to estimate the accuracy on new cases.".to_owned());
    }
    if !limits.using.is_empty() {
        notes.push(format!("Allowed as evidence: {}.", names(&mut limits.using.iter().copied())));
    }
    if !limits.ignoring.is_empty() {
        notes.push(format!(
            "Ignored, with all that is derived from it: {}.",
            names(&mut limits.ignoring.iter().copied())
        ));
    }
    for (flaw, why) in [(Flaw::Identifier, "an identifier"), (Flaw::GivesAway, "filled in only after the decision")] {
        let flawed = names(&mut learned.left_out.iter().filter(|(_, found)| *found == flaw).map(|&(name, _)| name));
        notes.extend((!flawed.is_empty()).then(|| format!("Left out as {why}: {flawed}.")));
    }
    notes
}

fn caution_notes(snapshot: &Snapshot, listing: &Listing, learned: &Learned) -> Vec<String> {
    let (names, mut notes) = (snapshot.names(), Vec::new());
    for (at, row) in listing.plan.rows.iter().enumerate() {
        let against = learned.contradictions.iter().filter(|&&(_, by)| by == at);
        let objects = Vec::from_iter(against.map(|&(object, _)| names.printer().value(object)));
        notes.extend((!objects.is_empty()).then(|| {
            let (count, objects) = (counted(objects.len(), "past decision"), listed(&objects, 20));
            sentence(&format!("{} contradicts {count}: {objects}", source_in_words(row.source)))
        }));
    }
    let is_edited = |name: &Value| snapshot.knowledge().rule(*name).is_some_and(|rule| rule.is_edited());
    let kept = listed(listing.list.rules.iter().map(|listed| listed.name).filter(is_edited), 12);
    notes.extend((!kept.is_empty()).then(|| format!("Kept as you changed it: {kept}.")));
    let read = read_by(listed_rows(listing));
    let examples: usize = listing.tallies.iter().map(|tally| tally.examples).sum();
    let is_flawless = examples >= 20 && listing.tallies.iter().all(|tally| tally.wrong == 0);
    if let (true, Some(only)) = (is_flawless && read.len() == 1 && listing.list.evidence.using.is_empty(), read.first())
    {
        let only = names.printer().value(*only);
        notes.push(format!(
            "{only} alone gives every decision; if it was filled in afterwards, learn again `ignoring {only}`."
        ));
    }
    notes.extend(learned.caps.iter().map(|cap| match *cap {
        Cap::Labels(sample) => format!("The search used a sample of {sample} of the decisions."),
        Cap::Paths { complete } => {
            format!("The search tried every path of up to {}, but not all longer ones.", counted(complete, "step"))
        }
        Cap::FanOut(feature) => {
            format!("The search left out paths along {} that reach too many objects.", names.printer().value(feature))
        }
        Cap::Tests => "There were too many possible tests for each search to try them all.".to_owned(),
        Cap::Rules(most) => format!("The list reached the limit of {most} rules."),
    }));
    notes
}

fn listed_rows<'l>(listing: &'l Listing) -> impl Iterator<Item = &'l Row> {
    listing.plan.rows.iter().filter(|row| matches!(row.source, RowSource::Listed(_)))
}

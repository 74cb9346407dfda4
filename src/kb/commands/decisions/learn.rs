//! `learn`: the rules as rows, and how far to trust them.

use crate::kb::commands::files::remembered::check_no_blank_outcome;
use crate::kb::explain::decision_tests::source_in_words;
use crate::kb::explain::rule_lists::{Listing, for_whom, learned_row, read_by, record_text, rule_listing, test_count};
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_known, check_outcome};
use crate::kb::transaction::Transaction;
use crate::learn::induction::{Cap, Flaw};
use crate::learn::{LearnOptions, Learned, learn_outcome};
use crate::model::{Field, Message, Predicate, Result, Value, error, message};
use crate::reduce::{PlanRow, RowSource};

pub fn learn(transaction: &mut Transaction, outcome: Value, options: LearnOptions) -> Result<Response> {
    check_outcome(transaction, outcome)?;
    options
        .concept
        .filter(|&concept| concept != Value::OBJECT)
        .map_or(Ok(()), |concept| check_known(transaction, Predicate::concept(concept)))?;
    let known = transaction.ontology().predicates();
    let mut named = options.using.into_iter().chain(options.ignoring).flatten();
    if let Some(&name) = named.find(|&&name| known.iter().all(|other| other.name != name)) {
        let error = error!(feature_or_concept_unknown, name);
        return Err(error.suggesting(name, known.iter().map(|known| known.name)));
    }
    check_no_blank_outcome(transaction, outcome)?;
    let scenario = transaction.scenario();
    let learned = transaction.with_draft(|draft, stamp| learn_outcome(draft, scenario, outcome, options, stamp))?;
    let snapshot = transaction.snapshot()?;
    let list =
        snapshot.knowledge().teachings.outcome(outcome).and_then(|definition| definition.list_for(learned.concept));
    let Some(listing) = list.map(|list| rule_listing(snapshot, outcome, list)).transpose()? else {
        return Ok(Response::default());
    };

    let rows = Vec::from_iter((0..listing.plan.rows.len()).map(|at| learned_row(snapshot, &listing, at)));
    let exceptions: usize = rows.iter().map(|row| row.exceptions).sum();
    let notes = [summary_notes(snapshot, &listing, &learned), caution_notes(snapshot, &listing, &learned)].concat();
    let hint = message!(hint_decide, outcome, concept = for_whom(learned.concept), exceptions);
    Ok(Response { notes, ..Response::of(Output::Learned(rows)) }.hinting(hint))
}

fn summary_notes(snapshot: &Snapshot, listing: &Listing, learned: &Learned) -> Vec<Message> {
    let (own, limits) = (Vec::from_iter(listed_rows(listing)), &listing.list.evidence);
    let (rules, tests) = (own.len(), own.iter().map(|row| test_count(snapshot, row)).sum::<usize>());
    let names = Field::first(12, read_by(own));
    let mut notes = vec![
        message!(rules_learned, rules, tests, concept = for_whom(listing.list.concept)),
        record_text(listing),
        if names.is_empty() { message!(nothing_tells_outcomes_apart) } else { message!(learned_rules_read, names) },
    ];
    notes.extend(listing.list.accuracy.is_none().then(|| message!(accuracy_unknown)));
    let [using, ignoring] = [&limits.using, &limits.ignoring].map(|names| Field::first(12, names));
    notes.extend((!using.is_empty()).then(|| message!(evidence_allowed, names = using)));
    notes.extend((!ignoring.is_empty()).then(|| message!(evidence_ignored, names = ignoring)));
    let [identifiers, late] = [Flaw::Identifier, Flaw::GivesAway].map(|flaw| {
        Field::first(12, learned.left_out.iter().filter(|(_, found)| *found == flaw).map(|&(name, _)| name))
    });
    notes.extend((!identifiers.is_empty()).then(|| message!(identifiers_left_out, names = identifiers)));
    notes.extend((!late.is_empty()).then(|| message!(late_columns_left_out, names = late)));
    notes
}

fn caution_notes(snapshot: &Snapshot, listing: &Listing, learned: &Learned) -> Vec<Message> {
    let mut notes = Vec::new();
    for (at, row) in listing.plan.rows.iter().enumerate() {
        let against = learned.contradictions.iter().filter(|&&(_, by)| by == at);
        let objects = Vec::from_iter(against.map(|&(object, _)| object));
        notes.extend((!objects.is_empty()).then(|| {
            message!(
                rule_contradicts_decisions,
                rule = source_in_words(row.source),
                count = objects.len(),
                objects = Field::first(20, &objects)
            )
        }));
    }
    let is_edited = |name: &Value| snapshot.knowledge().rule(*name).is_some_and(|rule| rule.is_edited());
    let kept = Field::first(12, listing.list.rules.iter().map(|listed| listed.name).filter(is_edited));
    notes.extend((!kept.is_empty()).then(|| message!(edited_rules_kept, rules = kept)));
    let read = read_by(listed_rows(listing));
    let examples: usize = listing.tallies.iter().map(|tally| tally.examples).sum();
    let is_flawless = examples >= 20 && listing.tallies.iter().all(|tally| tally.wrong == 0);
    if let (true, Some(only)) = (is_flawless && read.len() == 1 && listing.list.evidence.using.is_empty(), read.first())
    {
        notes.push(message!(one_feature_decides, feature = only));
    }
    notes.extend(learned.caps.iter().map(|cap| match *cap {
        Cap::Labels(sample) => message!(search_sampled, count = sample),
        Cap::Paths { complete } => {
            message!(search_paths_cut, links = complete)
        }
        Cap::FanOut(feature) => {
            message!(search_fan_out_cut, feature)
        }
        Cap::Tests => message!(search_tests_cut),
        Cap::Rules(most) => message!(search_rules_cut, most),
    }));
    notes
}

fn listed_rows<'l>(listing: &'l Listing) -> impl Iterator<Item = &'l PlanRow> {
    listing.plan.rows.iter().filter(|row| matches!(row.source, RowSource::Listed(_)))
}

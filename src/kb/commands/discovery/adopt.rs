//! `adopt` a candidate.

use std::collections::BTreeSet;

use super::audit::audit_rows;
use super::discover::numbered_candidate;
use super::dismiss::exceptions_of;
use crate::kb::explain::conditions::{describe_change, feature_bounds_in_words};
use crate::kb::explain::rule_lists::{learned_row, record_text, rule_listing};
use crate::kb::results::{Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::kb::snapshot::usage::check_arity;
use crate::kb::transaction::Transaction;
use crate::learn::{self, Adopted, AdoptionAnswer, CaseEvaluator, Elimination, exceptions};
use crate::model::{Case, Field, Message, Need, Offer, Result, Rule, Value, message};
use crate::syntax::Adoption;

pub fn adopt(transaction: &mut Transaction, adoption: &Adoption) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    let candidate =
        match adoption.number.map(|number| numbered_candidate(snapshot, number, &adoption.rules)).transpose() {
            Err(_) if is_in_place(snapshot, adoption) => return Ok(Response::saying(message!(adopted_already))),
            candidate => candidate?,
        };
    let rules: Vec<Value> = match &candidate {
        Some(candidate) if candidate.feature.is_some() || !adoption.rules.is_empty() => candidate.rules(),
        _ => {
            let named = |rule: &Rule, name| {
                let (teachings, offer) = (&snapshot.knowledge().teachings, Offer::Existing { rule: rule.name, name });
                !adoption.rules.is_empty()
                    || teachings.dismissals_of(&offer).next().is_none()
                    || !teachings.is_dismissed(&offer, &exceptions_of(snapshot, rule.name))
            };
            let rules = rules_named(snapshot, &adoption.rules)?;
            rules
                .iter()
                .filter(|rule| adoption.facts.iter().all(|fact| named(rule, fact.name)))
                .map(|rule| rule.name)
                .collect()
        }
    };
    for fact in &adoption.facts {
        check_arity(snapshot, fact.predicate())?;
        let (_, subject) = fact.topic();
        if let Some(slip) = snapshot.names().unheard_of(subject).filter(|_| !snapshot.is_in_file()) {
            return Err(slip);
        }
    }
    let answer = AdoptionAnswer {
        candidate: candidate.as_ref(),
        rules: &rules,
        facts: &adoption.facts,
        under: adoption.under,
        scenario: snapshot.scenario(),
    };
    let first = snapshot.knowledge().teachings.next_audit_number();
    let adopted = transaction.with_draft(|draft, stamp| learn::adopt(draft, &answer, stamp))?;
    let snapshot = transaction.snapshot()?;
    report_adoption(snapshot, &adopted, &rules, first)
}

/// Whether an earlier adoption had these very facts.
fn is_in_place(snapshot: &Snapshot, adoption: &Adoption) -> bool {
    let audited = |fact| snapshot.knowledge().teachings.audits().any(|audit| audit.facts.contains(fact));
    !adoption.facts.is_empty() && adoption.facts.iter().all(audited)
}

/// `first` is the number of the adoption's first audit record.
fn report_adoption(snapshot: &Snapshot, adopted: &Adopted, rules: &[Value], first: u32) -> Result<Response> {
    let mut trail = learn::audit_trail(snapshot.reasoner())?;
    trail.eliminations.retain(|one| one.audit.number >= first);
    let mut response = Response::of(Output::Adoption(audit_rows(snapshot, &trail)));
    for &(predicate, _) in adopted.extensions.iter().filter(|(_, is_new)| *is_new) {
        let name = predicate.name;
        response.notes.push(match snapshot.knowledge().teachings.feature(predicate.name) {
            Some(learned) => {
                message!(feature_adopted, feature = name, bounds = Field::list(feature_bounds_in_words(name, learned)))
            }
            None => message!(concept_adopted, concept = name),
        });
    }
    for (scenario, fact) in &adopted.elsewhere {
        response.notes.push(message!(fact_stated_with_case, fact, scenario = *scenario));
    }
    for audit in &adopted.audits {
        let (rule, change) = (audit.after.name, describe_change(&audit.before, &audit.after));
        response.notes.push(message!(exceptions_eliminated, rule, change, count = audit.eliminated.len()));
    }
    response.notes.dedup();
    for &(outcome, concept) in &adopted.lists {
        let is_own = |one: &&Elimination| {
            !adopted.audits.contains(&one.audit)
                && snapshot.knowledge().decision_in(&one.exception.1).is_some_and(|(own, ..)| own.feature == outcome)
        };
        let eliminated = BTreeSet::from_iter(trail.eliminations.iter().filter(is_own).map(|one| &one.exception)).len();
        response.notes.extend(relearning_notes(snapshot, adopted, (outcome, concept), eliminated)?);
    }
    let has_changed = !adopted.audits.is_empty() || !adopted.lists.is_empty();
    if !has_changed {
        response.notes.push(message!(no_exception_eliminated));
    }
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    let is_about = |need: &&Need| adopted.extensions.iter().any(|(feature, _)| feature.name == need.feature);
    let waits = |rule: &Rule, case: &Case| case_evaluator.awaited(rule, case).iter().any(is_about);
    let rules = rules.iter().filter_map(|&name| snapshot.knowledge().rule(name));
    let waiting = rules
        .flat_map(|rule| snapshot.knowledge().teachings.cases.of_rule(rule.name).filter(|case| waits(rule, case)))
        .count();
    response.notes.extend((waiting > 0).then(|| message!(cases_wait_for_values, count = waiting)));
    let left: usize =
        snapshot.knowledge().rules().into_iter().map(|rule| exceptions(snapshot.knowledge(), rule).len()).sum();
    let lists = adopted.lists.iter().flat_map(|&(outcome, _)| snapshot.knowledge().teachings.lists(outcome));
    response.hint = Some(match left {
        _ if lists.into_iter().any(|list| list.outlook.is_some()) => message!(hint_more_answers, count = left),
        0 => message!(hint_audit),
        _ => message!(hint_discover_more, count = left),
    });
    for (feature, _) in adopted.extensions.iter().filter(|(feature, _)| feature.arity == 2 && has_changed) {
        let lacking = learn::lacking(snapshot.reasoner(), snapshot.scenario(), feature.name)?.len();
        response
            .notes
            .extend((lacking > 0).then(|| message!(objects_lack_feature, feature = feature.name, count = lacking)));
    }
    Ok(response)
}

/// What the list makes of the adopted features, now that it is learned again.
fn relearning_notes(
    snapshot: &Snapshot,
    adopted: &Adopted,
    (outcome, concept): (Value, Value),
    eliminated: usize,
) -> Result<Vec<Message>> {
    /// With more rules than this that read the features, they are only named.
    const SHOWN: usize = 3;
    let definition = snapshot.knowledge().teachings.outcome(outcome);
    let Some(list) = definition.and_then(|definition| definition.list_for(concept)) else { return Ok(Vec::new()) };
    let listing = rule_listing(snapshot, outcome, list)?;
    let names = Vec::from_iter(adopted.extensions.iter().map(|(feature, _)| feature.name));
    let rows = (0..listing.plan.rows.len()).map(|at| learned_row(snapshot, &listing, at));
    let reading = Vec::from_iter(rows.filter(|row| row.reads.iter().any(|name| names.contains(name))));
    let features = Field::list(names);
    if reading.is_empty() {
        return Ok(vec![message!(relearned_without_feature, outcome, features)]);
    }
    let rules = Field::first(9, reading.iter().map(|row| row.rule));
    let mut notes = vec![message!(relearned_with_feature, outcome, features, rules, count = eliminated)];
    if reading.len() <= SHOWN {
        notes.extend(
            reading
                .into_iter()
                .map(|row| message!(relearned_rule, rule = row.rule, value = row.value, when = row.when)),
        );
    }
    notes.push(record_text(&listing));
    Ok(notes)
}

//! `adopt` a candidate, and the `audit` of what was adopted.

use std::sync::Arc;

use super::discover::numbered_candidate;
use super::dismiss::exceptions_of;
use crate::kb::explain::conditions::{describe_change, feature_bounds_in_words, rule_text};
use crate::kb::results::{AuditRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::kb::snapshot::usage::check_arity;
use crate::kb::transaction::Transaction;
use crate::learn::{self, Adopted, AdoptionAnswer, CaseEvaluator, exceptions};
use crate::model::{Audit, Case, Field, Need, Offer, Result, Rule, Value, error, message};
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
    let adopted = transaction.with_draft(|draft, stamp| learn::adopt(draft, &answer, stamp))?;
    let snapshot = transaction.snapshot()?;
    report_adoption(snapshot, &adopted, &rules)
}

pub fn audit(snapshot: &Snapshot, feature: Option<Value>) -> Result<Response> {
    let audits = || snapshot.knowledge().teachings.audits();
    if let Some(name) = feature
        .filter(|&name| audits().all(|audit| audit.feature != name) && snapshot.ontology().about(name).next().is_none())
    {
        return Err(error!(feature_or_concept_unknown, name).suggesting(name, audits().map(|audit| audit.feature)));
    }
    let rows = audit_rows(audits().filter(|audit| feature.is_none_or(|name| audit.feature == name)));
    Ok(Response::of(Output::Audit(rows)).if_empty(message!(no_audit)))
}

fn audit_rows<'a>(audits: impl Iterator<Item = &'a Arc<Audit>>) -> Vec<AuditRow> {
    let rows = audits.flat_map(|audit| {
        let (before, after) = (rule_text(&audit.before), rule_text(&audit.after));
        audit.eliminated.iter().map(move |(scenario, step)| AuditRow {
            feature: audit.feature,
            rule: audit.after.name,
            step: step.clone(),
            scenario: *scenario,
            who: audit.stamp.author.clone(),
            when: audit.stamp.seconds,
            facts: audit.facts.clone(),
            before: before.clone(),
            after: after.clone(),
        })
    });
    rows.collect()
}

/// Whether an earlier adoption had these very facts.
fn is_in_place(snapshot: &Snapshot, adoption: &Adoption) -> bool {
    let audited = |fact| snapshot.knowledge().teachings.audits().any(|audit| audit.facts.contains(fact));
    !adoption.facts.is_empty() && adoption.facts.iter().all(audited)
}

fn report_adoption(snapshot: &Snapshot, adopted: &Adopted, rules: &[Value]) -> Result<Response> {
    let mut response = Response::of(Output::Adoption(audit_rows(adopted.audits.iter())));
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
    if adopted.audits.is_empty() {
        response.notes.push(message!(no_exception_eliminated));
    }
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    let is_about = |need: &&Need| adopted.extensions.iter().any(|(feature, _)| feature.name == need.feature);
    let waits = |rule: &Rule, case: &Case| case_evaluator.awaited(rule, case).iter().any(is_about);
    let rules = rules.iter().filter_map(|&name| snapshot.knowledge().rule(name));
    let waiting = rules
        .flat_map(|rule| snapshot.knowledge().teachings.cases_of_rule(rule.name).filter(|case| waits(rule, case)))
        .count();
    response.notes.extend((waiting > 0).then(|| message!(cases_wait_for_values, count = waiting)));
    let left: usize =
        snapshot.knowledge().rules().into_iter().map(|rule| exceptions(snapshot.knowledge(), rule).len()).sum();
    response.hint = Some(match left {
        0 => message!(hint_audit),
        _ => message!(hint_discover_more, count = left),
    });
    for (feature, _) in
        adopted.extensions.iter().filter(|(feature, _)| feature.arity == 2 && !adopted.audits.is_empty())
    {
        let lacking = learn::lacking(snapshot.reasoner(), snapshot.scenario(), feature.name)?.len();
        response
            .notes
            .extend((lacking > 0).then(|| message!(objects_lack_feature, feature = feature.name, count = lacking)));
    }
    Ok(response)
}

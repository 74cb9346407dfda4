//! `discover` and `candidate`: the discovery and selection phases of exception-based learning.

use std::collections::BTreeSet;
use std::sync::Arc;

use rust_decimal::Decimal;

use super::candidate_reasons::{candidate_reason, describe_suspicion};
use super::preferences::weigh_preferences;
use crate::kb::explain::rule_lists::why_finished;
use crate::kb::results::{CandidateRow, ContrastRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::learn::{self, Candidate, CandidateReason, CaseEvaluator, Discovered, RuleImpact, Slips, exceptions};
use crate::model::{CandidateKind, Field, Kind, Message, Predicate, Result, Rule, Value, error, message};
use crate::syntax::{Discovery, Ordering};

/// How many candidates are shown unless `top` says otherwise.
const SHOWN: usize = 10;
/// More doubts about single cases than this would bury the candidates.
const SHOWN_DOUBTS: usize = 3;

/// Runs `discover`. Also returns the candidates in the order of their numbers, for `adopt 3.` and the like.
pub fn discover(snapshot: &Snapshot, discovery: &Discovery) -> Result<(Response, Vec<Candidate>)> {
    let rules = rules_named(snapshot, &discovery.rules)?;
    let Discovered { mut candidates, finished } =
        learn::discover(snapshot.reasoner(), &rules, discovery.hint.as_deref().unwrap_or_default())?;
    let (found, slips) = (candidates.len(), learn::slips(snapshot.knowledge(), &rules, &candidates));
    let weighed = filter_and_order(snapshot, &mut candidates, discovery)?;
    let plan = learn::smallest_cover(&candidates);
    let top = discovery.top.unwrap_or(SHOWN);
    let mut shown: Vec<usize> = (0..candidates.len().min(top)).collect();
    if discovery.top.is_none() {
        // Always show the candidates of the plan, and the best new feature, however many others rank above them.
        shown.extend(plan.iter().copied().chain(candidates.iter().position(|one| one.kind == CandidateKind::Feature)));
        shown.sort_unstable();
        shown.dedup();
    }

    let rows = (1..).zip(&shown).map(|(n, &position)| {
        let candidate = &candidates[position];
        CandidateRow {
            n,
            kind: candidate.kind,
            feature: candidate.feature,
            rules: candidate.rules(),
            eliminates: candidate.eliminates().len(),
            ask: candidate.ask(),
            plausibility: Decimal::try_from(candidate.plausibility()).unwrap_or_default().round_dp(2).normalize(),
            reason: candidate_reason(candidate),
            plan: plan.iter().position(|&planned| planned == position).map(|turn| turn + 1),
            with: candidate.partner,
            through: candidate.impacts[0].through.clone(),
        }
    });
    let mut response =
        Response::of(Output::Candidates(rows.collect())).noting(slips.map(|Slips { rules, decisions, objects }| {
            message!(suspect_slips, count = objects.len(), rules, decisions, objects = Field::first(10, objects))
        }));
    response.notes.extend(finished.iter().filter_map(why_finished));
    let doubts = learn::suspicions(snapshot.reasoner(), &rules, SHOWN_DOUBTS)?;
    response.notes.extend(doubts.iter().map(|(rule, suspicion)| describe_suspicion(*rule, suspicion)));
    let planned: Option<Vec<usize>> = plan.iter().map(|position| shown.binary_search(position).ok()).collect();
    response.notes.extend(summarise(snapshot, &rules, &candidates, &plan, planned, found));
    response.notes.extend(weighed);
    if shown.len() < candidates.len() {
        response.notes.push(message!(more_candidates, count = candidates.len()));
    }
    if !shown.is_empty() {
        response.hint = Some(message!(hint_adopt));
    }
    Ok((response, shown.into_iter().map(|position| candidates[position].clone()).collect()))
}

pub fn describe_candidate(snapshot: &Snapshot, number: usize) -> Result<Response> {
    let (candidate, names) = (numbered_candidate(snapshot, number, &[])?, snapshot.names());
    // What an existing concept lacks is a yes or a no, as for a new one.
    let is_concept = candidate.feature.is_some_and(|name| snapshot.ontology().is_concept(name));
    let kind =
        if is_concept && candidate.kind == CandidateKind::Values { CandidateKind::Concept } else { candidate.kind };
    let mut rows = Vec::new();
    let mut subjects: Vec<_> = candidate
        .impacts
        .iter()
        .flat_map(|impact| impact.subjects.iter().map(move |subject| (impact.rule, subject)))
        .collect();
    subjects.sort_by_key(|(_, subject)| subject.side);
    let mut seen = BTreeSet::new();
    for (rule, subject) in
        subjects.into_iter().filter(|(_, one)| seen.insert((one.case.scenario, one.object, one.other)))
    {
        let evaluator = snapshot.reasoner().evaluator(subject.case.scenario);
        let known = candidate
            .feature
            .map(|name| evaluator.lookup(Predicate::feature(name), &[Some(subject.object), None]))
            .transpose()?;
        let mut values: Vec<Value> = known.iter().flat_map(|rows| rows.iter()).map(|row| row[1]).collect();
        values.sort();
        let mut related = Vec::new();
        for &value in subject.binding.values().filter(|&&value| value != subject.object && value.kind() == Kind::Name) {
            if candidate.feature.map_or(Ok(true), |feature| evaluator.is_in_range(feature, value))? {
                related.push(value);
            }
        }
        rows.push(ContrastRow {
            side: subject.side,
            object: subject.object,
            other: subject.other,
            values,
            ask: subject.ask,
            related,
            rule,
            scenario: subject.case.scenario,
            step: subject.case.step.clone(),
            verdict: subject.case.verdict,
            text: names.step_sentence(&subject.case.step),
            kind,
            feature: candidate.feature,
            value_kind: candidate
                .feature
                .and_then(|feature| snapshot.knowledge().database.feature_schema(feature).kind),
            outcome: snapshot.knowledge().teachings.list_with(rule).map(|(definition, _)| definition.outcome.feature),
        });
    }
    Ok(Response::of(Output::Candidate(rows)))
}

/// A candidate of the last `discover` by its number, restricted to those of `rules` that it still applies to.
pub fn numbered_candidate(snapshot: &Snapshot, number: usize, rules: &[Value]) -> Result<Candidate> {
    let Some(offered) = number.checked_sub(1).and_then(|index| snapshot.session.discovered.get(index)) else {
        return Err(error!(candidate_unknown, number, count = snapshot.session.discovered.len()).blaming(number));
    };
    if let Some(&other) = rules.iter().find(|rule| !offered.rules().contains(rule)) {
        return Err(error!(candidate_for_other_rules, number, rules = Field::first(9, offered.rules()), rule = other)
            .blaming(other));
    }
    let knowledge = snapshot.knowledge();
    let stands = |impact: &RuleImpact| {
        let Some(rule) = knowledge.rule(impact.rule) else { return false };
        let case_evaluator = CaseEvaluator::new(knowledge.ontology());
        let is_left = |(scenario, step): &learn::CaseKey| {
            knowledge.teachings.cases.get(*scenario, step).is_some_and(|case| case_evaluator.sign(rule, case).is_some())
        };
        (impact.eliminates.is_empty() || impact.eliminates.iter().any(is_left))
            && !knowledge.teachings.is_dismissed(&offered.offer(impact), &impact.eliminates)
    };
    let mut candidate = offered.clone();
    candidate.impacts.retain(|impact| (rules.is_empty() || rules.contains(&impact.rule)) && stands(impact));
    if candidate.impacts.is_empty() {
        return Err(error!(candidate_outdated, number).blaming(number));
    }
    Ok(candidate)
}

/// Filters and orders the candidates as the statement asks. Returns a note if opinions affect the order.
fn filter_and_order(
    snapshot: &Snapshot,
    candidates: &mut Vec<Candidate>,
    discovery: &Discovery,
) -> Result<Option<Message>> {
    if let Some(slip) = discovery.about.iter().find_map(|&object| snapshot.names().unheard_of(object)) {
        return Err(slip);
    }
    let is_about = |candidate: &Candidate, name: &Value| {
        candidate.features().any(|feature| feature == *name)
            || candidate.subjects().any(|subject| subject.object == *name || subject.other == Some(*name))
    };
    candidates.retain(|candidate| {
        (discovery.kinds.is_empty() || discovery.kinds.contains(&candidate.kind))
            && (discovery.about.is_empty() || discovery.about.iter().any(|name| is_about(candidate, name)))
    });
    match discovery.by {
        Ordering::Plausibility => return weigh_preferences(snapshot, candidates),
        Ordering::MostEliminated => {
            candidates.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.eliminates().len()))
        }
        Ordering::FewestQuestions => candidates.sort_by_cached_key(|candidate| candidate.ask().len()),
    }
    Ok(None)
}

/// Sums up the discovery. `planned` has the plan's positions among the candidates shown, if all of them are shown.
fn summarise(
    snapshot: &Snapshot,
    rules: &[Arc<Rule>],
    candidates: &[Candidate],
    plan: &[usize],
    planned: Option<Vec<usize>>,
    found: usize,
) -> Option<Message> {
    let total: usize = rules.iter().map(|rule| exceptions(snapshot.knowledge(), rule).len()).sum();
    let cleared = plan.iter().flat_map(|&position| candidates[position].eliminates()).collect::<BTreeSet<_>>().len();
    let all = match total {
        _ if cleared < total => message!(some_exceptions, cleared, total),
        1 => message!(the_exception),
        2 => message!(both_exceptions),
        _ => message!(all_exceptions, total),
    };
    Some(match planned.as_deref() {
        _ if candidates.first().is_some_and(|one| matches!(one.impacts[0].reason, CandidateReason::Telling { .. })) => {
            message!(answer_first, exceptions = total)
        }
        _ if total == 0 => message!(nothing_to_discover),
        _ if found == 0 => message!(no_candidate_left, exceptions = total),
        _ if candidates.is_empty() => message!(no_candidate_passes, count = found),
        None | Some([]) => return None,
        Some([only]) => message!(one_candidate_suffices, number = only + 1, exceptions = all),
        Some(several) => message!(
            fewest_candidates,
            numbers = Field::first(20, several.iter().map(|index| index + 1)),
            exceptions = all
        ),
    })
}

//! `discover` and `candidate`: the discovery and selection phases of exception-based learning.

use std::collections::BTreeSet;
use std::sync::Arc;

use rust_decimal::Decimal;

use super::candidate_reasons::{candidate_reason, describe_suspicion};
use super::preferences::weigh_preferences;
use crate::kb::results::{Layout, Reply, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::learn::{self, Candidate, CandidateKind, RuleImpact, Side, exceptions};
use crate::model::{Cell, Error, Kind, Predicate, Result, Rule, Table, Value};
use crate::syntax::{Discovery, Ordering};

/// How many candidates are shown unless `top` says otherwise.
const SHOWN: usize = 10;

/// Also gives the candidates in the order of their numbers, for `adopt 3.` and the like.
pub fn discover(snapshot: &Snapshot, discovery: &Discovery) -> Result<(Reply, Vec<Candidate>)> {
    let rules = rules_named(snapshot, &discovery.rules)?;
    let mut candidates = learn::discover(snapshot.reasoner(), &rules, discovery.hint.as_deref().unwrap_or_default())?;
    let found = candidates.len();
    let weighed = filter_and_order(snapshot, &mut candidates, discovery)?;
    let plan = learn::smallest_cover(&candidates);
    let top = discovery.top.unwrap_or(SHOWN);
    let mut shown: Vec<usize> = (0..candidates.len().min(top)).collect();
    if discovery.top.is_none() {
        // However many features there are to try, the plan and naming a new one stay in view.
        shown.extend(plan.iter().copied().chain(candidates.iter().position(|one| one.kind == CandidateKind::Feature)));
        shown.sort_unstable();
        shown.dedup();
    }

    let names = snapshot.names();
    let mut table =
        Table::new(&["n", "kind", "feature", "rules", "eliminates", "ask", "plausibility", "reason", "plan", "with"]);
    for (index, &position) in shown.iter().enumerate() {
        let candidate = &candidates[position];
        table.push([
            (index + 1).into(),
            Cell::text(candidate.kind),
            candidate.feature.map(|feature| names.cell(feature)).into(),
            Cell::list(candidate.rules().into_iter().map(Cell::text)),
            candidate.eliminates().len().into(),
            names.cells(candidate.ask()),
            Cell::Number(Decimal::try_from(candidate.plausibility()).unwrap_or_default().round_dp(2).normalize()),
            candidate_reason(snapshot, candidate).into(),
            plan.iter().position(|&planned| planned == position).map(|turn| turn + 1).into(),
            candidate.partner.map(|feature| names.cell(feature)).into(),
        ]);
    }
    let mut reply =
        Reply::of(table, Layout::Columns(&["n", "kind", "feature", "rules", "eliminates", "ask", "reason"]));
    for rule in rules.iter().filter(|rule| !rule.is_written()) {
        let doubts = learn::suspicions(snapshot.reasoner(), rule)?;
        reply.notes.extend(doubts.iter().take(3).map(|doubt| describe_suspicion(snapshot, rule.name, doubt)));
    }
    let planned: Option<Vec<usize>> = plan.iter().map(|position| shown.binary_search(position).ok()).collect();
    reply.notes.extend(summarise(snapshot, &rules, &candidates, &plan, planned, found));
    reply.notes.extend(weighed);
    if shown.len() < candidates.len() {
        reply.notes.push(format!("`discover top {}.` shows all the candidates.", candidates.len()));
    }
    if !shown.is_empty() {
        reply.hint =
            Some("`adopt N.` takes a candidate and asks for what it lacks; `dismiss N.` rules it out.".to_owned());
    }
    Ok((reply, shown.into_iter().map(|position| candidates[position].clone()).collect()))
}

pub fn describe_candidate(snapshot: &Snapshot, number: usize) -> Result<Reply> {
    let (candidate, names) = (numbered_candidate(snapshot, number, &[])?, snapshot.names());
    let typed = |value| names.printer().value(value);
    let columns = [
        "side",
        "object",
        "other",
        "values",
        "ask",
        "related",
        "rule",
        "scenario",
        "step",
        "text",
        "kind",
        "feature",
        "value_kind",
    ];
    let mut table = Table::new(&columns);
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
        table.push([
            if subject.side == Side::Example { "example" } else { "exception" }.into(),
            typed(subject.object).into(),
            subject.other.map(typed).into(),
            Cell::list(values.into_iter().map(typed)),
            subject.ask.into(),
            Cell::list(related.into_iter().map(typed)),
            Cell::text(rule),
            Cell::text(subject.case.scenario.0),
            names.printer().step(&subject.case.step).into(),
            names.step_sentence(&subject.case.step).into(),
            Cell::text(candidate.kind),
            candidate.feature.map(typed).into(),
            candidate
                .feature
                .and_then(|feature| snapshot.knowledge().database.feature_schema(feature).kind)
                .map(Cell::text)
                .into(),
        ]);
    }
    Ok(Reply::of(table, Layout::Columns(&["side", "object", "other", "values", "rule", "text"])))
}

/// A candidate of the last `discover`, cut down to those of `rules` that it still stands for.
pub fn numbered_candidate(snapshot: &Snapshot, number: usize, rules: &[Value]) -> Result<Candidate> {
    let Some(offered) = number.checked_sub(1).and_then(|index| snapshot.session.discovered.get(index)) else {
        let had = counted(snapshot.session.discovered.len(), "candidate");
        return Err(Error::new(format!(
            "there is no candidate {number}: they are numbered by the last `discover`, which gave {had}"
        ))
        .blaming(number));
    };
    if let Some(&other) = rules.iter().find(|rule| !offered.rules().contains(rule)) {
        let message = format!("candidate {number} is for {}, not for {other}", listed(offered.rules(), 9));
        return Err(Error::new(message).blaming(other));
    }
    let knowledge = snapshot.knowledge();
    let stands = |impact: &RuleImpact| {
        let left = knowledge.rule(impact.rule).map(|rule| exceptions(knowledge, rule)).unwrap_or_default();
        let is_left = |(scenario, step): &learn::CaseKey| {
            left.iter().any(|one| one.case.scenario == *scenario && one.case.step == *step)
        };
        impact.eliminates.iter().any(is_left) && !knowledge.teachings.is_dismissed(&offered.dismissal(impact))
    };
    let mut candidate = offered.clone();
    candidate.impacts.retain(|impact| (rules.is_empty() || rules.contains(&impact.rule)) && stands(impact));
    if candidate.impacts.is_empty() {
        let message = format!(
            "candidate {number} no longer stands: it was dismissed, or its exceptions are gone; `discover` again"
        );
        return Err(Error::new(message).blaming(number));
    }
    Ok(candidate)
}

/// Gives a note if opinions bear on the order.
fn filter_and_order(
    snapshot: &Snapshot,
    candidates: &mut Vec<Candidate>,
    discovery: &Discovery,
) -> Result<Option<String>> {
    if let Some(slip) = discovery.about.iter().find_map(|&object| snapshot.names().unheard_of(object)) {
        return Err(slip);
    }
    let is_about = |candidate: &Candidate, name: &Value| {
        candidate.features().any(|feature| feature == *name)
            || candidate.subjects().any(|subject| subject.object == *name || subject.other == Some(*name))
    };
    candidates.retain(|candidate| {
        (discovery.kinds.is_empty() || discovery.kinds.contains(&candidate.kind.to_string()))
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

/// `planned` has the plan's places among the candidates shown, if they all are.
fn summarise(
    snapshot: &Snapshot,
    rules: &[Arc<Rule>],
    candidates: &[Candidate],
    plan: &[usize],
    planned: Option<Vec<usize>>,
    found: usize,
) -> Option<String> {
    let total: usize = rules.iter().map(|rule| exceptions(snapshot.knowledge(), rule).len()).sum();
    let cleared = plan.iter().flat_map(|&position| candidates[position].eliminates()).collect::<BTreeSet<_>>().len();
    let all = if cleared == total {
        if total == 1 {
            "the exception".to_owned()
        } else {
            if total == 2 { "both exceptions".to_owned() } else { format!("all {total} exceptions") }
        }
    } else {
        format!("{cleared} of the {total} exceptions")
    };
    Some(match planned.as_deref() {
        _ if total == 0 => "There are no exceptions, so there is nothing to discover.".to_owned(),
        _ if found == 0 => format!(
            "No extension of the ontology is left to offer for {}; `exceptions.` says what else can be done.",
            counted(total, "exception")
        ),
        _ if candidates.is_empty() => format!("None of the {} passes those filters.", counted(found, "candidate")),
        None | Some([]) => return None,
        Some([only]) => format!("Candidate {} alone could clear {all}.", only + 1),
        Some(several) => format!(
            "The fewest that could clear {all}, in the order to ask: {}.",
            listed(several.iter().map(|index| index + 1), 20)
        ),
    })
}

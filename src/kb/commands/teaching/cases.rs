//! `cases` and `exceptions`.

use std::collections::BTreeSet;

use crate::engine;
use crate::kb::checks::stale_cases::needs_review;
use crate::kb::results::{CaseRow, ExceptionRow, Output, Response, judge_of};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::learn::{CaseEvaluator, Exception, Sign, exceptions};
use crate::model::{Case, CaseKind, ErrorKind, Message, Need, Result, Value, message};

pub fn list_cases(snapshot: &Snapshot, stale_only: bool, judged_only: bool, rules: &[Value]) -> Result<Response> {
    rules_named(snapshot, rules)?;
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    let mut rows = Vec::new();
    let mut faults = Vec::new();
    for case in snapshot
        .knowledge()
        .teachings
        .cases
        .iter()
        .filter(|case| !judged_only || case.kind == CaseKind::Judged)
        .filter(|case| rules.is_empty() || rules.iter().any(|&rule| case.under(rule).is_some()))
    {
        snapshot.budget().check()?;
        let stale = needs_review(snapshot, case, &mut faults)?;
        if stale_only && !stale {
            continue;
        }
        let own_rules =
            || case.observations.iter().filter_map(|observation| snapshot.knowledge().rule(observation.rule));
        let [waiting, arrived] =
            awaited_values(snapshot, case, own_rules().flat_map(|rule| case_evaluator.awaited(rule, case)))?;
        rows.push(CaseRow {
            step: case.step.clone(),
            scenario: case.scenario,
            verdict: case.verdict,
            rules: own_rules().map(|rule| rule.name).collect(),
            stale,
            exception: own_rules().any(|rule| case_evaluator.sign(rule, case).is_some()),
            waiting,
            arrived,
            who: judge_of(case),
            when: case.stamp.seconds,
        });
    }
    let (any_stale, any_arrived) = (rows.iter().any(|row| row.stale), rows.iter().any(|row| !row.arrived.is_empty()));
    let none = if stale_only { message!(no_stale_cases) } else { message!(no_cases) };
    let mut response = Response::of(Output::Cases(rows)).if_empty(none);
    response.notes.extend(fault_notes(faults));
    Ok(response
        .noting(any_arrived.then(|| message!(awaited_value_arrived)))
        .hinting(any_stale.then(|| message!(hint_stale_cases))))
}

pub fn list_exceptions(snapshot: &Snapshot, rules: &[Value]) -> Result<Response> {
    let (names, case_evaluator) = (snapshot.names(), CaseEvaluator::new(snapshot.ontology()));
    let mut rows = Vec::new();
    let mut faults = Vec::new();
    for rule in rules_named(snapshot, rules)? {
        for Exception { case, sign, .. } in exceptions(snapshot.knowledge(), &rule) {
            let lacks_relation = case.under(rule.name).is_some_and(|observation| observation.bindings.is_empty());
            let [waiting, arrived] = awaited_values(snapshot, &case, case_evaluator.awaited(&rule, &case))?;
            let remedy = match sign {
                _ if needs_review(snapshot, &case, &mut faults)? => message!(remedy_judge_stale),
                _ if !arrived.is_empty() => message!(remedy_judge_arrived),
                _ if rule.is_written() => message!(remedy_edit_rule),
                Sign::Positive if lacks_relation => message!(remedy_discover_or_teach),
                _ => message!(remedy_discover),
            };
            rows.push(ExceptionRow {
                rule: rule.name,
                sign,
                step: case.step.clone(),
                scenario: case.scenario,
                text: names.step_sentence(&case.step),
                waiting,
                remedy,
            });
        }
    }
    let mut response = Response::of(Output::Exceptions(rows)).if_empty(message!(no_exceptions));
    response.notes.extend(fault_notes(faults));
    Ok(response)
}

/// Splits the values that were missing when the case was judged into those still missing and those that have arrived.
fn awaited_values<'n>(
    snapshot: &Snapshot,
    case: &Case,
    needs: impl IntoIterator<Item = &'n Need>,
) -> Result<[Vec<Need>; 2]> {
    let (evaluator, mut parts) = (snapshot.reasoner().evaluator(case.scenario), [BTreeSet::new(), BTreeSet::new()]);
    for need in needs {
        let has_arrived = match engine::is_missing(&evaluator, *need) {
            // An invalid rule is reported by `needs_review`, not here.
            Err(error) if error.kind() == ErrorKind::Invalid => false,
            is_missing => !is_missing?,
        };
        parts[usize::from(has_arrived)].insert(*need);
    }
    Ok(parts.map(Vec::from_iter))
}

fn fault_notes(mut faults: Vec<Message>) -> Vec<Message> {
    const SHOWN: usize = 3;
    let more = faults.len().saturating_sub(SHOWN);
    faults.truncate(SHOWN);
    faults.extend((more > 0).then(|| message!(more_cases_not_checked, count = more)));
    faults
}

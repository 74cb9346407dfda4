//! `cases` and `exceptions`.

use std::collections::BTreeSet;

use crate::engine;
use crate::kb::checks::stale_cases::needs_review;
use crate::kb::results::{Reply, counted, table_or_note, verdict_word};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rules_named;
use crate::learn::{CaseEvaluator, Exception, Sign, exceptions};
use crate::model::{Case, Cell, ErrorKind, Need, Result, Table, Value};

pub fn list_cases(snapshot: &Snapshot, stale_only: bool, rules: &[Value]) -> Result<Reply> {
    rules_named(snapshot, rules)?;
    let (names, case_evaluator) = (snapshot.names(), CaseEvaluator::new(snapshot.ontology()));
    let mut table = Table::new(&[
        "step",
        "scenario",
        "verdict",
        "rules",
        "stale",
        "exception",
        "waiting",
        "arrived",
        "who",
        "when",
    ]);
    let mut faults = Vec::new();
    for case in snapshot
        .knowledge()
        .teachings
        .cases()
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
        table.push([
            names.printer().step(&case.step).into(),
            Cell::text(case.scenario.0),
            verdict_word(case.verdict).into(),
            Cell::list(own_rules().map(|rule| Cell::text(rule.name))),
            stale.into(),
            own_rules().any(|rule| case_evaluator.sign(rule, case).is_some()).into(),
            Cell::list(waiting),
            Cell::list(arrived),
            Cell::text(case.author()),
            case.stamp.time().into(),
        ]);
    }
    let any_stale = table.column("stale").any(|stale| *stale == Cell::Bool(true));
    let none = if stale_only { "No case is stale." } else { "No step has been judged yet." };
    const SHOWN: [&str; 7] = ["step", "scenario", "verdict", "rules", "stale", "waiting", "arrived"];
    let any_arrived = table.column("arrived").any(|arrived| *arrived != Cell::List(Vec::new()));
    let mut reply = table_or_note(table, &SHOWN[..SHOWN.len() - usize::from(!any_arrived)], none);
    reply.notes.extend(fault_notes(faults));
    reply.notes.extend(any_arrived.then(|| {
        "A value that a case was waiting for has arrived. To take it in, `accept` or `reject` that step again."
            .to_owned()
    }));
    reply.hint = any_stale.then(|| {
        "A stale case was judged on facts that have changed: `accept` or `reject` it again, or `forget` it.".to_owned()
    });
    Ok(reply)
}

pub fn list_exceptions(snapshot: &Snapshot, rules: &[Value]) -> Result<Reply> {
    let (names, case_evaluator) = (snapshot.names(), CaseEvaluator::new(snapshot.ontology()));
    let mut table = Table::new(&["rule", "sign", "step", "scenario", "text", "waiting", "remedy"]);
    let mut faults = Vec::new();
    for rule in rules_named(snapshot, rules)? {
        for Exception { case, sign, .. } in exceptions(snapshot.knowledge(), &rule) {
            let lacks_relation = case.under(rule.name).is_some_and(|observation| observation.bindings.is_empty());
            let [waiting, arrived] = awaited_values(snapshot, &case, case_evaluator.awaited(&rule, &case))?;
            let remedy = match sign {
                _ if needs_review(snapshot, &case, &mut faults)? => "its facts have changed: judge it again",
                _ if !arrived.is_empty() => "the value that it waited for has arrived: judge it again",
                _ if rule.is_written() => "edit the rule, or keep the exception",
                Sign::Positive if lacks_relation => "discover, or teach it with a reason of its own",
                _ => "discover",
            };
            table.push([
                Cell::text(rule.name),
                if sign == Sign::Negative { "negative" } else { "positive" }.into(),
                names.printer().step(&case.step).into(),
                Cell::text(case.scenario.0),
                names.step_sentence(&case.step).into(),
                Cell::list(waiting),
                remedy.into(),
            ]);
        }
    }
    let mut reply = table_or_note(table, &["rule", "sign", "step", "scenario", "remedy"], "There are no exceptions.");
    reply.notes.extend(fault_notes(faults));
    Ok(reply)
}

/// Of the values that were missing when the case was judged: those that still are, and the others.
fn awaited_values<'n>(
    snapshot: &Snapshot,
    case: &Case,
    needs: impl IntoIterator<Item = &'n Need>,
) -> Result<[BTreeSet<String>; 2]> {
    let (evaluator, mut parts) = (snapshot.reasoner().evaluator(case.scenario), [BTreeSet::new(), BTreeSet::new()]);
    for need in needs {
        let has_arrived = match engine::is_missing(&evaluator, *need) {
            // `needs_review` reports it.
            Err(error) if error.kind() == ErrorKind::Invalid => false,
            is_missing => !is_missing?,
        };
        parts[usize::from(has_arrived)].extend(snapshot.names().needs([need]));
    }
    Ok(parts)
}

fn fault_notes(mut faults: Vec<String>) -> Vec<String> {
    const SHOWN: usize = 3;
    let more = faults.len().saturating_sub(SHOWN);
    faults.truncate(SHOWN);
    faults.extend((more > 0).then(|| format!("Nor can {}.", counted(more, "other case"))));
    faults
}

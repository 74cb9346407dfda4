//! `audit`: the exceptions that each adopted feature has eliminated, and what it gained.

use std::collections::BTreeMap;

use crate::kb::explain::conditions::rule_text;
use crate::kb::explain::rule_lists::as_share;
use crate::kb::results::{AuditRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Elimination, Gain, Trail, audit_trail};
use crate::model::{Fact, Field, Result, Value, error, message};

pub fn audit(snapshot: &Snapshot, feature: Option<Value>) -> Result<Response> {
    let audits = || snapshot.knowledge().teachings.audits();
    if let Some(name) = feature
        .filter(|&name| audits().all(|audit| audit.feature != name) && snapshot.ontology().about(name).next().is_none())
    {
        return Err(error!(feature_or_concept_unknown, name).suggesting(name, audits().map(|audit| audit.feature)));
    }
    let (mut trail, is_wanted) =
        (audit_trail(snapshot.reasoner())?, |name| feature.is_none_or(|wanted| wanted == name));
    trail.eliminations.retain(|one| is_wanted(one.audit.feature));
    let mut response = Response::of(Output::Audit(audit_rows(snapshot, &trail))).if_empty(message!(no_audit));
    for &Gain { feature, outcome, before, after } in trail.gains.iter().filter(|gain| is_wanted(gain.feature)) {
        response.notes.push(message!(
            accuracy_gained,
            feature,
            outcome,
            before = as_share(before),
            after = after.map(as_share)
        ));
    }
    let mut returned: BTreeMap<Value, Vec<_>> = BTreeMap::new();
    for one in trail.returned.iter().filter(|one| is_wanted(one.audit.feature)) {
        returned.entry(one.audit.feature).or_default().push(&one.exception.1.task);
    }
    for (feature, tasks) in returned {
        response.notes.push(message!(
            exceptions_returned,
            feature,
            count = tasks.len(),
            tasks = Field::first(10, tasks)
        ));
    }
    Ok(response)
}

pub(super) fn audit_rows(snapshot: &Snapshot, trail: &Trail) -> Vec<AuditRow> {
    let rows = trail.eliminations.iter().map(|Elimination { audit, exception: (scenario, step), later }| {
        let outcome = snapshot.knowledge().decision_in(step).map(|(outcome, ..)| outcome.feature);
        let gain = trail.gains.iter().find(|gain| gain.feature == audit.feature && Some(gain.outcome) == outcome);
        let mut facts = audit.facts.clone();
        // An answer that came later is in no audit record.
        for &object in step.task.values.iter().filter(|_| later.is_some()) {
            let value = snapshot.reasoner().stated_value(*scenario, audit.feature, object);
            facts.extend(
                value.map(|value| Fact::new(audit.feature, [object, value])).filter(|fact| !audit.facts.contains(fact)),
            );
        }
        AuditRow {
            feature: audit.feature,
            rule: audit.before.name,
            step: step.clone(),
            scenario: *scenario,
            who: audit.stamp.author.clone(),
            when: audit.stamp.seconds,
            facts,
            before: rule_text(&audit.before),
            after: rule_text(later.as_deref().unwrap_or(&audit.after)),
            later: later.is_some(),
            accuracy_before: gain.map(|gain| as_share(gain.before)),
            accuracy_after: gain.and_then(|gain| gain.after).map(as_share),
        }
    });
    rows.collect()
}

//! The reason for each decision in one line, as a table has room for.

use crate::kb::explain::decision_tests::{source_in_words, split_into_tests, test_in_words};
use crate::kb::snapshot::Snapshot;
use crate::model::{Field, Message, Result, Value, message};
use crate::reduce::{Basis, Decision, Plan};

pub fn reasons_for(
    snapshot: &Snapshot,
    outcome: Value,
    concept: Value,
    decisions: &[&Decision],
) -> Result<Vec<Message>> {
    let objects = Vec::from_iter(decisions.iter().map(|decision| decision.object));
    let mut reasons = vec![message!(reason_no_rule); decisions.len()];
    for (plan, positions) in snapshot.reasoner().plans_for(snapshot.scenario(), outcome, &objects, Some(concept))? {
        let of_rules = Vec::from_iter((0..plan.rows.len()).map(|at| rule_in_words(snapshot, &plan, at)));
        for position in positions {
            let decision = decisions[position];
            reasons[position] = match (&decision.basis, decision.row) {
                (Basis::Verdict(case), _) => message!(reason_judged, who = &case.stamp.author),
                (Basis::Stated, _) => message!(reason_stated),
                _ if !decision.needs.is_empty() => {
                    message!(reason_needs, features = Field::first(5, decision.needs.iter().map(|need| need.feature)))
                }
                (_, Some((at, _))) if decision.value.is_some() && at < of_rules.len() => of_rules[at].clone(),
                _ => continue,
            };
        }
    }
    Ok(reasons)
}

fn rule_in_words(snapshot: &Snapshot, plan: &Plan, at: usize) -> Message {
    let tests = split_into_tests(snapshot, &plan.rows[at].when);
    let tests = Field::list(tests.iter().map(|test| test_in_words(snapshot, &test.body)));
    message!(reason_rule, rule = source_in_words(plan.rows[at].source), tests)
}

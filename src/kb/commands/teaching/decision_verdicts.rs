//! The parts of a verdict's response that apply only to decisions on an outcome.

use crate::kb::explain::decision_tests::source_in_words;
use crate::kb::results::{Response, judge_of};
use crate::kb::snapshot::Snapshot;
use crate::model::{Case, Fact, Message, Result, Scenario, Step, Verdict, message};
use crate::reduce::{Decision, RowSource};

/// Who gave the verdict and when, if that was another person.
pub fn by_whom(snapshot: &Snapshot, case: &Case) -> Option<Message> {
    let who = judge_of(case).filter(|who| *who != snapshot.stamp.author)?;
    Some(message!(judged_by, who, when = &case.stamp))
}

/// What the rules alone give, if the step is a decision and the verdict goes against them.
pub fn overruled_decision(
    snapshot: &Snapshot,
    scenario: Scenario,
    step: &Step,
    verdict: Verdict,
) -> Result<Option<Decision>> {
    let Some((outcome, object, judged)) = snapshot.knowledge().decision_in(step) else { return Ok(None) };
    let by_rules = snapshot.reasoner().apply_rules(scenario, outcome.feature, &[object])?.pop();
    Ok(by_rules
        .filter(|decision| decision.value.is_some_and(|value| (value == judged) != (verdict == Verdict::Accepted))))
}

/// For a verdict on an outcome: the rule that it overrules, and what a rejection leaves.
pub fn describe_decision_verdict(
    snapshot: &Snapshot,
    response: &mut Response,
    scenario: Scenario,
    step: &Step,
    verdict: Verdict,
) -> Result<()> {
    let Some((outcome, object, _)) = snapshot.knowledge().decision_in(step) else { return Ok(()) };

    if let Some(Decision { value: Some(value), row: Some((_, source)), .. }) =
        overruled_decision(snapshot, scenario, step, verdict)?
    {
        let rule = source_in_words(source);
        response.notes.push(match source {
            RowSource::Clause(_) => {
                message!(verdict_overrules_clause, rule, fact = Fact::new(outcome.feature, [object, value]))
            }
            _ => message!(verdict_overrules_rule, rule, value),
        });
        if let RowSource::Listed(_) = source {
            response.hint = Some(message!(hint_discover));
        }
    }
    if verdict == Verdict::Rejected {
        let decision = snapshot.reasoner().decide_one(scenario, outcome.feature, object)?;
        let outcome = outcome.feature;
        response.notes.push(match decision.value {
            Some(value) => {
                message!(decision_now, outcome, object, value, confidence = decision.confidence)
            }
            None => message!(decision_now_open, outcome, object),
        });
    }
    Ok(())
}

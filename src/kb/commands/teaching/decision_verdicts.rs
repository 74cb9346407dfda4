//! What is particular to a verdict on an outcome.

use crate::kb::explain::decision_tests::source_in_words;
use crate::kb::results::Reply;
use crate::kb::snapshot::Snapshot;
use crate::model::{Case, CaseKind, Fact, Result, Scenario, Step, Verdict};
use crate::reduce::{Decision, RowSource};

/// ` by ann at TIME`, if the verdict was another person's.
pub fn by_whom(snapshot: &Snapshot, case: &Case) -> String {
    let is_own = case.kind == CaseKind::PastDecision || case.stamp.author == snapshot.stamp.author;
    if is_own { String::new() } else { format!(" by {} at {}", case.stamp.author, case.stamp.time()) }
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
    reply: &mut Reply,
    scenario: Scenario,
    step: &Step,
    verdict: Verdict,
) -> Result<()> {
    let Some((outcome, object, _)) = snapshot.knowledge().decision_in(step) else { return Ok(()) };
    let names = snapshot.names();
    if let Some(Decision { value: Some(value), row: Some((_, source)), .. }) =
        overruled_decision(snapshot, scenario, step, verdict)?
    {
        let name = source_in_words(source);
        reply.notes.push(match source {
            RowSource::Clause(_) => {
                let fact = names.printer().fact(&Fact::new(outcome.feature, [object, value]));
                format!("For `decide`, this overrules {name}, by which queries still give {fact}.")
            }
            _ => format!("This overrules {name}, which gives {}.", names.printer().value(value)),
        });
        if let RowSource::Listed(_) = source {
            reply.hint = Some("`discover.` looks for what the ontology lacks.".to_owned());
        }
    }
    if verdict == Verdict::Rejected {
        let decision = snapshot.reasoner().decide_one(scenario, outcome.feature, object)?;
        let [outcome, object] = [outcome.feature, object].map(|name| names.printer().value(name));
        reply.notes.push(match decision.value {
            Some(value) => {
                format!("The {outcome} of {object} is now {} ({}).", names.printer().value(value), decision.confidence)
            }
            None => format!("That leaves {object} without a decision; `accept {outcome}({object}, …).` gives one."),
        });
    }
    Ok(())
}

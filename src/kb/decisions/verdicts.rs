//! What is particular to a verdict on an outcome.

use super::wording::source_in_words;
use crate::kb::Reply;
use crate::kb::transaction::Transaction;
use crate::model::{Case, CaseKind, Fact, Result, Scenario, Step, Verdict};
use crate::reduce::{Decision, RowSource};

impl Transaction {
    /// ` by ann at TIME`, if the verdict was another person's.
    pub(in crate::kb) fn whose(&self, case: &Case) -> String {
        let is_own = case.kind == CaseKind::PastDecision || case.stamp.author == self.stamp.author;
        if is_own { String::new() } else { format!(" by {} at {}", case.stamp.author, case.stamp.time()) }
    }

    /// What the rules alone give, if the step is a decision and the verdict goes against them.
    pub(in crate::kb) fn overruled_decision(
        &self,
        scenario: Scenario,
        step: &Step,
        verdict: Verdict,
    ) -> Result<Option<Decision>> {
        let Some((outcome, object, judged)) = self.knowledge().decision_in(step) else { return Ok(None) };
        let by_rules = self.reasoner().apply_rules(scenario, outcome.feature, &[object])?.pop();
        Ok(by_rules
            .filter(|decision| decision.value.is_some_and(|value| (value == judged) != (verdict == Verdict::Accepted))))
    }

    /// For a verdict on an outcome: the rule that it overrules, and what a rejection leaves.
    pub(in crate::kb) fn describe_decision_verdict(
        &self,
        reply: &mut Reply,
        scenario: Scenario,
        step: &Step,
        verdict: Verdict,
    ) -> Result<()> {
        let Some((outcome, object, _)) = self.knowledge().decision_in(step) else { return Ok(()) };
        let voice = self.voice();
        if let Some(Decision { value: Some(value), row: Some((_, source)), .. }) =
            self.overruled_decision(scenario, step, verdict)?
        {
            let name = source_in_words(source);
            reply.notes.push(match source {
                RowSource::Clause(_) => {
                    let fact = voice.printer().fact(&Fact::new(outcome.feature, [object, value]));
                    format!("For `decide`, this overrules {name}, by which queries still give {fact}.")
                }
                _ => format!("This overrules {name}, which gives {}.", voice.printer().value(value)),
            });
            if let RowSource::Listed(_) = source {
                reply.hint = Some("`discover.` looks for what the ontology lacks.".to_owned());
            }
        }
        if verdict == Verdict::Rejected {
            let decision = self.reasoner().decide_one(scenario, outcome.feature, object)?;
            let [outcome, object] = [outcome.feature, object].map(|name| voice.printer().value(name));
            reply.notes.push(match decision.value {
                Some(value) => format!(
                    "The {outcome} of {object} is now {} ({}).",
                    voice.printer().value(value),
                    decision.confidence
                ),
                None => format!("That leaves {object} without a decision; `accept {outcome}({object}, …).` gives one."),
            });
        }
        Ok(())
    }
}

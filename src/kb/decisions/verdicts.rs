//! What is particular to a verdict on a learned outcome.

use std::sync::Arc;

use super::wording::authority_name;
use crate::kb::transaction::Transaction;
use crate::model::{Case, Change, Direction, Fact, Record, Result, Scenario, Step, Verdict};
use crate::reduce::PAST_DECISIONS;

impl Transaction {
    /// An object has one outcome, so accepting a value takes back the expert's acceptance of any other.
    pub(in crate::kb) fn withdraw_other_outcomes(&mut self, scenario: Scenario, step: &Step) -> Vec<Arc<Case>> {
        let Some(outcome) = self.knowledge().teachings.ensemble_of(step).map(|ensemble| ensemble.outcome) else {
            return Vec::new();
        };
        let mut others = self.reasoner().verdicts(scenario, outcome, step.task.values.first().copied());
        others.retain(|case| case.verdict == Verdict::Accepted && case.scenario == scenario && case.step != *step);
        for case in &others {
            self.draft.apply(Change::Record(Direction::Remove, Record::Case(case.clone())));
        }
        others
    }

    /// ` by ann at TIME`, if the verdict was another person's.
    pub(in crate::kb) fn whose(&self, case: &Case) -> String {
        let is_own = [self.stamp.author.as_str(), PAST_DECISIONS].contains(&case.stamp.author.as_str());
        if is_own { String::new() } else { format!(" by {} at {}", case.stamp.author, case.stamp.time()) }
    }

    /// A note if the verdict goes against a clause or written rule.
    pub(in crate::kb) fn overruled_clause(
        &self,
        scenario: Scenario,
        step: &Step,
        verdict: Verdict,
    ) -> Result<Option<String>> {
        let Some(ensemble) = self.knowledge().teachings.ensemble_of(step) else { return Ok(None) };
        let (object, judged) = (step.task.values[0], step.then[0].values[1]);
        let written = self.reasoner().written_outcome(scenario, ensemble.outcome, object)?;
        let against = written.filter(|&(_, value)| (value == judged) != (verdict == Verdict::Accepted));
        Ok(against.map(|(authority, value)| {
            let fact = self.voice().printer().fact(&Fact::new(ensemble.outcome, [object, value]));
            let name = authority_name(authority);
            format!("For `decide`, this overrules the written {name}, by which queries still give {fact}.")
        }))
    }
}

//! Giving verdicts on decisions, and listing them.

use jiff::Timestamp;

use super::statements::{Note, notes, parameter};
use crate::kb::Session;
use crate::kb::results::Output;
use crate::model::{Result, Value, Verdict};
use crate::render::Wording;
use crate::syntax::{Parameter, Parameters};

/// A decision, or another step, that an expert has accepted or rejected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JudgedStep {
    /// As it would be typed, such as `outcome(ann) => outcome_is(ann, granted)`.
    pub step: String,
    /// What the step's task is about. A decision is about one object.
    pub objects: Vec<Value>,
    /// What the expert said.
    pub verdict: Verdict,
    /// The author of the session that gave the verdict.
    pub author: String,
    /// When it was given.
    pub time: Timestamp,
    /// Whether the facts that it was given on have changed since.
    pub is_stale: bool,
}

impl Session {
    /// Records that `value` is the right outcome for `object`. The verdict overrides the rules.
    pub fn accept(&mut self, outcome: &str, object: Value, value: Value) -> Result<Vec<Note>> {
        self.give_verdict("accept", outcome, object, value)
    }

    /// Records that `value` is the wrong outcome for `object`. The verdict overrides the rules.
    pub fn reject(&mut self, outcome: &str, object: Value, value: Value) -> Result<Vec<Note>> {
        self.give_verdict("reject", outcome, object, value)
    }

    /// Every verdict that an expert has given, in any scenario.
    pub fn verdicts(&mut self) -> Result<Vec<JudgedStep>> {
        let response = self.execute_one("cases.", &Parameters::NONE)?;
        let wording = Wording::new(&response.abbreviations);
        let rows = if let Output::Cases(rows) = response.output { rows } else { Vec::new() };
        // A case without an author is a past decision that `learn` recorded.
        let judged = rows.into_iter().filter_map(|row| {
            Some(JudgedStep {
                author: row.who?,
                objects: row.step.task.values.to_vec(),
                step: wording.text(&row.step.into()),
                verdict: row.verdict,
                time: Timestamp::from_second(row.when).unwrap_or_default(),
                is_stale: row.stale,
            })
        });
        Ok(judged.collect())
    }

    fn give_verdict(&mut self, verb: &str, outcome: &str, object: Value, value: Value) -> Result<Vec<Note>> {
        let parameters = Parameters::NONE
            .with("outcome", Parameter::name(outcome))
            .with("object", parameter(object))
            .with("value", parameter(value));
        Ok(notes(&self.execute_one(&format!("{verb} $outcome($object, $value)."), &parameters)?))
    }
}

//! Learning an outcome, deciding it, and giving the reasons.

use super::statements::{Note, notes, parameter};
use crate::kb::results::{Output, Response};
use crate::kb::{CaseInput, Session};
use crate::model::{Binding, Confidence, Field, Need, Result, Value};
use crate::render::Wording;
use crate::syntax::{Parameter, Parameters};

/// What `learn` may look at. What is left out stays as it was the last time that the outcome was learned.
#[derive(Clone, Copy, Debug, Default)]
pub struct LearnSettings<'a> {
    /// Learn only from the objects of this concept.
    pub concept: Option<&'a str>,
    /// The only features that the rules may read.
    pub using: &'a [&'a str],
    /// Features that the rules must not read, directly or through a clause.
    pub ignoring: &'a [&'a str],
}

/// The rules that decide an outcome. The first rule that fits an object applies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LearnedRules {
    /// In the order in which they are tried. Written clauses come first.
    pub rules: Vec<DecisionRule>,
    /// The share of new cases that the rules are expected to decide rightly, from 0 to 1.
    pub accuracy: Option<f64>,
    /// What was left out, and why.
    pub notes: Vec<Note>,
}

/// One rule of an outcome, with its record on the past decisions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecisionRule {
    /// Such as `R1`.
    pub name: String,
    /// Its tests, for a person to read, such as `income <= 21000`.
    pub when: String,
    /// The value that it gives; `None` if a clause computes it.
    pub value: Option<Value>,
    /// How many past decisions it applies to.
    pub examples: usize,
    /// How many of those it gets wrong.
    pub wrong: usize,
}

/// The value of an outcome for one object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// What was decided about.
    pub object: Value,
    /// `None` if the confidence is [`Confidence::Unknown`].
    pub value: Option<Value>,
    /// The value that an unknown decision would have if no missing value changed it.
    pub leaning: Option<Value>,
    /// How far the value can be trusted.
    pub confidence: Confidence,
    /// The name of the rule that decided, or that is waiting for a value.
    pub rule: Option<String>,
    /// The missing values that an unknown decision hangs on.
    pub needs: Vec<Need>,
}

/// One line of an explanation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// 0 for the decision itself. Any other line supports the nearest line above it that is less deep.
    pub depth: usize,
    /// Such as `income is 41500, which is more than 21000`.
    pub text: String,
}

impl Session {
    /// Learns the rules behind the stated values of the feature `outcome`. Rules that you have edited are kept.
    pub fn learn(&mut self, outcome: &str, settings: LearnSettings) -> Result<LearnedRules> {
        let list =
            |names: &[&str]| (!names.is_empty()).then(|| Parameter::list(names.iter().copied().map(Parameter::name)));
        let options = [
            ("for", settings.concept.map(Parameter::name)),
            ("using", list(settings.using)),
            ("ignoring", list(settings.ignoring)),
        ];
        let response = self.execute_with_options("learn", Parameter::name(outcome), options)?;
        let wording = Wording::new(&response.abbreviations);
        let rows = if let Output::Learned(rows) = &response.output { &rows[..] } else { &[] };
        let rules = rows.iter().map(|row| DecisionRule {
            name: wording.text(&row.rule.into()),
            when: wording.text(&row.when.clone().into()),
            value: row.value.value(&Binding::new()),
            examples: row.examples.unwrap_or(0),
            wrong: row.wrong.unwrap_or(0),
        });
        Ok(LearnedRules {
            rules: rules.collect(),
            accuracy: rows.iter().find_map(|row| row.accuracy),
            notes: notes(&response),
        })
    }

    /// Decides `outcome` for each object of `concept` that has no stated value for it. It never changes anything.
    pub fn decide(&mut self, outcome: &str, concept: &str) -> Result<Vec<Decision>> {
        let response =
            self.execute_with_options("decide", Parameter::name(outcome), [("for", Some(Parameter::name(concept)))])?;
        let wording = Wording::new(&response.abbreviations);
        let rows = if let Output::Decisions(rows) = response.output { rows } else { Vec::new() };
        let decisions = rows.into_iter().map(|row| Decision {
            object: row.object,
            value: row.value,
            leaning: row.leaning,
            confidence: row.confidence,
            rule: row.rule.map(|rule| wording.text(&rule.into())),
            needs: row.needs,
        });
        Ok(decisions.collect())
    }

    /// Decides `outcome` for a case that is not stored, from its `values` by feature, and gives the reasons. It never
    /// changes anything. The case goes by the name `this`. If the outcome has been published, its latest version
    /// decides, unless [`Session::set_version`] has chosen another.
    pub fn decide_case(&mut self, outcome: &str, values: &[(&str, Value)]) -> Result<(Decision, Vec<Reason>)> {
        let values = values.iter().map(|&(feature, value)| (feature.to_owned(), parameter(value))).collect();
        let decided = self.decide_with_facts(&[], &CaseInput { values, ..CaseInput::default() }, outcome, true)?;
        let decision = Decision {
            object: decided.object,
            value: match decided.value {
                Field::Value(value) => Some(value),
                Field::Bool(truth) => Some(Value::name(&truth.to_string())),
                _ => None,
            },
            leaning: decided.leaning,
            confidence: decided.confidence,
            rule: decided.rule.map(|rule| Wording::new(&decided.abbreviations).text(&rule.into())),
            needs: decided.needs,
        };
        Ok((decision, decided.reasons.iter().flat_map(reasons).collect()))
    }

    /// Says why `object` has its outcome: the rule, the values that met it, and what would have changed the result.
    pub fn explain(&mut self, outcome: &str, object: Value) -> Result<Vec<Reason>> {
        let parameters = Parameters::NONE.with("outcome", Parameter::name(outcome)).with("object", parameter(object));
        Ok(reasons(&self.execute_one("why $outcome($object, ?value).", &parameters)?))
    }
}

fn reasons(response: &Response) -> Vec<Reason> {
    let wording = Wording::new(&response.abbreviations);
    let lines = if let Output::Proof(lines) = &response.output { &lines[..] } else { &[] };
    lines.iter().map(|line| Reason { depth: line.depth, text: wording.text(&line.text) }).collect()
}

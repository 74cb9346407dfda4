//! Endpoints for applications, which need no statement to be put together from users' text.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::App;
use super::failure::Outcome;
use super::tokens::Caller;
use super::values::{Argument, Form, described, parameters, phrases};
use super::wire::{Answer, json_response};
use super::work::{Body, Options, perform, perform_reading};
use crate::exchange::cell_json;
use crate::kb::{Access, CaseDecision, Feedback, FeedbackTarget};
use crate::model::Error;
use crate::syntax::Parameter;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Query {
    /// Conditions as they follow `?-`, which may have `$name` placeholders.
    #[schema(example = "has_member($coalition, ?member)")]
    query: String,
    #[serde(default)]
    params: BTreeMap<String, Argument>,
    /// Facts that hold for this request only.
    #[serde(default)]
    facts: Vec<Form>,
    scenario: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Solve {
    task: Form,
    /// Facts that hold for this request only.
    #[serde(default)]
    facts: Vec<Form>,
    /// Stop at the first solution.
    #[serde(default)]
    first: bool,
    /// False leaves out the reasons, which is quicker.
    reasons: Option<bool>,
    scenario: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decide {
    /// A feature that was learned; or a feature or concept that clauses define.
    #[schema(example = "outcome")]
    outcome: String,
    /// A stored object. Leave it out for one that only `values` describes.
    object: Option<Argument>,
    /// The object's concept; by default, the outcome's domain.
    concept: Option<String>,
    /// The object's values for this request only, by feature; null for one that is not known.
    #[serde(default)]
    values: BTreeMap<String, Argument>,
    /// Any other facts that hold for this request only.
    #[serde(default)]
    facts: Vec<Form>,
    /// False leaves out the reasons, which is quicker.
    reasons: Option<bool>,
    scenario: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Decision {
    ok: bool,
    /// Null if the decision is unknown, or no rule applies.
    #[schema(value_type = Value)]
    value: serde_json::Value,
    /// For an unknown decision: what the rules that certainly apply would give.
    #[schema(value_type = Value)]
    leaning: serde_json::Value,
    /// `judged`, `sure`, `plausible`, `guess` or `unknown`.
    confidence: String,
    rule: Option<String>,
    /// The missing values that could change the decision.
    needs: Vec<String>,
    /// Lines of text, indented by their depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasons: Option<Vec<String>>,
    /// The commit that answered.
    commit: u64,
}

/// A verdict on a step, which is either `task` and `then`, or `outcome`, `object` and `value`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Judgement {
    verdict: Verdict,
    task: Option<Form>,
    /// The solution, or the subtasks.
    #[serde(default)]
    then: Vec<Form>,
    outcome: Option<String>,
    object: Option<Argument>,
    concept: Option<String>,
    value: Option<Argument>,
    /// The facts that explain the verdict.
    #[serde(default)]
    because: Vec<Form>,
    /// Facts to store with it, such as those that the decision was given.
    #[serde(default)]
    facts: Vec<Form>,
    /// The object's values to store with it, by feature.
    #[serde(default)]
    values: BTreeMap<String, Argument>,
    scenario: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Accept,
    Reject,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Auditing {
    /// Only what this feature or concept eliminated.
    feature: Option<String>,
}

/// Ask a query
#[utoipa::path(post, path = "/v1/query", request_body = Query, responses((status = OK, body = Answer)))]
pub(super) async fn query(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Outcome {
    perform_reading(app, caller, body, |job, body| {
        let Query { query, params, facts, scenario } = body.json()?;
        job.enter(scenario)?;
        let reply = job.session.query_with_facts(&phrases(facts)?, &query, &parameters(&params)?)?;
        Ok(job.answer(&reply))
    })
    .await
}

/// Solve a task for facts that are not stored
///
/// The rows are the steps, as `solve` gives them, and each has its `reasons`.
#[utoipa::path(post, path = "/v1/solve", request_body = Solve, responses((status = OK, body = Answer)))]
pub(super) async fn solve(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Outcome {
    perform_reading(app, caller, body, |job, body| {
        let Solve { task, facts, first, reasons, scenario } = body.json()?;
        job.enter(scenario)?;
        let reply = job.session.solve_with_facts(&phrases(facts)?, &task.phrase()?, first, reasons != Some(false))?;
        Ok(job.answer(&reply))
    })
    .await
}

/// Decide an outcome for values that are not stored
#[utoipa::path(post, path = "/v1/decide", request_body = Decide, responses((status = OK, body = Decision)))]
pub(super) async fn decide(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Outcome {
    perform_reading(app, caller, body, |job, body| {
        let Decide { outcome, object, concept, values, facts, reasons, scenario } = body.json()?;
        job.enter(scenario)?;
        let (facts, case) = (phrases(facts)?, described(object, concept, values)?);
        let CaseDecision { value, leaning, confidence, rule, needs, reasons } =
            job.session.decide_with_facts(&facts, &case, &outcome, reasons != Some(false))?;
        let (value, leaning, commit) = (cell_json(&value), cell_json(&leaning), job.session.commit());
        Ok(json_response(&Decision { ok: true, value, leaning, confidence, rule, needs, reasons, commit }))
    })
    .await
}

/// Accept or reject a step or a decision
///
/// The facts and values are stored, in one transaction with the verdict.
#[utoipa::path(post, path = "/v1/feedback", request_body = Judgement, responses((status = OK, body = Answer)))]
pub(super) async fn feedback(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Outcome {
    caller.access.require(Access::Teach, "feedback")?;
    perform(app, caller, move |job| {
        let Judgement { verdict, task, then, outcome, value, object, concept, values, because, facts, scenario } =
            body.json()?;
        job.enter(scenario)?;
        let target = match (task, outcome, value) {
            (Some(task), None, None) if !then.is_empty() && values.is_empty() => {
                FeedbackTarget::Step { task: task.phrase()?, then: phrases(then)? }
            }
            (None, Some(outcome), Some(value)) if then.is_empty() && object.is_some() => FeedbackTarget::Decision {
                outcome,
                case: described(object, concept, values)?,
                value: value.parameter()?,
            },
            _ => return Err(Error::new("feedback has either `task` and `then`, or `outcome`, `object` and `value`")),
        };
        let (because, facts) = (phrases(because)?, phrases(facts)?);
        let reply = job.session.judge(&Feedback { is_accepted: verdict == Verdict::Accept, target, because, facts })?;
        Ok(job.answer(&reply))
    })
    .await
}

/// List the exceptions that each adoption eliminated
#[utoipa::path(get, path = "/v1/audit", params(Auditing), responses((status = OK, body = Answer)))]
pub(super) async fn audit(State(app): State<Arc<App>>, caller: Caller, Options(options): Options<Auditing>) -> Outcome {
    perform(app, caller, move |job| {
        let text = if options.feature.is_some() { "audit $feature." } else { "audit." };
        let feature = options.feature.map(|feature| ("feature".to_owned(), Parameter::name(&feature)));
        let reply = job.session.run_with(text, &feature.into_iter().collect())?.pop().unwrap_or_default();
        Ok(job.answer(&reply))
    })
    .await
}

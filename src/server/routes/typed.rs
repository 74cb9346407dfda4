//! Endpoints for applications, which need no statement to be put together from users' text.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::kb::{Access, Feedback, FeedbackTarget};
use crate::model::{Cell, error, message};
use crate::render::{Reply, indented_lines};
use crate::server::http::dispatch::{perform, perform_reading};
use crate::server::http::errors::HttpResult;
use crate::server::http::extract::{RequestBody, UrlOptions};
use crate::server::protocol::arguments::{Argument, PhraseJson, described, parameters, phrases};
use crate::server::protocol::responses::StatementJson;
use crate::server::runtime::app::App;
use crate::server::runtime::tokens::Caller;
use crate::syntax::Parameter;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Query)]
pub struct QueryRequest {
    /// Conditions as they follow `?-`, which may have `$name` placeholders.
    #[schema(example = "has_member($coalition, ?member)")]
    query: String,
    #[serde(default)]
    params: BTreeMap<String, Argument>,
    /// Facts that hold for this request only.
    #[serde(default)]
    facts: Vec<PhraseJson>,
    scenario: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Solve)]
pub struct SolveRequest {
    task: PhraseJson,
    /// Facts that hold for this request only.
    #[serde(default)]
    facts: Vec<PhraseJson>,
    /// Stop at the first solution.
    #[serde(default)]
    first: bool,
    /// False leaves out the reasons, which is quicker.
    reasons: Option<bool>,
    scenario: Option<String>,
}

/// A verdict on a step, which is either `task` and `then`, or `outcome`, `object` and `value`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Judgement)]
pub struct FeedbackRequest {
    verdict: FeedbackVerdict,
    #[schema(value_type = Value, required = false)]
    task: Option<PhraseJson>,
    /// The solution, or the subtasks.
    #[serde(default)]
    then: Vec<PhraseJson>,
    outcome: Option<String>,
    #[schema(value_type = Value, required = false)]
    object: Option<Argument>,
    concept: Option<String>,
    #[schema(value_type = Value, required = false)]
    value: Option<Argument>,
    /// The facts that explain the verdict.
    #[serde(default)]
    because: Vec<PhraseJson>,
    /// Facts to store with it, such as those that the decision was given.
    #[serde(default)]
    facts: Vec<PhraseJson>,
    /// The object's values to store with it, by feature.
    #[serde(default)]
    values: BTreeMap<String, Argument>,
    scenario: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = Verdict)]
enum FeedbackVerdict {
    Accept,
    Reject,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditOptions {
    /// Only what this feature or concept eliminated.
    feature: Option<String>,
}

/// Ask a query
#[utoipa::path(post, path = "/v1/query", request_body = QueryRequest, responses((status = OK, body = StatementJson)))]
pub async fn query(State(app): State<Arc<App>>, caller: Caller, body: RequestBody) -> HttpResult {
    perform_reading(app, caller, body, |job, body| {
        let QueryRequest { query, params, facts, scenario } = body.json()?;
        job.set_scenario(scenario)?;
        let reply = job.session.query_with_facts(&phrases(facts)?, &query, &parameters(&params)?)?;
        job.answer(reply)
    })
    .await
}

/// Solve a task for facts that are not stored
///
/// The rows are the steps, as `solve` gives them, and each has its `reasons`.
#[utoipa::path(post, path = "/v1/solve", request_body = SolveRequest, responses((status = OK, body = StatementJson)))]
pub async fn solve(State(app): State<Arc<App>>, caller: Caller, body: RequestBody) -> HttpResult {
    perform_reading(app, caller, body, |job, body| {
        let SolveRequest { task, facts, first, reasons, scenario } = body.json()?;
        job.set_scenario(scenario)?;
        let with_reasons = reasons != Some(false);
        let (steps, proofs) = job.session.solve_with_facts(&phrases(facts)?, &task.phrase()?, first, with_reasons)?;
        let mut reply = Reply::from(steps);
        reply.table.columns.extend(with_reasons.then(|| "reasons".to_owned()));
        for (row, proof) in reply.table.rows.iter_mut().zip(proofs) {
            row.push(Cell::list(indented_lines(&proof)?));
        }
        job.answer(reply)
    })
    .await
}

/// Accept or reject a step or a decision
///
/// The facts and values are stored, in one transaction with the verdict.
#[utoipa::path(post, path = "/v1/feedback", request_body = FeedbackRequest, responses((status = OK, body = StatementJson)))]
pub async fn feedback(State(app): State<Arc<App>>, caller: Caller, body: RequestBody) -> HttpResult {
    caller.access.require(Access::Teach, message!(deed_feedback))?;
    perform(app, caller, move |job| {
        let FeedbackRequest { verdict, task, then, outcome, value, object, concept, values, because, facts, scenario } =
            body.json()?;
        job.set_scenario(scenario)?;
        let target = match (task, outcome, value) {
            (Some(task), None, None) if !then.is_empty() && values.is_empty() => {
                FeedbackTarget::Step { task: task.phrase()?, then: phrases(then)? }
            }
            (None, Some(outcome), Some(value)) if then.is_empty() && object.is_some() => FeedbackTarget::Decision {
                outcome,
                case: described(object, concept, values)?,
                value: value.parameter()?,
            },
            _ => return Err(error!(feedback_fields_invalid)),
        };
        let (because, facts) = (phrases(because)?, phrases(facts)?);
        let reply =
            job.session.judge(&Feedback { is_accepted: verdict == FeedbackVerdict::Accept, target, because, facts })?;
        job.answer(reply)
    })
    .await
}

/// List the exceptions that each adoption eliminated
#[utoipa::path(get, path = "/v1/audit", params(AuditOptions), responses((status = OK, body = StatementJson)))]
pub async fn audit(
    State(app): State<Arc<App>>,
    caller: Caller,
    UrlOptions(options): UrlOptions<AuditOptions>,
) -> HttpResult {
    perform(app, caller, move |job| {
        let text = if options.feature.is_some() { "audit $feature." } else { "audit." };
        let feature = options.feature.map(|feature| ("feature".to_owned(), Parameter::name(&feature)));
        let reply = job.session.execute_with(text, &feature.into_iter().collect())?.pop().unwrap_or_default();
        job.answer(reply)
    })
    .await
}

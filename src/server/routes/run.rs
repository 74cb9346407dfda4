//! The endpoints that a prompt needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::kb::Session;
use crate::model::{Result, Value, error};
use crate::server::http::dispatch::perform;
use crate::server::http::errors::HttpResult;
use crate::server::http::extract::{RequestBody, UrlOptions};
use crate::server::protocol::arguments::{Argument, parameters};
use crate::server::protocol::responses::{Alias, Contents, Results, StatementsJson, json_response, json_within_limit};
use crate::server::protocol::status::{Completions, ServerStatus};
use crate::server::runtime::app::App;
use crate::server::runtime::tokens::Caller;
use crate::server::runtime::uploads::Uploads;

const MOST_COMPLETIONS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Run)]
pub struct RunRequest {
    /// The statements, which may have `$name` placeholders.
    #[schema(example = "?- has_member($coalition, ?member).")]
    text: Option<String>,
    /// In place of `text`: one of `files` to load, with the results of its statements.
    file: Option<String>,
    /// Values for the placeholders.
    #[serde(default)]
    params: BTreeMap<String, Argument>,
    /// Any id. Requests with the same one share their scenario and the numbering of `solve` and `discover`.
    session: Option<String>,
    /// The scenario to start in, whatever the session remembers.
    scenario: Option<String>,
    /// The commit that the client had seen. A change is refused if a later commit bears on it.
    based_on: Option<u64>,
    /// The files that `load` and `import` may read, by name.
    #[serde(default)]
    files: BTreeMap<String, Contents>,
    #[serde(default)]
    aliases: Vec<Alias>,
    /// Lets `export`, `dump` and `compile` write to the response's `files`.
    #[serde(default)]
    download: bool,
    /// Gives each value, fact, task, step, condition and message in a row as an object, with its kind and its parts.
    #[serde(default)]
    typed: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CompleteOptions {
    prefix: String,
    /// 100 unless given, and at most 1000.
    most: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    ok: bool,
}

/// Run statements as one transaction
#[utoipa::path(post, path = "/v1/run", request_body = RunRequest, responses((status = OK, body = Results)))]
pub async fn run(State(app): State<Arc<App>>, caller: Caller, body: RequestBody) -> HttpResult {
    perform(app, caller, move |job| {
        let request: RunRequest = body.json()?;
        drop(body);
        let mut uploads = Uploads::none(job.caller);
        request.files.into_iter().try_for_each(|(name, contents)| uploads.add(&name, contents.into_bytes()?))?;
        request.aliases.into_iter().try_for_each(|alias| uploads.alias(alias))?;
        if request.download {
            uploads.allow_writing();
        }
        let uploads = Arc::new(uploads);
        job.session.set_files(uploads.clone());
        job.session.set_based_on(request.based_on);
        let work = |session: &mut Session| {
            request.scenario.iter().for_each(|name| session.resume_scenario(name));
            match (&request.text, &request.file) {
                (Some(text), None) => session.execute_with(text, &parameters(&request.params)?),
                (None, Some(file)) => session.execute_file(file),
                _ => Err(error!(request_needs_text_or_file)),
            }
        };
        let responses = job.app.sessions.within(job.caller, request.session.as_deref(), &mut job.session, work)?;
        let files = uploads.take_written().map(|(name, bytes)| (name, Contents::of(&bytes))).collect();
        let results = StatementsJson { responses: &responses, is_typed: request.typed };
        let commit = job.session.commit();
        json_within_limit(&Results {
            ok: true,
            results,
            commit,
            changed: job.session.has_committed(),
            scenario: job.session.scenario(),
            files,
        })
    })
    .await
}

/// List the names that begin with a prefix
#[utoipa::path(get, path = "/v1/complete", params(CompleteOptions), responses((status = OK, body = Completions)))]
pub async fn complete(
    State(app): State<Arc<App>>,
    caller: Caller,
    UrlOptions(CompleteOptions { prefix, most }): UrlOptions<CompleteOptions>,
) -> HttpResult {
    perform(app, caller, move |job| -> Result<Response> {
        let names = job.session.complete(&prefix, most.unwrap_or(100).min(MOST_COMPLETIONS));
        Ok(json_response(&Completions { ok: true, names }))
    })
    .await
}

/// See that the server is up
///
/// It needs no token, and tells nothing more.
#[utoipa::path(get, path = "/v1/health", security(()), responses((status = OK, body = Health)))]
pub async fn health() -> Response {
    json_response(&Health { ok: true })
}

/// See whose token this is, and how the server is doing
#[utoipa::path(get, path = "/v1/status", responses((status = OK, body = ServerStatus)))]
pub async fn status(State(app): State<Arc<App>>, caller: Caller) -> Response {
    json_response(&ServerStatus {
        ok: true,
        name: caller.name.to_string(),
        access: caller.access,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: app.base.last_commit(),
        request_bytes: app.settings.request_bytes,
        slow_requests: app.scheduler.slow_count(),
        value_bytes: Value::interned_bytes(),
    })
}

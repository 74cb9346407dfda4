//! The endpoints that a prompt needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::App;
use super::failure::Outcome;
use super::tokens::Caller;
use super::uploads::Uploads;
use super::values::{Argument, parameters};
use super::wire::{Alias, Answer, Contents, Results, json_response};
use super::work::{Body, Options, perform};
use crate::kb::{Access, Session};
use crate::model::{Error, Result, Value};

const MOST_COMPLETIONS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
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
    /// The files that `load` and `import` may read, by name.
    #[serde(default)]
    files: BTreeMap<String, Contents>,
    #[serde(default)]
    aliases: Vec<Alias>,
    /// Lets `export`, `dump` and `compile` write to the response's `files`.
    #[serde(default)]
    download: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Completing {
    prefix: String,
    /// 100 unless given, and at most 1000.
    most: Option<usize>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct Completions {
    ok: bool,
    /// As they would be typed.
    pub names: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    ok: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct Status {
    ok: bool,
    /// The token's name, under which its changes are recorded.
    pub name: String,
    /// `read`, `teach` or `administer`.
    #[schema(value_type = String)]
    pub access: Access,
    version: String,
    commit: u64,
    /// The largest request that the server takes.
    pub request_bytes: usize,
    /// How many requests are taking turns.
    slow_requests: usize,
    /// The memory of all names, texts and long numbers seen since the server started. It never shrinks.
    value_bytes: usize,
}

/// Run statements as one transaction
#[utoipa::path(post, path = "/v1/run", request_body = Run, responses((status = OK, body = Results)))]
pub(super) async fn run(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Outcome {
    perform(app, caller, move |job| {
        let request: Run = body.json()?;
        drop(body);
        let mut uploads = Uploads::none(job.caller);
        request.files.into_iter().try_for_each(|(name, contents)| uploads.add(&name, contents.into_bytes()?))?;
        request.aliases.into_iter().try_for_each(|alias| uploads.alias(alias))?;
        if request.download {
            uploads.allow_writing();
        }
        let uploads = Arc::new(uploads);
        job.set_files(uploads.clone());
        let work = |session: &mut Session| {
            request.scenario.iter().for_each(|name| session.resume_scenario(name));
            match (&request.text, &request.file) {
                (Some(text), None) => session.run_with(text, &parameters(&request.params)?),
                (None, Some(file)) => session.run_file(file),
                _ => Err(Error::new("the request needs either `text` or `file`")),
            }
        };
        let replies = job.app.sessions.within(job.caller, request.session.as_deref(), &mut job.session, work)?;
        let files = uploads.take_written().map(|(name, bytes)| (name, Contents::of(&bytes))).collect();
        let (results, commit) = (replies.iter().map(Answer::of).collect(), job.session.commit());
        Ok(json_response(&Results { ok: true, results, commit, scenario: job.session.scenario(), files }))
    })
    .await
}

/// List the names that begin with a prefix
#[utoipa::path(get, path = "/v1/complete", params(Completing), responses((status = OK, body = Completions)))]
pub(super) async fn complete(
    State(app): State<Arc<App>>,
    caller: Caller,
    Options(Completing { prefix, most }): Options<Completing>,
) -> Outcome {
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
pub(super) async fn health() -> Response {
    json_response(&Health { ok: true })
}

/// See whose token this is, and how the server is doing
#[utoipa::path(get, path = "/v1/status", responses((status = OK, body = Status)))]
pub(super) async fn status(State(app): State<Arc<App>>, caller: Caller) -> Response {
    json_response(&Status {
        ok: true,
        name: caller.name.to_string(),
        access: caller.access,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: app.base.last_commit(),
        request_bytes: app.settings.request_bytes,
        slow_requests: app.turns.slow_count(),
        value_bytes: Value::interned_bytes(),
    })
}

//! Endpoints that watch, keep alive, cancel and end a session.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::server::http::errors::HttpResult;
use crate::server::http::extract::UrlOptions;
use crate::server::protocol::responses::json_response;
use crate::server::protocol::status::Activity;
use crate::server::runtime::app::App;
use crate::server::runtime::sessions::{RememberedSession, Sessions};
use crate::server::runtime::tokens::Caller;

/// How long a request with `hold` is kept open. It is short, because a server that is stopping waits for it.
const HOLD: Duration = Duration::from_secs(2);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct PresenceOptions {
    /// For how long after each request the client counts as still there; 0 if it is leaving.
    seconds: u32,
    /// Holds the answer back for two seconds. If the connection closes meanwhile, the client has left.
    #[serde(default)]
    hold: bool,
}

/// Marks a client as gone if its request is dropped before the answer.
struct DisconnectWatch<'a> {
    sessions: &'a Sessions,
    caller: &'a Caller,
    id: &'a str,
    is_answered: bool,
}

impl DisconnectWatch<'_> {
    fn end(mut self) {
        self.is_answered = true;
    }
}

impl Drop for DisconnectWatch<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            self.sessions.with(self.caller, self.id, |kept| kept.presence = Duration::ZERO);
        }
    }
}

/// See how far a session's requests have come
#[utoipa::path(get, path = "/v1/sessions/{id}", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub async fn progress(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    respond(app.sessions.with(&caller, &id, RememberedSession::activity))
}

/// Say that a session's client is still there, or is leaving
///
/// While it is there, no other session of the token can undo its commits.
#[utoipa::path(
    put,
    path = "/v1/sessions/{id}",
    params(("id" = String, Path), PresenceOptions),
    responses((status = OK, body = Activity))
)]
pub async fn attend(
    State(app): State<Arc<App>>,
    caller: Caller,
    Path(id): Path<String>,
    UrlOptions(PresenceOptions { seconds, hold }): UrlOptions<PresenceOptions>,
) -> HttpResult {
    let activity = app.sessions.open(&caller, &id, &app.base.session(&caller.name), |kept| {
        kept.presence = Duration::from_secs(seconds.into());
        kept.activity()
    })?;
    if hold {
        let watch = DisconnectWatch { sessions: &app.sessions, caller: &caller, id: &id, is_answered: false };
        tokio::time::sleep(HOLD).await;
        watch.end();
    }
    Ok(respond(Some(activity)))
}

/// Cancel a session's running requests
///
/// Each of them still answers, and so says whether it had committed.
#[utoipa::path(post, path = "/v1/sessions/{id}/cancel", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub async fn cancel(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    respond(app.sessions.with(&caller, &id, RememberedSession::cancel))
}

/// End a session
#[utoipa::path(delete, path = "/v1/sessions/{id}", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub async fn close(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    let kept = app.sessions.remove(&caller, &id);
    respond(kept.map(|mut kept| kept.cancel()))
}

fn respond(activity: Option<Activity>) -> Response {
    json_response(&Activity { ok: true, ..activity.unwrap_or_default() })
}

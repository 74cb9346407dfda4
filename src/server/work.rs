//! Gives a request its body, a thread and a session, and stops it when its client leaves.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::Response;
use serde::de::DeserializeOwned;

use super::App;
use super::failure::{Failure, Outcome};
use super::tokens::Caller;
use super::turns::{Lane, Turn};
use super::uploads::Uploads;
use super::wire::{Answer, json_response};
use crate::kb::{Reply, Session};
use crate::model::{Error, ErrorKind, Result};

/// How long a client may take to send a body.
const UPLOAD_PATIENCE: Duration = Duration::from_secs(300);

const SMALL_BYTES: usize = 16 << 10;

/// A request's body, within the limit of size.
pub(super) struct Body(pub Bytes);

/// The options after the `?` of a URL.
pub(super) struct Options<T>(pub T);

/// A request on its own thread.
pub(super) struct Job<'a> {
    pub app: &'a App,
    pub caller: &'a Caller,
    /// It has no files until it is given some.
    pub session: Session,
    turn: Arc<Turn>,
}

/// Runs `work` where it may block. If this future is dropped, as when the client leaves, it is cancelled.
pub(super) async fn perform<T: Send + 'static>(
    app: Arc<App>,
    caller: Caller,
    work: impl FnOnce(&mut Job) -> Result<T> + Send + 'static,
) -> Outcome<T> {
    let session = open_session(&app, &caller);
    let _until_dropped = CancelOnDrop(session.cancel_flag());
    let outcome = tokio::task::spawn_blocking(move || {
        let turn = app.turns.enter(session.cancel_flag(), Lane::Ordinary);
        work(&mut Job::new(&app, &caller, session, turn))
    });
    let crash = |_| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed on this request; see its log");
    Ok(outcome.await.map_err(crash)??)
}

/// As [`perform`], for `work` that changes nothing. Most such requests take less time than handing
/// them to another thread does, so a small one is first tried here, for a moment.
pub(super) async fn perform_reading(
    app: Arc<App>,
    caller: Caller,
    body: Body,
    work: fn(&mut Job, &Body) -> Result<Response>,
) -> Outcome {
    if body.0.len() <= SMALL_BYTES {
        let session = open_session(&app, &caller);
        let turn = app.turns.enter(session.cancel_flag(), Lane::Trial);
        match work(&mut Job::new(&app, &caller, session, turn), &body) {
            Err(error) if error.kind() == ErrorKind::Cancelled => {}
            outcome => return Ok(outcome?),
        }
    }
    perform(app, caller, move |job| work(job, &body)).await
}

fn open_session(app: &App, caller: &Caller) -> Session {
    let mut session = app.base.session(&caller.name);
    session.set_access(caller.access);
    session.set_limits(app.settings.limits);
    session.set_files(Arc::new(Uploads::none(caller)));
    session
}

impl<'a> Job<'a> {
    fn new(app: &'a App, caller: &'a Caller, mut session: Session, turn: Turn) -> Job<'a> {
        let turn = Arc::new(turn);
        session.set_supervisor(turn.clone());
        Job { app, caller, session, turn }
    }

    pub fn enter(&mut self, scenario: Option<String>) -> Result<()> {
        scenario.map_or(Ok(()), |name| self.session.set_scenario(&name))
    }

    /// A response that is one result.
    pub fn answer(&self, reply: &Reply) -> Response {
        let mut answer = Answer::of(reply);
        answer.commit = Some(self.session.commit());
        json_response(&answer)
    }

    pub fn set_files(&mut self, uploads: Arc<Uploads>) {
        if !uploads.is_empty() {
            self.turn.leave();
            self.turn = Arc::new(self.app.turns.enter(self.session.cancel_flag(), Lane::WithFiles));
            self.session.set_supervisor(self.turn.clone());
        }
        self.session.set_files(uploads);
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.turn.leave();
    }
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Body {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.0)
            .map_err(|error| Error::new(format!("the request is not the JSON that this endpoint takes: {error}")))
    }
}

impl FromRequest<Arc<App>> for Body {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Outcome<Body> {
        let most = app.settings.request_bytes;
        let too_large = || {
            let message =
                format!("the request is larger than the server's limit of {} MB (--request-limit)", most >> 20);
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        let stated =
            request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        if stated.is_some_and(|length: usize| length > most) {
            if !request.headers().contains_key(header::EXPECT) {
                discard(request.into_body()).await;
            }
            return Err(too_large());
        }
        match tokio::time::timeout(UPLOAD_PATIENCE, axum::body::to_bytes(request.into_body(), most)).await {
            Ok(Ok(bytes)) => Ok(Body(bytes)),
            // If it was not that, the connection broke and no one hears the answer.
            Ok(Err(_)) => Err(too_large()),
            Err(_) => Err(Failure::new(StatusCode::REQUEST_TIMEOUT, "the request's body took too long to arrive")),
        }
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Options<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Outcome<Options<T>> {
        let Query(options) = Query::try_from_uri(&parts.uri).map_err(|rejection| Error::new(rejection.body_text()))?;
        Ok(Options(options))
    }
}

/// Reads on for a moment, as a client that is still sending would see a broken pipe and not the answer.
async fn discard(mut body: axum::body::Body) {
    let to_the_end =
        async { while let Some(Ok(_)) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {} };
    tokio::time::timeout(Duration::from_secs(2), to_the_end).await.ok();
}

//! Gives a request a thread and its share of memory, and stops it when its client leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::errors::{HttpError, HttpResult};
use super::extract::RequestBody;
use crate::kb::Session;
use crate::model::{Allowance, ErrorKind, Result, Scope, message};
use crate::server::runtime::app::App;
use crate::server::runtime::request::{RunningRequest, open_session};
use crate::server::runtime::scheduler::Lane;
use crate::server::runtime::tokens::Caller;

const SMALL_BYTES: usize = 16 << 10;

/// Runs `work` where it may block. If this future is dropped, as when the client leaves, it is cancelled.
pub async fn perform(
    app: Arc<App>,
    caller: Caller,
    work: impl FnOnce(&mut RunningRequest) -> Result<Response> + Send + 'static,
) -> HttpResult {
    let session = open_session(&app, &caller);
    let _until_dropped = CancelOnDrop(session.cancel_flag());
    let outcome = tokio::task::spawn_blocking(move || answer(&app, &caller, session, Lane::Ordinary, work));
    outcome.await.map_err(|_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, message!(server_failed)))
}

/// Like [`perform`], for `work` that changes nothing. Most such requests take less time than a handover to another
/// thread, so a small one is first tried briefly on this thread.
pub async fn perform_reading(
    app: Arc<App>,
    caller: Caller,
    body: RequestBody,
    work: fn(&mut RunningRequest, &RequestBody) -> Result<Response>,
) -> HttpResult {
    if body.0.len() <= SMALL_BYTES {
        let mut is_slow = false;
        let response = answer(&app, &caller, open_session(&app, &caller), Lane::Trial, |job| {
            work(job, &body).inspect_err(|error| is_slow = error.kind() == ErrorKind::Cancelled)
        });
        if !is_slow {
            return Ok(response);
        }
    }
    perform(app, caller, move |job| work(job, &body)).await
}

/// Runs `work` within the memory limit, and then frees the values that it made and did not store.
fn answer(
    app: &App,
    caller: &Caller,
    session: Session,
    lane: Lane,
    work: impl FnOnce(&mut RunningRequest) -> Result<Response>,
) -> Response {
    let _allowance = Allowance::of(app.settings.limits.memory);
    let ticket = app.scheduler.enter(session.cancel_flag(), lane);
    let respond = || {
        let outcome = work(&mut RunningRequest::new(app, caller, session, ticket));
        outcome.unwrap_or_else(|error| HttpError::from(error).into_response())
    };
    // SAFETY: the response is only bytes. Commits, the cache of derived tables and remembered sessions are all else
    // that outlives a request, and each keeps its own values.
    unsafe { Scope::open().run(respond) }
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

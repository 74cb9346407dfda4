//! Gives a request a thread, and stops it when its client leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::response::Response;

use super::errors::{HttpError, HttpResult};
use super::extract::RequestBody;
use crate::model::{ErrorKind, Result, message};
use crate::server::runtime::app::App;
use crate::server::runtime::request::{RunningRequest, open_session};
use crate::server::runtime::scheduler::Lane;
use crate::server::runtime::tokens::Caller;

const SMALL_BYTES: usize = 16 << 10;

/// Runs `work` where it may block. If this future is dropped, as when the client leaves, it is cancelled.
pub async fn perform<T: Send + 'static>(
    app: Arc<App>,
    caller: Caller,
    work: impl FnOnce(&mut RunningRequest) -> Result<T> + Send + 'static,
) -> HttpResult<T> {
    let session = open_session(&app, &caller);
    let _until_dropped = CancelOnDrop(session.cancel_flag());
    let outcome = tokio::task::spawn_blocking(move || {
        let ticket = app.scheduler.enter(session.cancel_flag(), Lane::Ordinary);
        work(&mut RunningRequest::new(&app, &caller, session, ticket))
    });
    let crash = |_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, message!(server_failed));
    Ok(outcome.await.map_err(crash)??)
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
        let session = open_session(&app, &caller);
        let ticket = app.scheduler.enter(session.cancel_flag(), Lane::Trial);
        match work(&mut RunningRequest::new(&app, &caller, session, ticket), &body) {
            Err(error) if error.kind() == ErrorKind::Cancelled => {}
            outcome => return Ok(outcome?),
        }
    }
    perform(app, caller, move |job| work(job, &body)).await
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

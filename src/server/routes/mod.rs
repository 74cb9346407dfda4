//! The endpoints. A new one is a handler, a line of [`router`], and a line of `openapi`.

mod decide;
mod openapi;
mod run;
mod sessions;
mod transfers;
mod typed;

use std::sync::Arc;

use axum::Router;
use axum::routing::{any, get, post, put};

use super::http::{errors, guard};
use super::runtime::app::App;
use crate::workbench;

pub fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/v1/run", post(run::run))
        .route("/v1/query", post(typed::query))
        .route("/v1/solve", post(typed::solve))
        .route("/v1/decide", post(decide::decide))
        .route("/v1/feedback", post(typed::feedback))
        .route("/v1/audit", get(typed::audit))
        .route("/v1/files/{name}", put(transfers::upload).delete(transfers::withdraw))
        .route("/v1/backup", get(transfers::backup))
        .route("/v1/openapi.json", get(openapi::document))
        .route("/v1/complete", get(run::complete))
        .route("/v1/health", get(run::health))
        .route("/v1/status", get(run::status))
        .route("/v1/sessions/{id}", get(sessions::progress).put(sessions::attend).delete(sessions::close))
        .route("/v1/sessions/{id}/cancel", post(sessions::cancel))
        .route("/v1/{*unknown}", any(errors::no_such_endpoint))
        .method_not_allowed_fallback(errors::wrong_method)
        .with_state(app.clone())
        .merge(workbench::routes())
        .layer(axum::middleware::from_fn_with_state(app, guard::guard))
}

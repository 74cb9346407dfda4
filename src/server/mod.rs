//! The HTTP API and the workbench.
//!
//! A request passes `guard`, is given a thread and a session by `work`, and takes turns with other
//! slow ones in `turns`. `wire` has the JSON that both ends speak.

mod connections;
mod failure;
mod guard;
mod listening;
mod openapi;
mod remote;
mod run;
mod sessions;
mod tokens;
mod transfers;
mod turns;
mod typed;
mod uploads;
mod values;
mod wire;
mod work;
mod workbench;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::{any, get, post, put};
use url::Url;

pub use listening::Server;
pub use remote::{Destination, RemoteSession};
pub use tokens::{TokenFile, Tokens, new_token};

use self::sessions::Sessions;
use self::turns::Turns;
use crate::kb::KnowledgeBase;
use crate::model::Limits;

/// What one request may spend, unless the operator says otherwise.
pub const DEFAULT_LIMITS: Limits = Limits { time: Duration::from_secs(20), memory: 1 << 30 };
pub const DEFAULT_REQUEST_BYTES: usize = 64 << 20;
/// Longer than nginx keeps an idle connection, so that a proxy is the one to close it.
pub const DEFAULT_IDLE_TIME: Duration = Duration::from_secs(75);

pub struct Settings {
    pub tokens: Tokens,
    pub limits: Limits,
    pub request_bytes: usize,
    /// How long a connection may go without a request.
    pub idle_time: Duration,
    /// Where clients reach the server by a name, such as that of a proxy.
    pub public_urls: Vec<Url>,
}

/// What all requests share.
struct App {
    base: KnowledgeBase,
    settings: Settings,
    sessions: Sessions,
    turns: Arc<Turns>,
}

fn routes(app: Arc<App>) -> Router {
    Router::new()
        .route("/v1/run", post(run::run))
        .route("/v1/query", post(typed::query))
        .route("/v1/solve", post(typed::solve))
        .route("/v1/decide", post(typed::decide))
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
        .route("/v1/{*unknown}", any(failure::no_such_endpoint))
        .method_not_allowed_fallback(failure::wrong_method)
        .with_state(app.clone())
        .merge(workbench::routes())
        .layer(axum::middleware::from_fn_with_state(app, guard::guard))
}

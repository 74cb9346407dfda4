//! The workbench's pages, which need no token.

use axum::Router;

pub fn routes() -> Router {
    Router::new()
}

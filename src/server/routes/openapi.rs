//! The OpenAPI document, made from the handlers and their types.

use axum::response::Response;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, RefOr, ResponseBuilder};
use utoipa::{Modify, OpenApi};

use super::{decide, run, sessions, transfers, typed};
use crate::server::protocol::responses::{Refusal, json_response};

#[derive(OpenApi)]
#[openapi(
    info(title = "Prentice"),
    paths(
        run::run,
        typed::query,
        typed::solve,
        decide::decide,
        typed::feedback,
        typed::audit,
        transfers::upload,
        transfers::withdraw,
        transfers::backup,
        run::complete,
        run::status,
        run::health,
        sessions::progress,
        sessions::attend,
        sessions::cancel,
        sessions::close,
    ),
    components(schemas(Refusal)),
    security(("token" = [])),
    modifiers(&CommonParts)
)]
struct Api;

/// The statuses of a request that failed, and so changed nothing.
const REFUSALS: [(&str, &str); 8] = [
    ("400", "The request or a statement is wrong"),
    ("401", "The token is missing, wrong or revoked"),
    ("403", "The token may not do this, a file was not sent, or the request comes from another site"),
    ("408", "The body took too long to arrive"),
    ("409", "The request was cancelled"),
    ("413", "The request is too large"),
    ("422", "The request ran out of time or memory"),
    ("500", "The store or the server failed; the server's log has the cause"),
];

/// What holds for every endpoint.
struct CommonParts;

pub async fn document() -> Response {
    json_response(&Api::openapi())
}

impl Modify for CommonParts {
    fn modify(&self, api: &mut openapi::OpenApi) {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components.get_or_insert_default().add_security_scheme("token", bearer);
        for path in api.paths.paths.values_mut() {
            for operation in [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten() {
                // The tags would be the names of modules.
                operation.tags = None;
                let responses = &mut operation.responses.responses;
                if let Some(RefOr::T(success)) = responses.get_mut("200") {
                    success.description = "The request succeeded".to_owned();
                }
                for (status, cause) in REFUSALS {
                    let body = Content::new(Some(Ref::from_schema_name("Refusal")));
                    let refusal = ResponseBuilder::new().description(cause).content("application/json", body);
                    responses.insert(status.to_owned(), refusal.into());
                }
            }
        }
    }
}

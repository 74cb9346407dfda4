//! The OpenAPI document, made from the handlers and their types.

use axum::response::Response;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};
use utoipa::{Modify, OpenApi};

use super::{run, sessions, transfers, typed};
use crate::server::protocol::responses::{Refusal, json_response};

#[derive(OpenApi)]
#[openapi(
    info(title = "Prentice"),
    paths(
        run::run,
        typed::query,
        typed::solve,
        typed::decide,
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

/// What holds for every endpoint.
struct CommonParts;

pub async fn document() -> Response {
    json_response(&Api::openapi())
}

impl Modify for CommonParts {
    fn modify(&self, api: &mut openapi::OpenApi) {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components.get_or_insert_default().add_security_scheme("token", bearer);
        let refusal = ResponseBuilder::new()
            .description("The request was refused, and changed nothing")
            .content("application/json", Content::new(Some(Ref::from_schema_name("Refusal"))))
            .build();
        for path in api.paths.paths.values_mut() {
            for operation in [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten() {
                // The tags would be the names of modules.
                operation.tags = None;
                operation.responses.responses.insert("4XX".to_owned(), refusal.clone().into());
            }
        }
    }
}

//! Checks each request's token and site, and sets the headers that restrict what a browser does with the response.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Url;

use super::errors::{HttpError, HttpResult};
use crate::kb::Access;
use crate::model::message;
use crate::server::runtime::app::App;
use crate::server::runtime::tokens::Caller;

/// All that a token may use which may only decide. Any new endpoint is thus closed to it.
const OPEN_TO_DECIDERS: [&str; 2] = ["/v1/decide", "/v1/status"];

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
     font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static SAFE_HEADERS: [(HeaderName, HeaderValue); 5] = [
    (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY)),
    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
    (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
    (HeaderName::from_static("cross-origin-resource-policy"), HeaderValue::from_static("same-origin")),
];

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match check_site(request.headers(), &app.settings.public_urls) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    for (name, value) in &SAFE_HEADERS {
        response.headers_mut().entry(name).or_insert_with(|| value.clone());
    }
    response
}

/// Refuses requests from the pages of other sites. `Origin` names such a site, or `Host` does if the site has
/// pointed its own name at this server.
fn check_site(headers: &HeaderMap, public_urls: &[Url]) -> HttpResult<()> {
    let refusal = |message| Err(HttpError::new(StatusCode::FORBIDDEN, message));
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_ours = |host: &Authority| {
        let is_named = |name: &str| host.host().eq_ignore_ascii_case(name);
        host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || is_named("localhost")
            || public_urls.iter().filter_map(Url::host_str).any(is_named)
    };
    let Some(host) = host.filter(is_ours) else {
        return refusal(message!(host_not_allowed));
    };
    let Some(origin) = headers.get(header::ORIGIN).map(|origin| origin.to_str().unwrap_or_default()) else {
        return Ok(());
    };
    let is_same = origin.split_once("://").is_some_and(|(_, authority)| host == authority);
    if is_same || public_urls.iter().any(|url| url.origin().ascii_serialization() == origin) {
        return Ok(());
    }
    refusal(message!(origin_not_allowed))
}

/// A handler that takes a `Caller` runs only for a valid token, and before the body is read.
impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Caller> {
        let refusal = |message| HttpError::new(StatusCode::UNAUTHORIZED, message);
        let credentials = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let (_, token) = credentials
            .and_then(|credentials| credentials.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| refusal(message!(token_missing)))?;
        let caller = app.settings.tokens.holder(token.trim()).ok_or_else(|| refusal(message!(token_wrong)))?;
        if !OPEN_TO_DECIDERS.contains(&parts.uri.path()) {
            caller.access.require(Access::Read, message!(deed_more_than_decide))?;
        }
        Ok(caller)
    }
}

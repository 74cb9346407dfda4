//! Reads a request's body and the options in its URL.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use serde::de::DeserializeOwned;

use super::errors::{HttpError, HttpResult};
use crate::model::{Allowance, Field, Result, error, message};
use crate::server::runtime::app::App;

/// How long a client may take to send a body.
const UPLOAD_PATIENCE: Duration = Duration::from_secs(300);
/// The most that one key or value of JSON takes once it is parsed, besides its characters.
const ITEM_BYTES: usize = 200;

/// A request's body, within the limit of size.
pub struct RequestBody(pub Bytes);

/// The options after the `?` of a URL. One that takes a list is repeated.
pub struct UrlOptions<T>(pub T);

impl RequestBody {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Allowance::check_room_for(2 * self.0.len() + ITEM_BYTES * count_items(&self.0))?;
        serde_json::from_slice(&self.0).map_err(|error| error!(request_json_invalid, cause = Field::text(error)))
    }
}

/// About how many keys and values the JSON has, counted without building them.
fn count_items(json: &[u8]) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let starts_item = |&&byte: &&u8| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !is_quoted && matches!(byte, b'[' | b'{' | b',' | b':')
    };
    json.iter().filter(starts_item).count()
}

impl FromRequest<Arc<App>> for RequestBody {
    type Rejection = HttpError;

    async fn from_request(request: Request, app: &Arc<App>) -> HttpResult<RequestBody> {
        let most = app.settings.request_bytes;
        let too_large =
            || HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, message!(request_too_large, megabytes = most >> 20));
        let stated =
            request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        if stated.is_some_and(|length: usize| length > most) {
            if !request.headers().contains_key(header::EXPECT) {
                discard(request.into_body()).await;
            }
            return Err(too_large());
        }
        match tokio::time::timeout(UPLOAD_PATIENCE, axum::body::to_bytes(request.into_body(), most)).await {
            Ok(Ok(bytes)) => Ok(RequestBody(bytes)),
            // The only other cause is a broken connection, and then nobody reads the answer.
            Ok(Err(_)) => Err(too_large()),
            Err(_) => Err(HttpError::new(StatusCode::REQUEST_TIMEOUT, message!(request_too_slow))),
        }
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for UrlOptions<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> HttpResult<UrlOptions<T>> {
        let options = serde_html_form::from_str(parts.uri.query().unwrap_or_default());
        Ok(UrlOptions(options.map_err(|error| error!(request_options_invalid, cause = Field::text(error)))?))
    }
}

/// Reads and drops the body for a moment. Otherwise a client that is still sending sees a broken pipe instead of
/// the answer.
async fn discard(mut body: axum::body::Body) {
    let to_the_end =
        async { while let Some(Ok(_)) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {} };
    tokio::time::timeout(Duration::from_secs(2), to_the_end).await.ok();
}

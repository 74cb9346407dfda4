//! Errors as HTTP responses.

use std::io::{self, Write};

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::model::{Error, ErrorKind};
use crate::server::protocol::responses::{Refusal, json_response};

#[derive(Debug)]
pub struct HttpError(pub StatusCode, pub Error);

pub type HttpResult<T = Response> = Result<T, HttpError>;

impl HttpError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> HttpError {
        let kind = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_TIMEOUT => ErrorKind::Limit,
            _ => ErrorKind::Invalid,
        };
        HttpError(status, Error::of_kind(kind, message))
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> HttpError {
        match error.kind() {
            ErrorKind::Invalid | ErrorKind::Incomplete => HttpError(StatusCode::BAD_REQUEST, error),
            ErrorKind::Forbidden => HttpError(StatusCode::FORBIDDEN, error),
            ErrorKind::Limit => HttpError(StatusCode::UNPROCESSABLE_ENTITY, error),
            ErrorKind::Cancelled => HttpError(StatusCode::CONFLICT, error),
            ErrorKind::Storage => {
                // The cause names the server's files, so it is for the operator alone.
                writeln!(io::stderr(), "error: {error}").ok();
                let message = "the server cannot use its store; its log says why";
                HttpError(StatusCode::INTERNAL_SERVER_ERROR, Error::of_kind(ErrorKind::Storage, message))
            }
        }
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let HttpError(status, error) = self;
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, json_response(&Refusal::of(&error))).into_response()
    }
}

pub async fn no_such_endpoint() -> HttpError {
    HttpError::new(StatusCode::NOT_FOUND, "there is no such endpoint; /v1/openapi.json lists them")
}

pub async fn wrong_method() -> HttpError {
    HttpError::new(StatusCode::METHOD_NOT_ALLOWED, "this endpoint takes another method; see /v1/openapi.json")
}

//! Errors as HTTP responses.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::wire::{Refusal, json_response};
use crate::model::{Error, ErrorKind};

#[derive(Debug)]
pub(super) struct Failure(pub StatusCode, pub Error);

pub(super) type Outcome<T = Response> = Result<T, Failure>;

impl Failure {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Failure {
        let kind = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_TIMEOUT => ErrorKind::Limit,
            _ => ErrorKind::Invalid,
        };
        Failure(status, Error::of_kind(kind, message))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error.kind() {
            ErrorKind::Invalid | ErrorKind::Incomplete => Failure(StatusCode::BAD_REQUEST, error),
            ErrorKind::Forbidden => Failure(StatusCode::FORBIDDEN, error),
            ErrorKind::Limit => Failure(StatusCode::UNPROCESSABLE_ENTITY, error),
            ErrorKind::Cancelled => Failure(StatusCode::CONFLICT, error),
            ErrorKind::Storage => {
                // The cause names the server's files, so it is for the operator alone.
                super::listening::log(&format!("error: {error}"));
                let message = "the server cannot use its store; its log says why";
                Failure(StatusCode::INTERNAL_SERVER_ERROR, Error::of_kind(ErrorKind::Storage, message))
            }
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Failure(status, error) = self;
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, json_response(&Refusal::of(&error))).into_response()
    }
}

pub(super) async fn no_such_endpoint() -> Failure {
    Failure::new(StatusCode::NOT_FOUND, "there is no such endpoint; /v1/openapi.json lists them")
}

pub(super) async fn wrong_method() -> Failure {
    Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this endpoint takes another method; see /v1/openapi.json")
}

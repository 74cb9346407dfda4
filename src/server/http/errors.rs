//! Errors as HTTP responses.

use std::io::{self, Write};

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::model::{Error, ErrorKind, Message, error, message};
use crate::server::protocol::responses::{Refusal, json_response};

#[derive(Debug)]
pub struct HttpError(pub StatusCode, pub Error);

pub type HttpResult<T = Response> = Result<T, HttpError>;

impl HttpError {
    pub fn new(status: StatusCode, message: Message) -> HttpError {
        let kind = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_TIMEOUT => ErrorKind::Limit,
            _ => ErrorKind::Invalid,
        };
        HttpError(status, Error::caused_by(kind, message))
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> HttpError {
        match error.kind() {
            ErrorKind::Invalid | ErrorKind::Incomplete => HttpError(StatusCode::BAD_REQUEST, error),
            ErrorKind::Forbidden => HttpError(StatusCode::FORBIDDEN, error),
            ErrorKind::Limit => HttpError(StatusCode::UNPROCESSABLE_ENTITY, error),
            ErrorKind::Cancelled | ErrorKind::Conflict => HttpError(StatusCode::CONFLICT, error),
            ErrorKind::Storage => {
                // The cause names the server's files, so it is for the operator alone.
                writeln!(io::stderr(), "error: {error}").ok();
                HttpError(StatusCode::INTERNAL_SERVER_ERROR, error!(Storage: server_store_failed))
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
    HttpError::new(StatusCode::NOT_FOUND, message!(endpoint_unknown))
}

pub async fn wrong_method() -> HttpError {
    HttpError::new(StatusCode::METHOD_NOT_ALLOWED, message!(method_not_allowed))
}

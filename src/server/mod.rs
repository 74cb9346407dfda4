//! The HTTP API.
//!
//! Each room imports only from those above it:
//!
//! | Room | Job |
//! |---|---|
//! | `protocol` | the JSON that the server and the remote client both speak |
//! | `runtime` | tokens, sessions, uploaded files, and the scheduler |
//! | `http` | connections, access checks, bodies, threads and errors |
//! | `routes` | the endpoints |

mod http;
mod listening;
pub(crate) mod protocol;
mod routes;
mod runtime;

pub use listening::Server;
pub use runtime::app::{DEFAULT_IDLE_TIME, DEFAULT_LIMITS, DEFAULT_REQUEST_BYTES, DEFAULT_SESSION_TIME, Settings};
pub use runtime::tokens::{TokenFile, Tokens, new_token};

//! What every endpoint needs of HTTP: connections, access checks, bodies, threads and errors.

pub mod connections;
pub mod dispatch;
pub mod errors;
pub mod extract;
pub mod guard;

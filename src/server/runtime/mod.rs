//! What requests run in: tokens, sessions, uploaded files, and the scheduler that shares the cores.

pub mod app;
pub mod request;
pub mod scheduler;
pub mod sessions;
pub mod tokens;
pub mod uploads;

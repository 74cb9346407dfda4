//! The settings of a server, and the state that its requests share.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::scheduler::Scheduler;
use super::sessions::Sessions;
use super::tokens::Tokens;
use crate::kb::KnowledgeBase;
use crate::model::Limits;

/// What one request may spend, unless the operator says otherwise.
pub const DEFAULT_LIMITS: Limits = Limits { time: Duration::from_secs(20), memory: 1 << 30 };
pub const DEFAULT_REQUEST_BYTES: usize = 64 << 20;
/// Longer than nginx keeps an idle connection, so that a proxy is the one to close it.
pub const DEFAULT_IDLE_TIME: Duration = Duration::from_secs(75);
pub const DEFAULT_SESSION_TIME: Duration = Duration::from_secs(12 * 3600);

pub struct Settings {
    pub tokens: Tokens,
    pub limits: Limits,
    pub request_bytes: usize,
    /// How long a connection may go without a request.
    pub idle_time: Duration,
    /// How long a session may.
    pub session_time: Duration,
    /// Where clients reach the server by a name, such as that of a proxy.
    pub public_urls: Vec<Url>,
}

/// What all requests share.
pub struct App {
    pub base: KnowledgeBase,
    pub settings: Settings,
    pub sessions: Sessions,
    pub scheduler: Arc<Scheduler>,
}

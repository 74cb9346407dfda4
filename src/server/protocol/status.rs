//! What the server says about itself and its sessions.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::kb::Access;

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Status)]
pub struct ServerStatus {
    pub ok: bool,
    /// The token's name, under which its changes are recorded.
    pub name: String,
    /// `decide`, `read`, `teach` or `administer`.
    #[schema(value_type = String)]
    pub access: Access,
    pub version: String,
    pub commit: u64,
    /// The largest request that the server takes.
    pub request_bytes: usize,
    /// How many requests are taking turns.
    pub slow_requests: usize,
    /// The memory of all names, texts and long numbers that the server holds.
    pub value_bytes: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Completions {
    pub ok: bool,
    /// As they would be typed.
    pub names: Vec<String>,
}

/// What a session's requests are doing.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    pub ok: bool,
    /// How many are running.
    pub running: usize,
    /// How many rows they have read or derived.
    pub progress: u64,
    /// The last commit that the session made. A client whose answer was lost can tell by it whether its change was made.
    #[serde(default)]
    pub commit: Option<u64>,
}

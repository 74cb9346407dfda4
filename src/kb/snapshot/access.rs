//! What a client of a server may do. The operator, who opens the store itself, may do everything.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Field, Message, Result, error};

/// The prefix of the name of every file that a client uploaded. No local path starts with it.
pub const UPLOADS: &str = "upload://";

/// A level of access. Each includes the levels before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Only `/v1/decide`.
    Decide,
    Read,
    Teach,
    Administer,
}

impl Access {
    /// Fails unless this level includes `needed`. The error names the `deed` that was refused.
    pub fn require(self, needed: Access, deed: Message) -> Result<()> {
        if self >= needed {
            return Ok(());
        }
        Err(error!(Forbidden: access_too_low, deed, needed = Field::text(needed), held = Field::text(self)))
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Access::Decide => "decide",
            Access::Read => "read",
            Access::Teach => "teach",
            Access::Administer => "administer",
        })
    }
}

//! What a client of a server may do. The operator, who opens the store itself, may do everything.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Session;
use super::transaction::Transaction;
use crate::model::{Change, Direction, Error, ErrorKind, Result, Source};
use crate::syntax::Statement;

/// How the name of every file that a client sent begins. No path on a machine does.
pub const UPLOADS: &str = "upload://";

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Teach,
    Administer,
}

impl Access {
    /// Fails, saying that `deed` needs more, unless this includes `needed`.
    pub fn require(self, needed: Access, deed: &str) -> Result<()> {
        if self >= needed {
            return Ok(());
        }
        Err(forbidden(format!("{deed} needs a token that may {needed}, and this one may only {self}")))
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Access::Read => "read",
            Access::Teach => "teach",
            Access::Administer => "administer",
        })
    }
}

impl Transaction {
    pub(super) fn permit(&self, statement: &Statement) -> Result<()> {
        match (self.client.access, statement) {
            (Some(_), Statement::Backup(_)) => {
                Err(forbidden("a server writes no backup to its own disk; an administrator gets one from /v1/backup"))
            }
            // A dump says who taught what, so it could put words into anyone's mouth.
            (Some(access), Statement::Restore(_)) => access.require(Access::Administer, "restoring a dump"),
            _ => Ok(()),
        }
    }
}

impl Session {
    /// Judged by what a transaction comes to, so that no statement can be overlooked.
    pub(super) fn permit_changes(&self, changes: &[Change], undoes: Option<u64>) -> Result<()> {
        let Some(access) = self.client.access else { return Ok(()) };
        access.require(Access::Teach, "changing the knowledge base")?;
        let is_operators = |source: Source| source.path().is_some_and(|path| !path.starts_with(UPLOADS));
        let withdraws_operators = |change: &Change| match change {
            Change::Facts(Direction::Remove, batch) => is_operators(batch.source),
            Change::Declaration(Direction::Remove, _, origin) => is_operators(origin.source),
            _ => false,
        };
        match undoes {
            Some(commit) if changes.iter().any(withdraws_operators) => {
                Err(forbidden(format!("commit {commit} read one of the server's own files, so no client can undo it")))
            }
            _ => Ok(()),
        }
    }
}

fn forbidden(message: impl Into<String>) -> Error {
    Error::of_kind(ErrorKind::Forbidden, message)
}

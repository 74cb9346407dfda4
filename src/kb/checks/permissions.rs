//! Refuses what the access level of a client does not allow.

use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::access::{Access, UPLOADS};
use crate::kb::snapshot::origins::sender;
use crate::model::{Change, Direction, Result, Source, error, message};
use crate::syntax::Statement;

pub fn check_permitted(view: &TransactionView, statement: &Statement) -> Result<()> {
    match (view.permissions.access, statement) {
        (Some(_), Statement::Backup(_)) => Err(error!(Forbidden: backup_on_server)),
        // A dump records who taught what, so restoring one could forge any author.
        (Some(access), Statement::Restore(_)) => access.require(Access::Administer, message!(deed_restore)),
        (Some(access), Statement::Erase(_)) => access.require(Access::Administer, message!(deed_erase)),
        _ => Ok(()),
    }
}

/// Only an administrator may take back what someone else has sent.
pub fn check_own_file(view: &TransactionView, source: Source) -> Result<()> {
    match view.permissions.access.filter(|_| sender(source).is_some_and(|sender| sender != view.stamp.author)) {
        Some(access) => access.require(Access::Administer, message!(deed_name_others_file)),
        None => Ok(()),
    }
}

/// Checks the changes rather than the statements that made them, so that no kind of statement can be overlooked.
pub fn permit_changes(access: Access, changes: &[Change], undoes: Option<u64>) -> Result<()> {
    access.require(Access::Teach, message!(deed_change))?;
    let is_operators = |source: Source| source.path().is_some_and(|path| !path.starts_with(UPLOADS));
    let withdraws_operators = |change: &Change| match change {
        Change::Facts(Direction::Remove, batch) => is_operators(batch.source),
        Change::Declaration(Direction::Remove, _, origin) => is_operators(origin.source),
        _ => false,
    };
    match undoes {
        Some(commit) if changes.iter().any(withdraws_operators) => Err(error!(Forbidden: undo_of_servers_file, commit)),
        _ => Ok(()),
    }
}

//! Writing a file as part of a transaction.

use std::io::Write;

use super::Transaction;
use crate::kb::snapshot::origins::{file_read_as, is_worksheet};
use crate::model::{Result, error};

/// Writes a file, which appears only if the transaction commits.
pub fn write_later(transaction: &mut Transaction, path: &str, bytes: &[u8]) -> Result<()> {
    let located = writable(transaction, path)?;
    transaction.loader_mut().stage_file(located, path, |files| files.stage(located, bytes))
}

/// Like [`write_later`], for what `write` writes a part at a time.
pub fn write_later_with(
    transaction: &mut Transaction,
    path: &str,
    write: &mut dyn FnMut(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let located = writable(transaction, path)?;
    transaction.loader_mut().stage_file(located, path, |files| files.stage_with(located, write))
}

/// Locates a file that may be written.
fn writable(transaction: &Transaction, path: &str) -> Result<&'static str> {
    let located = transaction.locate(path)?.path().unwrap_or_default();
    if transaction.history.holds_file(located.as_ref()) {
        return Err(error!(path_inside_store, path).blaming(path));
    }
    let source = file_read_as(transaction, path)?;
    let is_read = transaction.ontology().stated_by(source).next().is_some()
        || transaction.knowledge().database.has_source(source);
    // Never overwrite a file that was read, except a worksheet: its answers are kept, so the next round may replace it.
    if is_read && !is_worksheet(transaction, source) {
        return Err(error!(path_was_read, path).blaming(path));
    }
    Ok(located)
}

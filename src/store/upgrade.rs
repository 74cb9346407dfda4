//! Upgrades a store of format 1 to the present format, atomically.
//!
//! The whole new log is written in the scratch folder, which both the old and the new program clear when they open a
//! store. The commit point is the write of `head`: before it the old log is the store, and after it the new one is.

use super::Fault;
use super::conversion::{Converter, HistorySurvey};
use super::directory::{Directory, Head};
use super::disk::open_log;
use super::formats::codec;
use super::log::{Key, Log, Records, missing, undecodable};

/// Upgrades the store, and returns the new head.
pub(super) fn upgrade(directory: &Directory, old: Head) -> Result<Head, Fault> {
    let last = prepare(directory, old).inspect_err(|_| drop(directory.clear_scratch()))?;
    let head = Head::unsealed(last);
    directory.write_head(head)?;
    directory.adopt_upgraded_log()?;
    Ok(head)
}

/// Writes the new log, and gives the number of the last commit.
fn prepare(directory: &Directory, head: Head) -> Result<u64, Fault> {
    let old = open_log(directory, head.format)?;
    let mut last = 0;
    while old.read_start(Key::Commit(last + 1))?.is_some() {
        last += 1;
    }
    if last < head.acknowledged {
        return Err(missing(Key::Commit(last + 1)));
    }

    let mut new = Log::open(&directory.scratch())?;
    convert_commits(&old, last, |number, record| new.write(Key::Commit(number), record))?;
    new.write(Key::Upgraded, &last.to_le_bytes())?;
    new.sync()?;
    new.close()?;
    old.close()?;
    directory.mark_upgraded_log()?;
    Ok(last)
}

/// Gives the record of each commit up to `last`, converted from format 1 to the present format.
pub(super) fn convert_commits(
    old: &impl Records,
    last: u64,
    mut take: impl FnMut(u64, &[u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let read = |key| codec::decode_format_1_commit(&old.require(key)?).ok_or_else(|| undecodable(key));
    let mut survey = HistorySurvey::default();
    (1..=last).try_for_each(|number| read(Key::Commit(number)).map(|(_, changes)| survey.note(&changes)))?;
    let mut converter = Converter::new(survey);
    (1..=last).try_for_each(|number| {
        // Keep the entry unchanged, so that `history` shows the same as before the upgrade.
        let (entry, changes) = read(Key::Commit(number))?;
        take(number, &codec::encode_commit(&entry, &converter.convert(changes))?)
    })
}

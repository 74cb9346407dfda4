//! Upgrades a store of format 1 to the present format, atomically.
//!
//! The whole new log is written in the scratch folder, which both the old and the new program clear when they open a
//! store. The commit point is the write of `head`: before it the old log is the store, and after it the new one is.

use super::conversion::{Converter, HistorySurvey};
use super::directory::{Directory, Head};
use super::disk::{missing, open_log, undecodable};
use super::formats::codec;
use super::formats::old_changes::OldChange;
use super::log::{Key, Log};
use super::{Entry, Fault};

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
    let (mut survey, mut last) = (HistorySurvey::default(), 0);
    while let Some((_, changes)) = read_commit(&old, last + 1)? {
        survey.note(&changes);
        last += 1;
    }
    if last < head.acknowledged {
        return Err(missing(Key::Commit(last + 1)));
    }

    let (mut new, mut converter) = (Log::open(&directory.scratch())?, Converter::new(survey));
    for number in 1..=last {
        // Keep the entry unchanged, so that `history` shows the same as before the upgrade.
        let (entry, changes) = read_commit(&old, number)?.ok_or_else(|| missing(Key::Commit(number)))?;
        new.write(Key::Commit(number), &codec::encode_commit(&entry, &converter.convert(changes))?)?;
    }
    new.write(Key::Upgraded, &last.to_le_bytes())?;
    new.sync()?;
    new.close()?;
    old.close()?;
    directory.mark_upgraded_log()?;
    Ok(last)
}

fn read_commit(log: &Log, number: u64) -> Result<Option<(Entry, Vec<OldChange>)>, Fault> {
    let key = Key::Commit(number);
    log.read(key)?.map(|record| codec::decode_format_1_commit(&record).ok_or_else(|| undecodable(key))).transpose()
}

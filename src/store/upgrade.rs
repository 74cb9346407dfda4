//! Replaces a store of format 1 by one of the present format, in one step.
//!
//! The new log is written whole in the scratch folder, which both versions clear away when they open a store. The step
//! is the write of `head`. Until then the old log counts, and from then on the new one does.

use super::conversion::{Converter, HistorySurvey};
use super::directory::{Directory, Head};
use super::disk::{missing, open_log, undecodable};
use super::formats::codec;
use super::formats::old_changes::OldChange;
use super::log::{Key, Log};
use super::{Entry, Fault};

/// Gives the new head.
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
        // The entry stays as it is, so that `history` shows what it always did.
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

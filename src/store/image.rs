//! A store's commits, read from its files without changing a byte of them: for a store that is read-only, or damaged.

use std::fs::File;
use std::path::Path;

use super::directory::{self, Head};
use super::disk::{create_whole, read_number};
use super::formats::codec;
use super::log::{Key, Records, checked, chunk_format, missing, undecodable};
use super::sled_file::{Entries, read_entries};
use super::upgrade::convert_commits;
use super::{Entry, FORMAT, Fault};
use crate::model::Commit;

pub(super) struct Image {
    chunks: Entries,
    format: u16,
}

/// What [`Store::salvage`](super::Store::salvage) made of a damaged store.
#[derive(Debug, PartialEq)]
pub struct Salvage {
    /// The commits from 1 to this one are in the new store.
    pub rescued: u64,
    /// The commits after those, each with its entry if that can still be read.
    pub lost: Vec<(u64, Option<Entry>)>,
    /// False if `head` is damaged, so that further commits may have vanished without a trace.
    pub is_count_known: bool,
}

/// The whole history of a store that cannot be written to.
pub(super) struct ReadOnlyHistory {
    pub commits: Vec<Commit>,
    pub last_upgraded: u64,
    /// False if the files have changed since the store was closed, though every commit could be read.
    pub is_intact: bool,
}

pub(super) fn read_history(path: &Path) -> Result<ReadOnlyHistory, Fault> {
    let (_lock, head) = directory::lock_for_reading(path)?;
    let head = head?;
    let image = Image::read(path, Some(head))?;
    let last = image.last_readable(Some(head));
    if last < head.acknowledged {
        return Err(missing(Key::Commit(last + 1)));
    }
    let mut commits = Vec::new();
    image.each_commit(last, |number, record| {
        commits.push(codec::decode_commit(record).ok_or_else(|| undecodable(Key::Commit(number)))?);
        Ok(())
    })?;
    let is_intact = head.seal.is_none() || head.seal == Some(directory::checksum(path)?);
    Ok(ReadOnlyHistory { commits, last_upgraded: image.last_upgraded(last)?, is_intact })
}

pub(super) fn salvage(path: &Path, target: &Path) -> Result<Salvage, Fault> {
    let (_lock, head) = directory::lock_for_reading(path)?;
    let head = head.ok();
    let image = Image::read(path, head)?;
    let rescued = image.last_readable(head);
    create_whole(target, rescued, |log| {
        image.each_commit(rescued, |number, record| log.write(Key::Commit(number), record))?;
        match image.last_upgraded(rescued)? {
            0 => Ok(()),
            upgraded => log.write(Key::Upgraded, &upgraded.to_le_bytes()),
        }
    })
    .map_err(|fault| Fault::WhileWriting(fault.into(), target.to_owned()))?;
    let entry = |number| codec::decode_entry(&image.read_start(Key::Commit(number)).ok()??);
    let lost = (rescued + 1..=image.last_begun(head)).map(|number| (number, entry(number))).collect();
    Ok(Salvage { rescued, lost, is_count_known: head.is_some() })
}

impl Image {
    fn read(path: &Path, head: Option<Head>) -> Result<Image, Fault> {
        let mut file = File::open(directory::log_in_force(path, head)?)?;
        let chunks = read_entries(&mut file, |key, chunk| Key::is_history(key) && checked(key, chunk).is_some())?;
        // The chunks have checksums, so they know the format even if `head` does not.
        match chunks.values().next().map_or(FORMAT, |chunk| chunk_format(chunk)) {
            format @ 1..=FORMAT => Ok(Image { chunks, format }),
            format => Err(Fault::Format(format)),
        }
    }

    /// The last commit of which there is any sign. After a clean close, `head` knows it exactly.
    fn last_begun(&self, head: Option<Head>) -> u64 {
        let numbers = self.chunks.keys().rev().filter_map(|key| Key::commit_of(key));
        // A record without its first chunk was never answered, unless `head` says that it was.
        let mut written = numbers.filter(|&number| head.is_none() || self.has(Key::Commit(number)));
        match head {
            Some(Head { acknowledged, seal: Some(_), .. }) => acknowledged,
            _ => written.next().max(head.map(|head| head.acknowledged)).unwrap_or(0),
        }
    }

    /// The last commit that can be read, with all those before it.
    fn last_readable(&self, head: Option<Head>) -> u64 {
        let decodes = |record: Vec<u8>| match self.format {
            FORMAT => codec::decode_commit(&record).is_some(),
            _ => codec::decode_format_1_commit(&record).is_some(),
        };
        let is_readable = |&number: &u64| self.read_record(Key::Commit(number)).ok().flatten().is_some_and(decodes);
        (1..=self.last_begun(head)).take_while(is_readable).last().unwrap_or(0)
    }

    /// Gives the record of each commit up to `last`, in the present format.
    fn each_commit(&self, last: u64, mut take: impl FnMut(u64, &[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.format < FORMAT {
            return convert_commits(self, last, take);
        }
        (1..=last).try_for_each(|number| take(number, &self.require(Key::Commit(number))?))
    }

    fn last_upgraded(&self, last: u64) -> Result<u64, Fault> {
        Ok(if self.format < FORMAT { last } else { read_number(self, Key::Upgraded)?.min(last) })
    }

    fn has(&self, key: Key) -> bool {
        self.read_start(key).is_ok_and(|start| start.is_some())
    }
}

impl Records for Image {
    fn format(&self) -> u16 {
        self.format
    }

    fn chunk(&self, key: &[u8]) -> Result<Option<impl AsRef<[u8]>>, Fault> {
        Ok(self.chunks.get(key))
    }
}

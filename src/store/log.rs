//! Stores records in sled, each as a sequence of checksummed chunks.
//!
//! A record's first chunk is written last. sled recovers a prefix of its writes, so after a crash a record either is
//! complete, or lacks its first chunk and counts as absent. A sled batch would be atomic too, but it writes in hash
//! order and holds every page that it replaces in memory until it ends.

use std::fs::File;
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use super::sled_file::SEGMENT_BYTES;
use super::{FORMAT, Fault, directory};
use crate::model::{Field, message};

/// sled moves a page of more than a quarter segment to a blob file, which it never syncs. A page
/// holds at most about 20 values, so with chunks of this size there are no blobs.
const CHUNK_BYTES: usize = 4 << 10;
/// A long write syncs after this many bytes. sled reuses a segment once it assumes that the replacement is durable, but
/// it does not sync by itself.
const SYNC_EVERY_BYTES: usize = 2 * SEGMENT_BYTES;
const CACHE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    /// The number of the checkpoint in force.
    Current,
    /// The number of the last commit that was made in format 1.
    Upgraded,
    /// The state as of a commit.
    Checkpoint(u64),
    Commit(u64),
}

pub(super) struct Log {
    db: sled::Db,
    /// A handle on sled's file, for syncing it: sled's `flush` does not sync on Linux.
    file: File,
    path: PathBuf,
    format: u16,
    unsynced: usize,
    written: usize,
}

impl Log {
    pub(super) fn open(path: &Path) -> Result<Log, Fault> {
        Log::open_format(path, FORMAT)
    }

    /// A log of an earlier format may only be read.
    pub(super) fn open_format(path: &Path, format: u16) -> Result<Log, Fault> {
        std::fs::create_dir_all(path)?;
        wait_until_closed(path)?;
        directory::tidy(path)?;
        let config = sled::Config::new().path(path).segment_size(SEGMENT_BYTES).cache_capacity(CACHE_BYTES);
        let db = config.flush_every_ms(None).open()?;
        let file = File::options().write(true).open(path.join(directory::SLED_LOG))?;
        directory::make_private(path)?;
        directory::sync(path)?;
        Ok(Log { db, file, path: path.to_owned(), format, unsynced: 0, written: 0 })
    }

    /// Closes the log, and waits until sled has released its files.
    pub(super) fn close(self) -> Result<(), Fault> {
        drop(self.db);
        wait_until_closed(&self.path)
    }

    /// The bytes written since opening.
    pub(super) fn written(&self) -> usize {
        self.written
    }

    pub(super) fn file_bytes(&self) -> Result<u64, Fault> {
        Ok(self.file.metadata()?.len())
    }

    /// The total size of all keys and values. It scans the whole log.
    pub(super) fn content_bytes(&self) -> Result<u64, Fault> {
        self.db.iter().map(|chunk| Ok(chunk.map(|(key, value)| key.len() + value.len())? as u64)).sum()
    }

    /// Writes a compacted copy, without the pages that sled has replaced. The next open puts the copy in place.
    pub(super) fn compact(self) -> Result<(), Fault> {
        let (path, scratch) = (self.path.clone(), self.path.join(directory::SCRATCH));
        let mut copy = Log::open(&scratch)?;
        self.copy_to(&mut copy)?;
        copy.sync()?;
        copy.close()?;
        self.close()?;
        std::fs::rename(scratch.join(directory::SLED_LOG), path.join(directory::NEXT_LOG))?;
        Ok(directory::sync(&path)?)
    }

    pub(super) fn copy_to(&self, copy: &mut Log) -> Result<(), Fault> {
        for chunk in self.db.iter() {
            let (key, value) = chunk?;
            checked(&key, &value).ok_or_else(|| Fault::Damaged(message!(store_checksum_failed)))?;
            copy.db.insert(key, &value)?;
            copy.wrote(value.len())?;
        }
        Ok(())
    }

    pub(super) fn write(&mut self, key: Key, record: &[u8]) -> Result<(), Fault> {
        let count = record.len().div_ceil(CHUNK_BYTES).max(1);
        for index in (1..count).chain([0]) {
            let payload = &record[index * CHUNK_BYTES..record.len().min((index + 1) * CHUNK_BYTES)];
            let key = key.chunk(index as u32);
            let mut chunk = [&FORMAT.to_le_bytes()[..], &[u8::from(index + 1 < count)], payload].concat();
            chunk.extend(checksum(&key, &chunk));
            self.db.insert(key, chunk)?;
            self.wrote(payload.len())?;
        }
        Ok(())
    }

    pub(super) fn sync(&mut self) -> Result<(), Fault> {
        self.db.flush()?;
        self.unsynced = 0;
        Ok(self.file.sync_data()?)
    }

    /// Removes every checkpoint other than `checkpoint`, and every complete or partial commit after `last`.
    pub(super) fn keep_only(&mut self, checkpoint: u64, last: u64) -> Result<(), Fault> {
        self.remove(Key::Commit(last + 1).chunk(0)..)?;
        self.remove(Key::Checkpoint(0).chunk(0)..Key::Checkpoint(checkpoint).chunk(0))?;
        self.remove(Key::Checkpoint(checkpoint + 1).chunk(0)..Key::Commit(0).chunk(0))
    }

    fn remove(&mut self, range: impl RangeBounds<ChunkKey>) -> Result<(), Fault> {
        for key in self.db.range(range).keys().collect::<Result<Vec<_>, _>>()? {
            self.db.remove(key)?;
            self.wrote(CHUNK_BYTES)?;
        }
        Ok(())
    }

    fn wrote(&mut self, bytes: usize) -> Result<(), Fault> {
        self.written += bytes;
        self.unsynced += bytes;
        if self.unsynced > SYNC_EVERY_BYTES { self.sync() } else { Ok(()) }
    }
}

impl Records for Log {
    fn format(&self) -> u16 {
        self.format
    }

    fn chunk(&self, key: &[u8]) -> Result<Option<impl AsRef<[u8]>>, Fault> {
        Ok(self.db.get(key)?)
    }
}

/// Puts records together from their chunks, wherever those are kept.
pub(super) trait Records {
    fn format(&self) -> u16;

    fn chunk(&self, key: &[u8]) -> Result<Option<impl AsRef<[u8]>>, Fault>;

    fn read_record(&self, key: Key) -> Result<Option<Vec<u8>>, Fault> {
        let mut record = Vec::new();
        for index in 0.. {
            match self.read_chunk(key, index, &mut record)? {
                Some(true) => {}
                Some(false) => break,
                None if index == 0 => return Ok(None),
                None => return Err(Fault::Damaged(message!(store_record_incomplete, record = key))),
            }
        }
        Ok(Some(record))
    }

    fn require(&self, key: Key) -> Result<Vec<u8>, Fault> {
        self.read_record(key)?.ok_or_else(|| missing(key))
    }

    /// The first chunk of a record.
    fn read_start(&self, key: Key) -> Result<Option<Vec<u8>>, Fault> {
        let mut start = Vec::new();
        Ok(self.read_chunk(key, 0, &mut start)?.map(|_| start))
    }

    /// Appends the chunk's payload to `record`, and tells whether another chunk follows.
    fn read_chunk(&self, key: Key, index: u32, record: &mut Vec<u8>) -> Result<Option<bool>, Fault> {
        let chunk_key = key.chunk(index);
        let Some(chunk) = self.chunk(&chunk_key)? else { return Ok(None) };
        let Some(&[_, _, more, ref payload @ ..]) = checked(&chunk_key, chunk.as_ref()) else {
            return Err(Fault::Damaged(message!(store_record_corrupt, record = key)));
        };
        match chunk_format(chunk.as_ref()) {
            format if format == self.format() => record.extend_from_slice(payload),
            other => return Err(Fault::Format(other)),
        }
        Ok(Some(more != 0))
    }
}

type ChunkKey = [u8; 13];

impl Key {
    /// The number of the commit that a chunk with this key belongs to.
    pub(super) fn commit_of(chunk_key: &[u8]) -> Option<u64> {
        let number = u64::from_be_bytes(*chunk_key.get(1..)?.first_chunk()?);
        (chunk_key[0] == Key::Commit(number).chunk(0)[0]).then_some(number)
    }

    /// Whether a chunk with this key is part of the history, and not of a checkpoint, which can be made again.
    pub(super) fn is_history(chunk_key: &[u8]) -> bool {
        Key::commit_of(chunk_key).is_some() || chunk_key == Key::Upgraded.chunk(0)
    }

    fn chunk(self, index: u32) -> ChunkKey {
        let (kind, number) = match self {
            Key::Current => (0, 0),
            Key::Upgraded => (0, 1),
            Key::Checkpoint(number) => (1, number),
            Key::Commit(number) => (2, number),
        };
        let mut key = [kind; 13];
        key[1..9].copy_from_slice(&number.to_be_bytes());
        key[9..].copy_from_slice(&index.to_be_bytes());
        key
    }
}

impl From<Key> for Field {
    fn from(key: Key) -> Field {
        Field::from(match key {
            Key::Current | Key::Checkpoint(_) => message!(stored_checkpoint),
            Key::Upgraded => message!(stored_upgrade),
            Key::Commit(number) => message!(stored_commit, number),
        })
    }
}

impl From<sled::Error> for Fault {
    fn from(error: sled::Error) -> Fault {
        match error {
            sled::Error::Io(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => Fault::Io(error),
            _ => Fault::Damaged(message!(store_log_unreadable)),
        }
    }
}

pub(super) fn missing(key: Key) -> Fault {
    Fault::Damaged(message!(store_record_missing, record = key))
}

pub(super) fn undecodable(key: Key) -> Fault {
    Fault::Damaged(message!(store_record_undecodable, record = key))
}

pub(super) fn chunk_format(chunk: &[u8]) -> u16 {
    chunk.first_chunk().copied().map_or(0, u16::from_le_bytes)
}

/// Verifies a chunk's checksum, and returns the chunk without it; `None` if it is wrong.
pub(super) fn checked<'a>(key: &[u8], chunk: &'a [u8]) -> Option<&'a [u8]> {
    chunk.split_last_chunk().and_then(|(body, sum)| (checksum(key, body) == *sum).then_some(body))
}

/// Covers the key too, so that a chunk in the wrong place fails.
fn checksum(key: &[u8], body: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(body);
    hasher.finalize().to_le_bytes()
}

/// sled's threads can hold its lock for a moment after it is dropped.
fn wait_until_closed(path: &Path) -> Result<(), Fault> {
    let Ok(file) = File::open(path.join(directory::SLED_LOG)) else { return Ok(()) };
    directory::lock(&file)?;
    Ok(file.unlock()?)
}

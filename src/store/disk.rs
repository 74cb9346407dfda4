//! A store on disk: opening it safely, writing to it, and recovering from a failed write.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use super::directory::{self, Directory, Head};
use super::formats::codec;
use super::log::{Key, Log, Records, missing, undecodable};
use super::replay::Replay;
use super::upgrade::upgrade;
use super::{Entry, FORMAT, Fault};
use crate::model::{Change, Commit, message};

/// sled indexes new writes only when it next opens. If more bytes than this were written, closing reopens it once, so
/// that the next start is fast.
const INDEX_AFTER_BYTES: usize = 256 << 10;
/// The log is compacted once it is this many times the size of its contents, plus [`SPARE_BYTES`]. A freshly written
/// log is about three times their size.
const MOST_SPARSE: u64 = 5;
const SPARE_BYTES: u64 = 4 << 20;

pub(super) struct Disk {
    /// `None` after a failed write, which leaves sled unusable until it is opened again.
    log: Option<Log>,
    directory: Directory,
    /// The path as the user gave it, for messages.
    path: PathBuf,
    last: u64,
    /// The number of the commit that the checkpoint reflects; 0 if there is no checkpoint.
    checkpoint: u64,
    replay: Replay,
    /// While the log is no larger than this, it needs no compaction, so its contents need not be measured.
    compact_above: u64,
    was_upgraded: bool,
}

impl Disk {
    pub(super) fn open(path: &Path) -> Result<(Disk, Vec<Change>), Fault> {
        let (directory, mut head) = Directory::open(path)?;
        let was_upgraded = head.format < FORMAT;
        if !was_upgraded {
            // Finish an upgrade that crashed after writing `head`, but before replacing the log.
            directory.adopt_upgraded_log()?;
        }
        if head.seal != Some(directory::checksum(directory.path())?) {
            recover_a_copy(&directory, head)?;
        }
        directory.write_head(Head { seal: None, ..head })?;
        directory.clear_packing()?;
        if was_upgraded {
            head = upgrade(&directory, head).map_err(|fault| Fault::WhileUpgrading(fault.into()))?;
        }
        let mut log = open_log(&directory, FORMAT)?;
        let checkpoint = current_checkpoint(&log)?;
        let mut changes = read_checkpoint(&log, checkpoint)?;
        let mut replay = Replay::from_checkpoint(&changes);
        let mut last = checkpoint;
        while let Some(commit) = read_commit(&log, last + 1)? {
            replay.add_commit(&commit.changes);
            changes.extend(commit.changes);
            last += 1;
        }
        if last < head.acknowledged {
            return Err(missing(Key::Commit(last + 1)));
        }
        log.keep_only(checkpoint, last)?;
        if last > head.acknowledged {
            // A crash came after a commit was written, but before it was acknowledged. Keep the commit.
            log.sync()?;
            directory.write_head(Head::unsealed(last))?;
        }
        let path = path.to_owned();
        Ok((
            Disk {
                log: Some(log),
                directory,
                path,
                last,
                checkpoint,
                replay,
                compact_above: SPARE_BYTES,
                was_upgraded,
            },
            changes,
        ))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn folder(&self) -> &Path {
        self.directory.path()
    }

    pub(super) fn last(&self) -> u64 {
        self.last
    }

    pub(super) fn was_upgraded(&self) -> bool {
        self.was_upgraded
    }

    pub(super) fn last_upgraded(&mut self) -> Result<u64, Fault> {
        read_number(self.log()?, Key::Upgraded)
    }

    pub(super) fn append(&mut self, commit: &Commit) -> Result<(), Fault> {
        let record = codec::encode_commit(&Entry::of(commit), &commit.changes)?;
        self.write(|log| log.write(Key::Commit(commit.number), &record))?;
        self.last = commit.number;
        self.replay.add_commit(&commit.changes);
        // `head` gives only a lower bound on the number of commits. So it needs no sync, and failing to write it is
        // harmless.
        self.directory.write_head(Head::unsealed(self.last)).ok();
        Ok(())
    }

    /// Replaces the log with one that has the `rewritten` commits in place of their old forms, and then `last`. `state`
    /// is what they lead to. A whole new log is written, since sled keeps what it has replaced in its file.
    pub(super) fn rewrite(&mut self, rewritten: &[Commit], last: &Commit, state: &[Change]) -> Result<(), Fault> {
        let prepared = self.write_scratch_log(rewritten, last, state).and_then(|()| {
            self.directory.remove_prompt_history()?;
            self.log.take().map_or(Ok(()), Log::close)?;
            Ok(self.directory.adopt_scratch_log()?)
        });
        prepared.inspect_err(|_| drop(self.directory.clear_scratch()))?;
        (self.last, self.replay) = (last.number, Replay::from_checkpoint(state));
        // The new log is in force. Opening it removes the old one; if that fails, the next use tries again.
        if self.log().is_ok() {
            self.directory.write_head(Head::unsealed(self.last)).ok();
        }
        Ok(())
    }

    fn write_scratch_log(&mut self, rewritten: &[Commit], last: &Commit, state: &[Change]) -> Result<(), Fault> {
        self.log()?;
        self.directory.clear_scratch()?;
        let (mut new, has_checkpoint) = (Log::open(&self.directory.scratch())?, self.checkpoint > 0);
        let (old, mut rewritten) = (self.log()?, rewritten.iter().chain([last]).peekable());
        for number in 1..=last.number {
            match rewritten.next_if(|commit| commit.number == number) {
                Some(commit) => write_commit(&mut new, commit)?,
                None => new.write(Key::Commit(number), &old.require(Key::Commit(number))?)?,
            }
        }
        old.read_record(Key::Upgraded)?.map_or(Ok(()), |record| new.write(Key::Upgraded, &record))?;
        if has_checkpoint {
            new.write(Key::Checkpoint(last.number), &codec::encode_state(state)?)?;
            new.write(Key::Current, &last.number.to_le_bytes())?;
        }
        new.sync()?;
        new.close()
    }

    pub(super) fn wants_checkpoint(&self) -> bool {
        self.replay.wants_checkpoint()
    }

    pub(super) fn checkpoint(&mut self, state: &[Change]) -> Result<(), Fault> {
        // Reset this first, so that on a full disk not every later commit tries a checkpoint again.
        self.replay = Replay::from_checkpoint(state);
        let last = self.last;
        if last == self.checkpoint {
            return Ok(());
        }
        let record = codec::encode_state(state)?;
        self.write(|log| {
            log.write(Key::Checkpoint(last), &record)?;
            log.write(Key::Current, &last.to_le_bytes())
        })?;
        self.checkpoint = last;
        self.write(|log| log.keep_only(last, last))?;
        self.compact_if_sparse()
    }

    pub(super) fn commit(&mut self, number: u64) -> Result<Commit, Fault> {
        read_commit(self.log()?, number)?.ok_or_else(|| missing(Key::Commit(number)))
    }

    pub(super) fn entry(&mut self, number: u64) -> Result<Entry, Fault> {
        match self.log()?.read_start(Key::Commit(number))?.and_then(|start| codec::decode_entry(&start)) {
            Some(entry) => Ok(entry),
            None => Ok(Entry::of(&self.commit(number)?)),
        }
    }

    pub(super) fn verify(&mut self) -> Result<(), Fault> {
        let log = self.log()?;
        read_checkpoint(log, current_checkpoint(log)?)?;
        (1..=self.last).try_for_each(|number| self.commit(number).map(drop))
    }

    pub(super) fn copy_to(&mut self, copy: &mut Log) -> Result<(), Fault> {
        self.log()?.copy_to(copy)
    }

    /// Compacts the log if it is mostly dead pages. Small commits leave those faster than sled reuses them.
    fn compact_if_sparse(&mut self) -> Result<(), Fault> {
        let size = self.log()?.file_bytes()?;
        if size > self.compact_above {
            self.compact_above = SPARE_BYTES + MOST_SPARSE * self.log()?.content_bytes()?;
        }
        if size <= self.compact_above {
            return Ok(());
        }
        let compacted = self.log.take().map_or(Ok(()), Log::compact);
        self.log()?;
        compacted
    }

    fn write(&mut self, write: impl FnOnce(&mut Log) -> Result<(), Fault>) -> Result<(), Fault> {
        self.log()?;
        self.directory.keep_reserve()?;
        let log = self.log()?;
        let written = write(log).and_then(|()| log.sync());
        if written.is_err() {
            self.log = None;
            // Reopen now, which removes the failed write in case it did reach the disk. If that fails too, the next use
            // tries again.
            self.log().ok();
        }
        written
    }

    fn log(&mut self) -> Result<&mut Log, Fault> {
        let log = match self.log.take() {
            Some(log) => log,
            None => {
                self.directory.release_reserve();
                let mut log = open_log(&self.directory, FORMAT)?;
                self.checkpoint = current_checkpoint(&log)?;
                log.keep_only(self.checkpoint, self.last)?;
                log.sync()?;
                log
            }
        };
        Ok(self.log.insert(log))
    }

    fn close(&mut self) -> Result<(), Fault> {
        let Some(mut log) = self.log.take() else { return Ok(()) };
        log.sync()?;
        let unindexed = log.written();
        log.close()?;
        if unindexed > INDEX_AFTER_BYTES {
            open_log(&self.directory, FORMAT)?.close()?;
        }
        Ok(self.directory.seal(self.last)?)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // Ignore a failure: every commit is already durable. Without a seal, the next open just runs more checks.
        self.close().ok();
    }
}

/// Creates a store atomically: `fill` writes commits up to `last` into a temporary folder, which is then renamed to
/// `path`.
pub(super) fn create_whole(
    path: &Path,
    last: u64,
    fill: impl FnOnce(&mut Log) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let path = std::path::absolute(path)?;
    let parent = path.parent().ok_or(Fault::NotAStore)?;
    let mut scratch = tempfile::Builder::new().prefix(".prentice-").tempdir_in(parent)?;
    let (directory, _) = Directory::open(scratch.path())?;
    let mut log = Log::open(scratch.path())?;
    fill(&mut log)?;
    log.sync()?;
    log.close()?;
    directory.seal(last)?;
    drop(directory);
    std::fs::rename(scratch.path(), &path)?;
    scratch.disable_cleanup(true);
    Ok(directory::sync(parent)?)
}

pub(super) fn write_commit(log: &mut Log, commit: &Commit) -> Result<(), Fault> {
    log.write(Key::Commit(commit.number), &codec::encode_commit(&Entry::of(commit), &commit.changes)?)
}

/// A dry run of recovery: lets sled open a copy of the store, and checks its records before sled may touch the
/// original.
fn recover_a_copy(directory: &Directory, head: Head) -> Result<(), Fault> {
    if head.acknowledged == 0 {
        return Ok(());
    }
    let rehearsal = directory.copy_to_scratch().map_err(Fault::Io).and_then(|()| {
        let check = || {
            let log = Log::open_format(&directory.scratch(), head.format)?;
            if let checkpoint @ 1.. = current_checkpoint(&log)? {
                log.require(Key::Checkpoint(checkpoint))?;
            }
            (1..=head.acknowledged).try_for_each(|number| log.require(Key::Commit(number)).map(drop))
        };
        catch_unwind(check).unwrap_or_else(|_| Err(Fault::Damaged(message!(store_log_unreadable))))
    });
    directory.clear_scratch().ok();
    match rehearsal {
        // The copy failed, perhaps for lack of space. A missing seal shows only a crash, not damage, so open the store
        // anyway.
        Err(Fault::Io(_)) if head.seal.is_none() => Ok(()),
        outcome => outcome,
    }
}

pub(super) fn open_log(directory: &Directory, format: u16) -> Result<Log, Fault> {
    match Log::open_format(directory.path(), format) {
        Err(Fault::Io(_)) => {
            directory.release_reserve();
            Log::open_format(directory.path(), format)
        }
        outcome => outcome,
    }
}

fn current_checkpoint(log: &Log) -> Result<u64, Fault> {
    read_number(log, Key::Current)
}

/// Reads a record that holds one number; 0 if there is no such record.
pub(super) fn read_number(log: &impl Records, key: Key) -> Result<u64, Fault> {
    let Some(record) = log.read_record(key)? else { return Ok(0) };
    record.try_into().map(u64::from_le_bytes).map_err(|_| undecodable(key))
}

fn read_checkpoint(log: &Log, number: u64) -> Result<Vec<Change>, Fault> {
    if number == 0 {
        return Ok(Vec::new());
    }
    let key = Key::Checkpoint(number);
    codec::decode_state(&log.require(key)?).ok_or_else(|| undecodable(key))
}

fn read_commit(log: &Log, number: u64) -> Result<Option<Commit>, Fault> {
    let key = Key::Commit(number);
    log.read_record(key)?.map(|record| codec::decode_commit(&record).ok_or_else(|| undecodable(key))).transpose()
}

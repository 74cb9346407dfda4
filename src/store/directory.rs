//! The files of a store: sled's own, plus `head` and `reserve`.
//!
//! sled writes to whatever it opens, and silently truncates its log at the first damaged byte. So `head` is read before
//! sled runs: it records the store's format, and how many commits the log must contain.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::sled_file::SEGMENT_BYTES;
use super::{FORMAT, Fault};
use crate::model::message;

pub(super) const SLED_LOG: &str = "db";
/// A complete, compacted log that is about to replace sled's.
pub(super) const NEXT_LOG: &str = "db.next";
/// The folder for copies of the log while they are written or checked. Every version clears it on opening.
pub(super) const SCRATCH: &str = "compacting";
/// A complete upgraded log, in the scratch folder. It becomes the store's log once `head` has the present format.
const UPGRADED_LOG: &str = "db.upgraded";
const HEAD: &str = "head";
/// What the names of a server's token files start with. They may be there before the store is.
pub const TOKEN_FILES: &str = ".tokens";
/// What was typed at the prompt.
pub const PROMPT_HISTORY: &str = "prompt-history";
/// What the names of the folders start with in which backups are packed. Opening the store clears them.
pub(super) const PACKING: &str = "packing.";
/// A file that reserves disk space. It is deleted when the disk is full, because sled cannot even open without writing.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 3 * SEGMENT_BYTES as u64;
/// In every format, `head` starts with these bytes, followed by the format number.
const MAGIC: &[u8] = b"Prentice";
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// A store's directory, locked against other processes.
pub(super) struct Directory {
    path: PathBuf,
    head: File,
}

#[derive(Clone, Copy)]
pub(super) struct Head {
    pub format: u16,
    /// The log holds at least this many commits.
    pub acknowledged: u64,
    /// The checksum of sled's files, if the store was closed cleanly.
    pub seal: Option<u32>,
}

impl Directory {
    /// Opens and locks the directory, creating a store if it is missing or empty. An existing store is not modified.
    pub(super) fn open(path: &Path) -> Result<(Directory, Head), Fault> {
        if path.exists() && !path.is_dir() {
            return Err(Fault::NotAStore);
        }
        fs::create_dir_all(path)?;
        // The working directory may change while the store is open.
        let path = path.canonicalize()?;
        let vacant =
            names(&path)?.iter().all(|name| [HEAD, "lost+found"].contains(&&**name) || name.starts_with(TOKEN_FILES));
        if !vacant && !path.join(HEAD).is_file() {
            return Err(without_head(&path));
        }
        let head = File::options().read(true).write(true).create(vacant).truncate(false).open(path.join(HEAD))?;
        lock(&head)?;
        let bytes = read_head(&head)?;
        let directory = Directory { path, head };
        if bytes.is_empty() && vacant {
            make_private(&directory.path)?;
            directory.write_head(Head::unsealed(0))?;
            directory.sync_head()?;
            sync(&directory.path)?;
            directory.path.parent().map_or(Ok(()), sync)?;
            return Ok((directory, Head::unsealed(0)));
        }
        if !bytes.starts_with(MAGIC) && !directory.path.join(SLED_LOG).exists() {
            return Err(Fault::NotAStore);
        }
        Ok((directory, Head::decode(&bytes)?))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Overwrites `head` in place. It fits in one sector, so the write needs no free space and cannot be torn.
    pub(super) fn write_head(&self, head: Head) -> io::Result<()> {
        (&self.head).rewind()?;
        (&self.head).write_all(&head.encode())
    }

    pub(super) fn sync_head(&self) -> io::Result<()> {
        self.head.sync_data()
    }

    /// Records the checksum of sled's files in `head`, to mark a clean close. sled must be closed already.
    pub(super) fn seal(&self, acknowledged: u64) -> io::Result<()> {
        self.write_head(Head { seal: Some(checksum(&self.path)?), ..Head::unsealed(acknowledged) })?;
        self.sync_head()
    }

    /// Removes what a killed server had begun to pack for a download.
    pub(super) fn clear_packing(&self) -> io::Result<()> {
        let mut packing = names(&self.path)?.into_iter().filter(|name| name.starts_with(PACKING));
        packing.try_for_each(|name| fs::remove_dir_all(self.path.join(name)))
    }

    pub(super) fn scratch(&self) -> PathBuf {
        self.path.join(SCRATCH)
    }

    pub(super) fn clear_scratch(&self) -> io::Result<()> {
        if self.scratch().exists() { fs::remove_dir_all(self.scratch()) } else { Ok(()) }
    }

    /// Copies sled's files to the scratch folder, where sled can try recovery without harming the store. The system's
    /// temporary folder is not used, because nothing would remove the copy after a kill.
    pub(super) fn copy_to_scratch(&self) -> io::Result<()> {
        self.clear_scratch()?;
        fs::create_dir(self.scratch())?;
        make_private(&self.scratch())?;
        sled_files(&self.path)?
            .iter()
            .try_for_each(|name| fs::copy(self.path.join(name), self.scratch().join(name)).map(drop))
    }

    /// Renames the log in the scratch folder, to mark it as a complete upgraded store.
    pub(super) fn mark_upgraded_log(&self) -> io::Result<()> {
        fs::rename(self.scratch().join(SLED_LOG), self.scratch().join(UPGRADED_LOG))?;
        sync(&self.scratch())?;
        sync(&self.path)
    }

    /// Makes the log in the scratch folder the one that the next opening puts in place.
    pub(super) fn adopt_scratch_log(&self) -> io::Result<()> {
        fs::rename(self.scratch().join(SLED_LOG), self.path.join(NEXT_LOG))
    }

    pub(super) fn remove_prompt_history(&self) -> io::Result<()> {
        let path = self.path.join(PROMPT_HISTORY);
        if path.exists() { fs::remove_file(path) } else { Ok(()) }
    }

    /// Replaces the old log with the upgraded one, if that exists. `head` must already have the present format.
    pub(super) fn adopt_upgraded_log(&self) -> io::Result<()> {
        let upgraded = self.scratch().join(UPGRADED_LOG);
        if !upgraded.exists() {
            return Ok(());
        }
        // The process that wrote `head` may have been killed before it synced that.
        self.sync_head()?;
        fs::rename(upgraded, self.path.join(NEXT_LOG))?;
        sync(&self.path)?;
        tidy(&self.path)
    }

    pub(super) fn keep_reserve(&self) -> io::Result<()> {
        let path = self.path.join(RESERVE);
        if path.metadata().is_ok_and(|reserve| reserve.len() == RESERVE_BYTES) {
            return Ok(());
        }
        // Random bytes, because a compressing file system would reserve no space for zeros.
        let mut bytes = vec![0; RESERVE_BYTES as usize];
        fastrand::fill(&mut bytes);
        fs::write(path, bytes).inspect_err(|_| self.release_reserve())?;
        make_private(&self.path)
    }

    pub(super) fn release_reserve(&self) {
        fs::remove_file(self.path.join(RESERVE)).ok();
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // Unlock explicitly: a child process that is being spawned shares the descriptor, and would keep the lock.
        self.head.unlock().ok();
    }
}

impl Head {
    pub(super) fn unsealed(acknowledged: u64) -> Head {
        Head { format: FORMAT, acknowledged, seal: None }
    }

    fn encode(self) -> Vec<u8> {
        let seal = self.seal.map_or(u64::MAX, u64::from);
        let mut bytes =
            [MAGIC, &self.format.to_le_bytes(), &self.acknowledged.to_le_bytes(), &seal.to_le_bytes()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn decode(bytes: &[u8]) -> Result<Head, Fault> {
        let damaged = || Fault::Damaged(message!(store_head_unreadable));
        let (format, rest) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let format = u16::from_le_bytes(*format);
        if !(1..=FORMAT).contains(&format) {
            return Err(Fault::Format(format));
        }
        let (&[acknowledged, seal], _) = rest.as_chunks() else { return Err(damaged()) };
        let head = Head {
            format,
            acknowledged: u64::from_le_bytes(acknowledged),
            seal: u64::from_le_bytes(seal).try_into().ok(),
        };
        if head.encode() == bytes { Ok(head) } else { Err(damaged()) }
    }
}

/// Whether there is a store at `path`, be it whole or damaged.
pub(super) fn is_store(path: &Path) -> bool {
    path.join(HEAD).is_file() || path.join(SLED_LOG).is_file()
}

/// Whether the store at `path` may only be read. Its modes are respected even by a user who could override them.
pub(super) fn is_read_only(path: &Path) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let is_protected = |path: &Path| path.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
    let is_locked = |name| {
        let refusal = File::options().write(true).open(path.join(name)).err().map(|error| error.kind());
        is_protected(&path.join(name)) || matches!(refusal, Some(PermissionDenied | ReadOnlyFilesystem))
    };
    is_store(path) && (is_protected(path) || is_locked(HEAD) || is_locked(SLED_LOG))
}

/// Keeps writers out of the store while the file that it gives is open. Also gives the head, or what is wrong with it.
pub(super) fn lock_for_reading(path: &Path) -> Result<(Option<File>, Result<Head, Fault>), Fault> {
    if !is_store(path) {
        return Err(Fault::NotAStore);
    }
    if !path.join(HEAD).is_file() {
        return Ok((None, Err(without_head(path))));
    }
    let file = File::open(path.join(HEAD))?;
    wait_for(|| file.try_lock_shared())?;
    let head = read_head(&file).map_err(Fault::Io).and_then(|bytes| Head::decode(&bytes));
    Ok((Some(file), head))
}

/// The log that the next opening would put in place, if a crash has interrupted its replacement.
pub(super) fn log_in_force(path: &Path, head: Option<Head>) -> Result<PathBuf, Fault> {
    let upgraded = head.filter(|head| head.format == FORMAT).map(|_| path.join(SCRATCH).join(UPGRADED_LOG));
    let mut logs = upgraded.into_iter().chain([NEXT_LOG, SLED_LOG].map(|name| path.join(name)));
    logs.find(|log| log.is_file()).ok_or_else(|| Fault::Damaged(message!(store_log_missing)))
}

/// The checksum of sled's files.
pub(super) fn checksum(path: &Path) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for name in sled_files(path)? {
        hasher.update(name.as_bytes());
        let mut file = BufReader::with_capacity(1 << 16, File::open(path.join(name))?);
        while let block @ [_, ..] = file.fill_buf()? {
            hasher.update(block);
            let length = block.len();
            file.consume(length);
        }
    }
    Ok(hasher.finalize())
}

fn read_head(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(64).read_to_end(&mut bytes).map(|_| bytes)
}

fn without_head(path: &Path) -> Fault {
    let has_log = [SLED_LOG, "conf"].iter().all(|name| path.join(name).is_file());
    if has_log { Fault::Damaged(message!(store_head_missing)) } else { Fault::NotAStore }
}

pub(super) fn lock(file: &File) -> Result<(), Fault> {
    wait_for(|| file.try_lock())
}

/// Takes a lock. It waits briefly, in case the holder is a process that is exiting.
fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>) -> Result<(), Fault> {
    let start = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_PATIENCE => return Err(Fault::InUse),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Finishes a compaction, and deletes the partial files that a crash left. sled would report a half-written snapshot as
/// damage.
pub(super) fn tidy(path: &Path) -> io::Result<()> {
    let compacted = path.join(NEXT_LOG).exists();
    for name in names(path)? {
        if name.starts_with("snap.") && (compacted || name.ends_with(".generating")) {
            fs::remove_file(path.join(name))?;
        } else if name == SCRATCH {
            fs::remove_dir_all(path.join(name))?;
        }
    }
    if compacted {
        sync(path)?;
        fs::rename(path.join(NEXT_LOG), path.join(SLED_LOG))?;
    }
    Ok(())
}

#[cfg(unix)]
pub(super) fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let own = names(path)?.into_iter().filter(|name| is_sled_file(name) || [HEAD, RESERVE, "blobs"].contains(&&**name));
    for path in [path.to_owned()].into_iter().chain(own.map(|name| path.join(name))) {
        let mode = path.metadata()?.mode();
        if mode & 0o077 != 0 {
            // Ignore a failure: a mounted volume may belong to another user, or not support modes.
            fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700)).ok();
        }
    }
    Ok(())
}

/// Makes the names in a directory durable.
#[cfg(unix)]
pub(super) fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Does nothing outside Unix, where a directory inherits its permissions.
#[cfg(not(unix))]
pub(super) fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Does nothing outside Unix, where a directory cannot be opened as a file.
#[cfg(not(unix))]
pub(super) fn sync(_: &Path) -> io::Result<()> {
    Ok(())
}

fn sled_files(path: &Path) -> io::Result<Vec<String>> {
    let mut names = names(path)?;
    names.retain(|name| is_sled_file(name));
    Ok(names)
}

fn is_sled_file(name: &str) -> bool {
    [SLED_LOG, NEXT_LOG, "conf"].contains(&name) || name.starts_with("snap.")
}

/// The names of the directory's entries, sorted.
fn names(path: &Path) -> io::Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names = fs::read_dir(path)?.map(name).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

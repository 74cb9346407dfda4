//! The log of [`Commit`]s, kept in sled. It interprets changes only to upgrade them.
//!
//! `disk` opens, appends to and recovers a store. `formats` turns commits into bytes, `log` keeps those in sled, and
//! `directory` guards sled's files. `replay` decides when a checkpoint is due. `upgrade` replaces a store of format 1,
//! using `conversion` to put its changes into the present model. `image` reads a store that is read-only or damaged,
//! through `sled_file`.

mod conversion;
mod directory;
mod disk;
mod formats;
mod image;
mod log;
mod replay;
mod sled_file;
#[cfg(test)]
mod tests;
mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::model::{Change, Commit, Direction, Error, Field, Message, Result, Stamp, error, message};
pub use conversion::Format1Dump;
pub use directory::{PROMPT_HISTORY, TOKEN_FILES};
use disk::Disk;
pub use formats::TreeForm;
use image::ReadOnlyHistory;
pub use image::Salvage;

/// The format of the stores and dumps that are written. Those of format 1 are upgraded when they are read.
pub const FORMAT: u16 = 2;

/// The history of one knowledge base. The caller must let only one thread write at a time.
///
/// Dropping it closes the store cleanly, so that the next open can skip crash recovery.
pub struct Store {
    backend: Mutex<Backend>,
    /// The number of the last commit. It is outside the lock, so that reading it never waits for a commit.
    last: AtomicU64,
    /// Set if the commits in memory were read from a folder that cannot be written to.
    read_only: Option<ReadOnly>,
}

struct ReadOnly {
    path: PathBuf,
    last_upgraded: u64,
    is_intact: bool,
}

/// A commit without its changes: who, when and what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub number: u64,
    pub stamp: Stamp,
    pub summary: String,
    pub undoes: Option<u64>,
    /// How many facts, declarations and records it added.
    pub added: u64,
    pub removed: u64,
}

enum Backend {
    Memory(Vec<Arc<Commit>>),
    Disk(Disk),
}

impl Store {
    /// Opens or creates the store at `path`, and returns the changes that rebuild its present state, in order. A store
    /// of format 1 is upgraded. A store that is refused is left exactly as it was.
    pub fn open(path: &Path) -> Result<(Store, Vec<Change>)> {
        let refusal = |fault: Fault| fault.explain(message!(store_opening), path);
        if directory::is_read_only(path) {
            let ReadOnlyHistory { commits, last_upgraded, is_intact } = image::read_history(path).map_err(refusal)?;
            let changes = commits.iter().flat_map(|commit| commit.changes.clone()).collect();
            let (last, commits) = (commits.len() as u64, commits.into_iter().map(Arc::new).collect());
            let read_only = Some(ReadOnly { path: path.to_owned(), last_upgraded, is_intact });
            return Ok((Store { read_only, ..Store::of(Backend::Memory(commits), last) }, changes));
        }
        let (disk, changes) = Disk::open(path).map_err(refusal)?;
        let last = disk.last();
        Ok((Store::of(Backend::Disk(disk), last), changes))
    }

    pub fn in_memory() -> Store {
        Store::of(Backend::Memory(Vec::new()), 0)
    }

    /// Whether there is a store at `path`, be it whole or damaged.
    pub fn exists(path: &Path) -> bool {
        directory::is_store(path)
    }

    /// Makes a new store at `target` of every commit before the first damaged one. The damaged store is not changed.
    pub fn salvage(damaged: &Path, target: &Path) -> Result<Salvage> {
        if !Store::exists(damaged) {
            return Err(error!(store_missing, path = Field::text(damaged.display())));
        }
        Store::check_backup_path(target)?;
        let folder = std::path::absolute(target).ok().and_then(|path| path.parent()?.canonicalize().ok());
        if folder.zip(damaged.canonicalize().ok()).is_some_and(|(folder, damaged)| folder.starts_with(damaged)) {
            return Err(error!(path_inside_store, path = Field::text(target.display())));
        }
        image::salvage(damaged, target).map_err(|fault| fault.explain(message!(store_reading), damaged))
    }

    /// 0 if there is no commit yet.
    pub fn last_number(&self) -> u64 {
        self.last.load(Ordering::Acquire)
    }

    /// Whether the store was upgraded from format 1 when it was opened.
    pub fn was_upgraded(&self) -> bool {
        matches!(&*self.backend(), Backend::Disk(disk) if disk.was_upgraded())
    }

    /// The last commit that was made in format 1; 0 if there is none.
    pub fn last_upgraded_number(&self) -> Result<u64> {
        match &mut *self.backend() {
            Backend::Memory(_) => Ok(self.read_only.as_ref().map_or(0, |store| store.last_upgraded)),
            Backend::Disk(disk) => {
                disk.last_upgraded().map_err(|fault| fault.explain(message!(store_reading), disk.path()))
            }
        }
    }

    /// Appends the next commit. On success it is durable, and on an error none of it is kept.
    pub fn append(&self, commit: Commit) -> Result<()> {
        let (mut backend, number) = (self.backend_for(&commit)?, commit.number);
        match &mut *backend {
            Backend::Memory(commits) => commits.push(Arc::new(commit)),
            Backend::Disk(disk) => {
                disk.append(&commit).map_err(|fault| fault.explain(message!(store_writing), disk.path()))?
            }
        }
        self.last.store(number, Ordering::Release);
        Ok(())
    }

    /// Replaces the `rewritten` commits, which are in order, and appends `last`, all at once. `state` is what the new
    /// history leads to. Nothing of the old commits stays in the store's folder, and nor does the prompt's history.
    pub fn rewrite(&self, rewritten: Vec<Commit>, last: Commit, state: &[Change]) -> Result<()> {
        let (mut backend, number) = (self.backend_for(&last)?, last.number);
        match &mut *backend {
            Backend::Memory(commits) => {
                for commit in rewritten {
                    let position = commit.number as usize - 1;
                    commits[position] = Arc::new(commit);
                }
                commits.push(Arc::new(last));
            }
            Backend::Disk(disk) => {
                let written = disk.rewrite(&rewritten, &last, state);
                written.map_err(|fault| fault.explain(message!(store_writing), disk.path()))?
            }
        }
        self.last.store(number, Ordering::Release);
        Ok(())
    }

    /// Whether a [`checkpoint`](Store::checkpoint) would save enough at opening to be worth its cost.
    pub fn wants_checkpoint(&self) -> bool {
        matches!(&*self.backend(), Backend::Disk(disk) if disk.wants_checkpoint())
    }

    /// Saves `state`, the whole state as of the last commit, so that opening need not replay earlier commits. A failure
    /// loses nothing.
    pub fn checkpoint(&self, state: Vec<Change>) -> Result<()> {
        match &mut *self.backend() {
            Backend::Memory(_) => Ok(()),
            Backend::Disk(disk) => {
                disk.checkpoint(&state).map_err(|fault| fault.explain(message!(store_writing), disk.path()))
            }
        }
    }

    pub fn commit(&self, number: u64) -> Result<Arc<Commit>> {
        self.require(number)?;
        match &mut *self.backend() {
            Backend::Memory(commits) => Ok(commits[number as usize - 1].clone()),
            Backend::Disk(disk) => {
                disk.commit(number).map(Arc::new).map_err(|f| f.explain(message!(store_reading), disk.path()))
            }
        }
    }

    pub fn entry(&self, number: u64) -> Result<Entry> {
        self.require(number)?;
        match &mut *self.backend() {
            Backend::Memory(commits) => Ok(Entry::of(&commits[number as usize - 1])),
            Backend::Disk(disk) => {
                disk.entry(number).map_err(|fault| fault.explain(message!(store_reading), disk.path()))
            }
        }
    }

    /// The entries of all commits, newest first, read lazily.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry>> {
        (1..=self.last_number()).rev().map(|number| self.entry(number))
    }

    /// Reads and decodes the checkpoint and every commit.
    pub fn verify(&self) -> Result<()> {
        if let Some(ReadOnly { path, is_intact: false, .. }) = &self.read_only {
            return Err(Fault::Damaged(message!(store_files_changed)).explain(message!(store_reading), path));
        }
        match &mut *self.backend() {
            Backend::Memory(_) => Ok(()),
            Backend::Disk(disk) => disk.verify().map_err(|fault| fault.explain(message!(store_reading), disk.path())),
        }
    }

    /// Copies the store, with its history, to a new directory, which appears whole or not at all.
    pub fn backup(&self, path: &Path) -> Result<()> {
        Store::check_backup_path(path)?;
        let mut backend = self.backend();
        let copied = disk::create_whole(path, self.last_number(), |copy| match &mut *backend {
            Backend::Memory(commits) => commits.iter().try_for_each(|commit| disk::write_commit(copy, commit)),
            Backend::Disk(disk) => disk.copy_to(copy),
        });
        copied.map_err(|fault| match (&fault, &*backend) {
            (Fault::Damaged(_), Backend::Disk(disk)) => fault.explain(message!(store_reading), disk.path()),
            _ => fault.explain(message!(store_writing), path),
        })
    }

    /// Whether `path`, with its links resolved, lies in the store's directory.
    pub fn holds_file(&self, path: &Path) -> bool {
        self.folder().is_some_and(|folder| path.starts_with(folder))
    }

    /// Its canonical path; `None` if it is in memory.
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        if let Backend::Disk(disk) = &*self.backend() { Some(disk.folder().to_owned()) } else { None }
    }

    /// A folder in which to pack a backup. It is inside the store's own, if that can be written to, so that a kill
    /// leaves no copy elsewhere.
    pub fn packing_folder(&self) -> std::io::Result<tempfile::TempDir> {
        match &*self.backend() {
            Backend::Memory(_) => tempfile::tempdir(),
            Backend::Disk(disk) => tempfile::Builder::new().prefix(directory::PACKING).tempdir_in(disk.folder()),
        }
    }

    /// Refuses a path where a [`backup`](Store::backup) would replace something, or has no folder to go in.
    pub fn check_backup_path(path: &Path) -> Result<()> {
        if path.exists() && !path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(error!(backup_path_taken, path = Field::text(path.display())));
        }
        if path.parent().is_some_and(|parent| parent != "" && !parent.is_dir()) {
            return Err(error!(backup_folder_missing, path = Field::text(path.display())));
        }
        Ok(())
    }

    fn of(backend: Backend, last: u64) -> Store {
        Store { backend: Mutex::new(backend), last: last.into(), read_only: None }
    }

    /// The backend, if it can take `next` as its next commit.
    fn backend_for(&self, next: &Commit) -> Result<MutexGuard<'_, Backend>> {
        let (backend, number, last) = (self.backend(), next.number, self.last_number());
        if self.read_only.is_some() {
            return Err(error!(Forbidden: store_read_only));
        }
        if number == last + 1 { Ok(backend) } else { Err(error!(Storage: commit_out_of_sequence, number, last)) }
    }

    fn backend(&self) -> MutexGuard<'_, Backend> {
        self.backend.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn require(&self, number: u64) -> Result<()> {
        match self.last_number() {
            0 => Err(error!(history_empty, number)),
            last if (1..=last).contains(&number) => Ok(()),
            last => Err(error!(commit_not_in_history, number, last)),
        }
    }
}

impl Entry {
    fn of(commit: &Commit) -> Entry {
        let (mut added, mut removed) = (0, 0);
        for change in &commit.changes {
            let (direction, count) = match change {
                Change::Facts(direction, batch) => (direction, batch.len() as u64),
                Change::Declaration(direction, ..) | Change::Record(direction, _) => (direction, 1),
            };
            *(if *direction == Direction::Add { &mut added } else { &mut removed }) += count;
        }
        let Commit { number, stamp, summary, undoes, .. } = commit;
        Entry { number: *number, stamp: stamp.clone(), summary: summary.clone(), undoes: *undoes, added, removed }
    }
}

/// A failure inside the store. [`Fault::explain`] turns it into an error that names the store and the operation.
#[derive(Debug)]
enum Fault {
    Io(std::io::Error),
    Damaged(Message),
    Format(u16),
    InUse,
    NotAStore,
    TooLarge,
    WhileUpgrading(Box<Fault>),
    /// In another store than the one that is being read.
    WhileWriting(Box<Fault>, PathBuf),
}

impl Fault {
    fn explain(self, attempt: Message, path: &Path) -> Error {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let store = Field::text(path.display());
        match self {
            Fault::WhileUpgrading(fault) => fault.explain(message!(store_upgrading), path),
            Fault::WhileWriting(fault, other) => fault.explain(message!(store_writing), &other),
            Fault::Io(error) if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) => {
                error!(Storage: store_disk_full, attempt, store)
            }
            Fault::Io(error) => error!(Storage: store_unusable, attempt, store, cause = Field::text(error)),
            Fault::Damaged(damage) => error!(Storage: store_damaged, store, damage),
            Fault::Format(format) if format > FORMAT => error!(Storage: store_too_new, store, format, newest = FORMAT),
            Fault::Format(format) => error!(Storage: store_too_old, store, format, newest = FORMAT),
            Fault::InUse => error!(Storage: store_in_use, store),
            Fault::NotAStore => error!(Storage: not_a_store, store),
            Fault::TooLarge => error!(Limit: transaction_too_large, gibibytes = formats::codec::MAX_RECORD_BYTES >> 30),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Fault {
        Fault::Io(error)
    }
}

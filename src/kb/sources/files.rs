//! The files that statements may name.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use crate::model::{Error, Field, Result, error};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Makes a staged file appear. Dropping it instead leaves no trace.
pub type Publish = Box<dyn FnOnce() -> Result<()>>;

/// Where a session's `load`, `import` and `export` find their files.
pub trait Files: Send + Sync {
    /// The canonical name of the file, however `path` spells it. A relative path starts in the folder of the located
    /// file `beside`, or else in the working directory. The file need not exist.
    fn locate(&self, path: &str, beside: Option<&str>) -> Result<String>;

    /// The whole path as it is spelled, if it goes through a link, and so may lead to another file later. `beside` is
    /// that of the file with the statement, or else its located name.
    fn linked_path(&self, _path: &str, _beside: Option<&str>) -> Option<String> {
        None
    }

    /// Whether a located file is known to be no longer there.
    fn is_gone(&self, _located: &str) -> bool {
        false
    }

    /// All the bytes of a located file.
    fn read(&self, located: &str) -> Result<Vec<u8>>;

    /// A located file to be read a part at a time, and its size.
    fn open(&self, located: &str) -> Result<(Box<dyn Read>, u64)> {
        let bytes = self.read(located)?;
        let size = bytes.len() as u64;
        Ok((Box::new(io::Cursor::new(bytes)), size))
    }

    /// Does all of the writing that can fail, without touching a file that is already there.
    fn stage(&self, located: &str, bytes: &[u8]) -> Result<Publish>;

    /// Like [`Files::stage`], for what `write` writes a part at a time.
    fn stage_with(&self, located: &str, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<Publish> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        self.stage(located, &bytes)
    }

    /// The place on this machine for a backup's folder.
    fn folder(&self, located: &str) -> Result<PathBuf> {
        Err(error!(Forbidden: backup_not_allowed, path = located))
    }
}

/// This machine's files.
#[derive(Clone, Copy, Debug)]
pub struct LocalFiles;

impl Files for LocalFiles {
    fn locate(&self, path: &str, beside: Option<&str>) -> Result<String> {
        let folder = beside.and_then(|file| Path::new(file).parent()).unwrap_or(Path::new(""));
        let located = canonical(&joined(folder, path)).map_err(|error| io_error("find", path, &error))?;
        located.into_os_string().into_string().map_err(|_| error!(path_not_utf8, path))
    }

    fn linked_path(&self, path: &str, beside: Option<&str>) -> Option<String> {
        // What a linked file loads lies beside the link's target, so its path goes on through the link.
        let folder = beside.map(Path::new).and_then(|file| if file.is_symlink() { Some(file) } else { file.parent() });
        let spelled = std::path::absolute(joined(folder.unwrap_or(Path::new("")), path)).ok()?;
        spelled.ancestors().any(Path::is_symlink).then(|| spelled.to_str().map(str::to_owned))?
    }

    fn is_gone(&self, located: &str) -> bool {
        Path::new(located).is_absolute() && matches!(fs::exists(located), Ok(false))
    }

    fn read(&self, located: &str) -> Result<Vec<u8>> {
        let failed = |error| io_error("read", located, &error);
        let file = fs::File::open(located).map_err(failed)?;
        let stated_size = file.metadata().map_err(failed)?.len();
        let mut bytes = Vec::new();
        if stated_size <= MAX_FILE_BYTES {
            bytes.reserve_exact(stated_size as usize);
            // Limit the read itself too, as a pipe or a device reports no size.
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        }
        if stated_size.max(bytes.len() as u64) > MAX_FILE_BYTES {
            return Err(error!(Limit: file_too_large, path = located, megabytes = MAX_FILE_BYTES >> 20));
        }
        Ok(bytes)
    }

    fn folder(&self, located: &str) -> Result<PathBuf> {
        Ok(located.into())
    }

    fn open(&self, located: &str) -> Result<(Box<dyn Read>, u64)> {
        let failed = |error| io_error("read", located, &error);
        // Opening a pipe would wait for a writer.
        match fs::metadata(located).map_err(failed)? {
            metadata if metadata.is_file() => Ok((Box::new(fs::File::open(located).map_err(failed)?), metadata.len())),
            _ => Err(error!(file_not_ordinary, path = located)),
        }
    }

    fn stage(&self, located: &str, bytes: &[u8]) -> Result<Publish> {
        self.stage_with(located, &mut |out| out.write_all(bytes).map_err(|error| io_error("write", located, &error)))
    }

    fn stage_with(&self, located: &str, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<Publish> {
        let failed = |error| io_error("write", located, &error);
        let path = PathBuf::from(located);
        let existing = fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(error!(file_not_ordinary, path = located));
        }
        let staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).map_err(failed)?;
        if let Some(metadata) = existing {
            staged.as_file().set_permissions(metadata.permissions()).map_err(failed)?;
        }
        thread::scope(|threads| {
            let mut file = EagerFile { file: staged.as_file(), threads, unsynced: 0, syncing: None };
            write(&mut file)?;
            file.wait().map_err(failed)
        })?;
        staged.as_file().sync_all().map_err(failed)?;
        Ok(Box::new(move || {
            staged.persist(&path).map(drop).map_err(|error| io_error("write", &path.to_string_lossy(), &error.error))
        }))
    }
}

/// Sends a long file to the disk while the rest of it is still being made.
struct EagerFile<'scope, 'file> {
    file: &'file fs::File,
    threads: &'scope thread::Scope<'scope, 'file>,
    unsynced: usize,
    syncing: Option<thread::ScopedJoinHandle<'scope, io::Result<()>>>,
}

impl EagerFile<'_, '_> {
    /// The system reports a failed sync only once, so none may go unheard.
    fn wait(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |syncing| syncing.join().expect("syncing does not panic"))
    }
}

impl Write for EagerFile<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const SYNCED_AT_ONCE: usize = 8 << 20;
        if self.unsynced >= SYNCED_AT_ONCE && self.syncing.as_ref().is_none_or(|syncing| syncing.is_finished()) {
            self.wait()?;
            let file = self.file;
            (self.syncing, self.unsynced) = (Some(self.threads.spawn(move || file.sync_data())), 0);
        }
        self.file.write(bytes).inspect(|written| self.unsynced += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn joined(folder: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}

/// Resolves symbolic links in as much of the path as exists.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let existing =
        path.ancestors().find_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    Ok(existing.map_or_else(|| path.clone(), |(start, rest)| start.components().chain(rest.components()).collect()))
}

/// `action` is `find`, `read` or `write`.
pub fn io_error(action: &'static str, path: &str, error: &io::Error) -> Error {
    let action = Field::Keyword(action);
    match error.kind() {
        io::ErrorKind::NotFound => error!(file_not_found, action, path),
        _ => error!(file_unusable, action, path, cause = Field::text(error)),
    }
}

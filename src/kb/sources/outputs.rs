//! The files and backups that a transaction writes. All that can fail is done before it commits.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{Publish, io_error};
use crate::model::{Commit, Message, Result, message};
use crate::store::Store;

pub struct StagedOutput {
    path: PathBuf,
    /// `None` for a backup, which is made once the transaction's commit is known.
    staged: Option<Publish>,
}

impl StagedOutput {
    pub(super) fn file(path: PathBuf, staged: Publish) -> StagedOutput {
        StagedOutput { path, staged: Some(staged) }
    }

    pub(super) fn backup(folder: PathBuf) -> StagedOutput {
        StagedOutput { path: folder, staged: None }
    }

    /// Whether this is a backup, and `other` would be written into its folder.
    pub(super) fn encloses(&self, other: &StagedOutput) -> bool {
        self.staged.is_none() && other.path.starts_with(&self.path)
    }

    /// Finishes staging. A backup includes `commit`, which is about to be stored; the caller holds the writer's lock
    /// until then.
    pub fn stage(self, store: &Store, commit: Option<&Commit>) -> Result<Publish> {
        self.staged.map_or_else(|| stage_backup(self.path, store, commit), Ok)
    }
}

/// Makes the staged outputs appear. Once anything is permanent (`is_kept`), the transaction cannot fail any more, so a
/// later failure becomes a note.
pub fn publish_all(staged: Vec<Publish>, mut is_kept: bool) -> Result<Vec<Message>> {
    let mut notes = Vec::new();
    for publish in staged {
        match publish() {
            Ok(()) => is_kept = true,
            Err(error) if is_kept => notes.push(message!(file_not_written, error)),
            Err(error) => return Err(error),
        }
    }
    Ok(notes)
}

fn stage_backup(folder: PathBuf, store: &Store, commit: Option<&Commit>) -> Result<Publish> {
    let name = folder.display().to_string();
    let parent = folder.parent().unwrap_or(Path::new(".")).to_owned();
    let scratch = tempfile::Builder::new().prefix(".prentice-").tempdir_in(&parent);
    let scratch = scratch.map_err(|error| io_error("write", &name, &error))?;
    let copy = scratch.path().join("backup");
    let copied = store.backup(&copy).and_then(|()| match commit {
        Some(commit) => Store::open(&copy)?.0.append(commit.clone()),
        None => Ok(()),
    });
    copied.map_err(|error| error.about(message!(in_writing, path = &name)))?;
    Ok(Box::new(move || {
        fs::rename(&copy, &folder).map_err(|error| io_error("write", &name, &error))?;
        drop(scratch);
        // Not every system can sync a folder, and the backup is whole either way.
        fs::File::open(parent).and_then(|parent| parent.sync_all()).ok();
        Ok(())
    }))
}

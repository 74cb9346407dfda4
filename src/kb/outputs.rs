//! The files and backups that a transaction writes. All that can fail is done before it commits.

use std::fs;
use std::path::{Path, PathBuf};

use super::Publish;
use super::files::failure;
use super::transaction::Transaction;
use crate::model::{Commit, Error, Result, Source};
use crate::store::Store;

pub(crate) struct Output {
    path: PathBuf,
    /// `None` for a backup, which is made once the transaction's commit is known.
    staged: Option<Publish>,
}

impl Transaction {
    /// Writes a file, which appears only if the transaction commits.
    pub fn write_later(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let located = self.locate(path)?.path().unwrap_or_default();
        if self.base.store().holds_file(located.as_ref()) {
            return Err(Error::new(format!("{path} is inside the store; choose another path")).blaming(path));
        }
        let source = Source::file(located);
        let is_read =
            self.ontology().stated_by(source).next().is_some() || self.knowledge().database.has_source(source);
        // A worksheet's answers outlast its rows, so the next round may take its place.
        if is_read && !self.is_worksheet(source) {
            let message =
                format!("{path} is a file that this base has read; choose another path, or `forget` it first");
            return Err(Error::new(message).blaming(path));
        }
        let staged = Some(self.files.stage(located, bytes)?);
        self.add_output(Output { path: located.into(), staged }).map_err(|error| error.blaming(path))
    }

    /// Copies the store, as it will be once the transaction has committed.
    pub(super) fn back_up_later(&mut self, path: &str) -> Result<()> {
        let folder = self.files.folder(self.locate(path)?.path().unwrap_or_default())?;
        Store::check_backup_path(&folder)
            .and_then(|()| self.add_output(Output { path: folder, staged: None }))
            .map_err(|error| error.blaming(path))
    }

    pub(super) fn add_output(&mut self, new: Output) -> Result<()> {
        let takes = |backup: &Output, other: &Output| backup.staged.is_none() && other.path.starts_with(&backup.path);
        if self.outputs.iter().any(|old| takes(old, &new) || takes(&new, old)) {
            return Err(Error::new(
                "a backup needs a folder of its own, but this transaction writes there twice; choose another path",
            ));
        }
        self.outputs.push(new);
        Ok(())
    }
}

impl Output {
    /// `commit` is about to be added to the store, and the caller holds the other writers off until then.
    pub fn stage(self, store: &Store, commit: Option<&Commit>) -> Result<Publish> {
        self.staged.map_or_else(|| stage_backup(self.path, store, commit), Ok)
    }
}

/// Makes the staged outputs appear. Once anything is kept, a failure no longer fails the transaction, and is a note.
pub(crate) fn publish_all(staged: Vec<Publish>, mut is_kept: bool) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for publish in staged {
        match publish() {
            Ok(()) => is_kept = true,
            Err(error) if is_kept => notes.push(format!("All was done, except that Prentice {error}.")),
            Err(error) => return Err(error),
        }
    }
    Ok(notes)
}

fn stage_backup(folder: PathBuf, store: &Store, commit: Option<&Commit>) -> Result<Publish> {
    let name = folder.display().to_string();
    let parent = folder.parent().unwrap_or(Path::new(".")).to_owned();
    let scratch = tempfile::Builder::new().prefix(".prentice-").tempdir_in(&parent);
    let scratch = scratch.map_err(|error| failure("write", &name, &error))?;
    let copy = scratch.path().join("backup");
    let copied = store.backup(&copy).and_then(|()| match commit {
        Some(commit) => Store::open(&copy)?.0.append(commit.clone()),
        None => Ok(()),
    });
    copied.map_err(|error| error.about(format!("cannot write {name}")))?;
    Ok(Box::new(move || {
        fs::rename(&copy, &folder).map_err(|error| failure("write", &name, &error))?;
        drop(scratch);
        // Not every system can sync a folder, and the backup is whole either way.
        fs::File::open(parent).and_then(|parent| parent.sync_all()).ok();
        Ok(())
    }))
}

//! The files that a transaction is reading, and those that it will write.

use std::io::Read;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::files::{Files, Publish};
use super::lessons::Lessons;
use super::outputs::StagedOutput;
use crate::kb::names::Renamer;
use crate::model::{Origin, Result, Rule, Source, error};
use crate::store::Store;

pub struct Loader {
    files: Arc<dyn Files>,
    /// The files being loaded, the innermost last.
    open: Vec<OpenFile>,
    /// The files to write once the transaction has committed.
    outputs: Vec<StagedOutput>,
}

/// A file that is being loaded.
#[derive(Clone)]
pub struct OpenFile {
    pub source: Source,
    /// See [`Files::linked_path`].
    pub linked_path: Option<String>,
    pub file_rank: u32,
    /// The line of the running statement.
    pub line: u32,
    pub exact_names: bool,
    pub renamer: Renamer,
    /// The written rules that it had when it was last read.
    pub former_rules: Vec<Arc<Rule>>,
    /// Whether anyone will see the responses to its statements.
    pub is_shown: bool,
    /// Used only in the outermost file: the files loaded from within it so far, which need not be read again.
    pub loaded: FxHashSet<Source>,
    pub lessons: Lessons,
}

impl Loader {
    pub fn new(files: Arc<dyn Files>) -> Loader {
        Loader { files, open: Vec::new(), outputs: Vec::new() }
    }

    /// A loader at the same place in the same files, with nothing to write.
    pub fn fork(&self) -> Loader {
        Loader { open: self.open.clone(), ..Loader::new(self.files.clone()) }
    }

    pub fn open_files(&self) -> &[OpenFile] {
        &self.open
    }

    /// The file that the running statement is in.
    pub fn current(&self) -> Option<&OpenFile> {
        self.open.last()
    }

    pub fn current_mut(&mut self) -> Option<&mut OpenFile> {
        self.open.last_mut()
    }

    pub fn push(&mut self, file: OpenFile) {
        self.open.push(file);
    }

    pub fn pop(&mut self) -> Option<OpenFile> {
        let file = self.open.pop()?;
        self.open.first_mut().into_iter().for_each(|outermost| outermost.loaded.extend([file.source]));
        Some(file)
    }

    pub fn has_loaded(&self, source: Source) -> bool {
        self.open.first().is_some_and(|outermost| outermost.loaded.contains(&source))
    }

    /// Who owns what the running statement states.
    pub fn origin(&self) -> Origin {
        self.current()
            .map_or(Origin::TYPED, |file| Origin { file_rank: file.file_rank, ..Origin::at(file.source, file.line) })
    }

    /// The file that `path` names. A relative path starts beside the current file.
    pub fn locate(&self, path: &str) -> Result<Source> {
        let beside = self.current().and_then(|file| file.source.path());
        Ok(Source::file(&self.files.locate(path, beside).map_err(|error| error.blaming(path))?))
    }

    pub fn linked_path(&self, path: &str) -> Option<String> {
        self.files.linked_path(path, self.current().and_then(|file| file.linked_path.as_deref().or(file.source.path())))
    }

    pub fn is_gone(&self, source: Source) -> bool {
        source.path().is_some_and(|path| self.files.is_gone(path))
    }

    pub fn read(&self, source: Source) -> Result<Vec<u8>> {
        self.files.read(source.path().unwrap_or_default())
    }

    /// See [`Files::open`].
    pub fn open(&self, source: Source) -> Result<(Box<dyn Read>, u64)> {
        self.files.open(source.path().unwrap_or_default())
    }

    /// `path` is how the statement spelled the `located` file.
    pub fn stage_file(
        &mut self,
        located: &str,
        path: &str,
        stage: impl FnOnce(&dyn Files) -> Result<Publish>,
    ) -> Result<()> {
        let staged = stage(&*self.files)?;
        self.add_output(StagedOutput::file(located.into(), staged)).map_err(|error| error.blaming(path))
    }

    /// Copies the store, as it will be once the transaction has committed.
    pub fn stage_backup(&mut self, path: &str) -> Result<()> {
        let folder = self.files.folder(self.locate(path)?.path().unwrap_or_default())?;
        Store::check_backup_path(&folder)
            .and_then(|()| self.add_output(StagedOutput::backup(folder)))
            .map_err(|error| error.blaming(path))
    }

    pub fn add_output(&mut self, new: StagedOutput) -> Result<()> {
        if self.outputs.iter().any(|old| old.encloses(&new) || new.encloses(old)) {
            return Err(error!(backup_folder_shared));
        }
        self.outputs.push(new);
        Ok(())
    }

    pub fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    pub fn take_outputs(&mut self) -> Vec<StagedOutput> {
        std::mem::take(&mut self.outputs)
    }
}

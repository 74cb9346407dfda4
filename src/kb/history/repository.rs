//! The log of commits and the state that they lead to, which all sessions share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use super::state::State;
use crate::model::{Commit, Result, Scope};
use crate::store::{Entry, Store};

pub struct Repository {
    store: Store,
    /// Locked only to copy or replace it, so a reader never waits for a statement.
    present: RwLock<Arc<State>>,
    writer: Mutex<()>,
}

/// What a command sees of the repository. It cannot commit.
#[derive(Clone)]
pub struct History(Arc<Repository>);

impl Repository {
    pub fn new(store: Store, state: State) -> Repository {
        Repository { store, present: RwLock::new(Arc::new(state)), writer: Mutex::new(()) }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn history(self: &Arc<Self>) -> History {
        History(self.clone())
    }

    pub fn present(&self) -> Arc<State> {
        self.present.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn lock_for_writing(&self) -> MutexGuard<'_, ()> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Appends `commit` and makes `state`, its result, the present one. The caller must hold the writer's lock.
    pub fn commit(&self, commit: Commit, mut state: State) -> Result<()> {
        state.number = commit.number;
        Scope::keep_all();
        self.store.append(commit)?;
        let state = Arc::new(state);
        let old = std::mem::replace(&mut *self.present.write().unwrap_or_else(PoisonError::into_inner), state.clone());
        drop(old);
        if self.store.wants_checkpoint() {
            // A failed checkpoint loses nothing: the commit is durable, and the next commit tries again.
            self.store.checkpoint(state.knowledge.as_changes()).ok();
        }
        Ok(())
    }
}

impl History {
    pub fn present(&self) -> Arc<State> {
        self.0.present()
    }

    pub fn entry(&self, number: u64) -> Result<Entry> {
        self.0.store.entry(number)
    }

    pub fn commit(&self, number: u64) -> Result<Arc<Commit>> {
        self.0.store.commit(number)
    }

    pub fn last_number(&self) -> u64 {
        self.0.store.last_number()
    }

    pub fn last_upgraded_number(&self) -> Result<u64> {
        self.0.store.last_upgraded_number()
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.0.store.folder()
    }

    pub fn holds_file(&self, path: &Path) -> bool {
        self.0.store.holds_file(path)
    }
}

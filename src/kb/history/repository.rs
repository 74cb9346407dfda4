//! The log of commits and the state that they lead to, which all sessions share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use super::published::{state_under, with_present_facts};
use super::state::State;
use crate::model::{Change, Commit, PublishedVersion, Result, Scope, Value};
use crate::store::{Entry, Store};

/// How many states of published versions are kept. Each has its own cache of derived tables.
const MOST_PUBLISHED_STATES: usize = 8;
const FEW_FACTS: usize = 1000;

pub struct Repository {
    store: Store,
    /// Locked only to copy or replace it, so a reader never waits for a statement.
    present: RwLock<Arc<State>>,
    writer: Mutex<()>,
    /// The states under the versions that were last asked for, by outcome and number. A commit of more
    /// than a few facts clears them.
    published: Mutex<Vec<PublishedState>>,
}

type PublishedState = ((Value, u32), Arc<State>);

/// What a command sees of the repository. It cannot commit.
#[derive(Clone)]
pub struct History(Arc<Repository>);

impl Repository {
    pub fn new(store: Store, state: State) -> Repository {
        Repository { store, present: RwLock::new(Arc::new(state)), writer: Mutex::new(()), published: Mutex::default() }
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
    /// An erasure also puts the `rewritten` commits in place of their old forms.
    pub fn commit(&self, commit: Commit, rewritten: Option<Vec<Commit>>, mut state: State) -> Result<()> {
        state.number = commit.number;
        let facts = commit
            .changes
            .iter()
            .map(|change| if let Change::Facts(_, batch) = change { Some(batch.len()) } else { None });
        let facts = facts.sum::<Option<usize>>().filter(|_| rewritten.is_none());
        state.taught_at = if facts.is_some() { self.present().taught_at } else { commit.number };
        Scope::keep_all();
        match rewritten {
            Some(rewritten) => self.store.rewrite(rewritten, commit, &state.knowledge.as_changes())?,
            None => self.store.append(commit)?,
        }
        let state = Arc::new(state);
        let old = std::mem::replace(&mut *self.present.write().unwrap_or_else(PoisonError::into_inner), state.clone());
        drop(old);
        // They hold on to the facts that the commit has replaced.
        if facts.is_none_or(|count| count > FEW_FACTS) {
            self.published().clear();
        }
        if self.store.wants_checkpoint() {
            // A failed checkpoint loses nothing: the commit is durable, and the next commit tries again.
            self.store.checkpoint(state.knowledge.as_changes()).ok();
        }
        Ok(())
    }

    fn published(&self) -> MutexGuard<'_, Vec<PublishedState>> {
        self.published.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl History {
    /// The state in which `version` decides, over the facts of `committed`.
    pub fn state_under(&self, committed: &State, version: &PublishedVersion) -> Arc<State> {
        let key = (version.outcome, version.number);
        let is_it = |(other, state): &&PublishedState| *other == key && state.taught_at == committed.taught_at;
        let known = self.0.published().iter().find(is_it).map(|(_, state)| state.clone());
        let state = Arc::new(match known {
            Some(state) if state.number == committed.number => return state,
            Some(earlier) => with_present_facts(&earlier, committed, version),
            None => Scope::outside(|| state_under(committed, version)),
        });
        let mut kept = self.0.published();
        kept.retain(|(other, _)| *other != key);
        kept.insert(0, (key, state.clone()));
        kept.truncate(MOST_PUBLISHED_STATES);
        state
    }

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

//! Opening a knowledge base.

use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::kb::history::{Repository, State};
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::sources::LocalFiles;
use crate::model::{Limits, Result};
use crate::store::{FORMAT, Store};

/// A knowledge base. Copies share it, also across threads.
#[derive(Clone)]
pub struct KnowledgeBase(Arc<Repository>);

impl KnowledgeBase {
    /// Opens the store in the folder `path`, making it if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<KnowledgeBase> {
        let (store, changes) = Store::open(path.as_ref())?;
        let mut state = State { number: store.last_number(), ..State::default() };
        changes.into_iter().for_each(|change| state.apply(&change));
        if store.was_upgraded() && store.wants_checkpoint() {
            // An upgrade keeps no checkpoint. Without one, opening is only slower.
            store.checkpoint(state.knowledge.as_changes()).ok();
        }
        Ok(KnowledgeBase::new(store, state))
    }

    /// What to tell the user, if opening the store upgraded it.
    pub fn upgrade_note(&self) -> Option<String> {
        let has_learned = self.0.present().knowledge.teachings.outcomes().next().is_some();
        let learned = " Learned outcomes are now decided by the rules that `rules` shows, and no longer by a vote. \
                       Their decisions are `plausible` until you `learn` them again.";
        self.0.store().was_upgraded().then(|| {
            let learned = if has_learned { learned } else { "" };
            format!("Upgraded the store to format {FORMAT}, which earlier versions cannot open.{learned}")
        })
    }

    /// A knowledge base that keeps nothing.
    pub fn in_memory() -> KnowledgeBase {
        KnowledgeBase::new(Store::in_memory(), State::default())
    }

    /// A session whose changes are recorded under the name `author`.
    pub fn session(&self, author: &str) -> Session {
        Session {
            repository: self.0.clone(),
            author: author.to_owned(),
            permissions: Permissions::default(),
            state: SessionState::default(),
            files: Arc::new(LocalFiles),
            supervisor: None,
            commit: 0,
            has_committed: false,
            limits: Limits::default(),
            cancelled: Arc::default(),
            progress: Arc::default(),
        }
    }

    pub fn last_commit(&self) -> u64 {
        self.0.present().number
    }

    /// Copies the store, with its history, to a new folder.
    pub fn back_up(&self, folder: &Path) -> Result<()> {
        self.0.store().backup(folder)
    }

    fn new(store: Store, state: State) -> KnowledgeBase {
        KnowledgeBase(Arc::new(Repository::new(store, state)))
    }
}

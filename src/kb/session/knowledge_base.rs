//! Opening a knowledge base.

use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::kb::history::{Repository, State};
use crate::kb::results::Renderer;
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::sources::LocalFiles;
use crate::model::{Limits, Message, Result, message};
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
    pub(crate) fn upgrade_note(&self) -> Option<Message> {
        let has_learned = self.0.present().knowledge.teachings.outcomes().next().is_some();
        self.0.store().was_upgraded().then(|| message!(store_upgraded, format = FORMAT, has_learned))
    }

    /// A knowledge base that keeps nothing.
    pub fn in_memory() -> KnowledgeBase {
        KnowledgeBase::new(Store::in_memory(), State::default())
    }

    /// [`KnowledgeBase::session`] is in `render`, which has the `renderer` to give.
    pub(crate) fn session_with(&self, author: &str, renderer: Renderer) -> Session {
        Session {
            renderer,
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

    /// The number of the latest commit; 0 if there is none.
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

//! Opening a knowledge base.

use std::path::Path;
use std::sync::Arc;

use super::Session;
use super::preparations::Preparations;
use crate::kb::history::{Repository, State};
use crate::kb::results::{LostCommitRow, Output, Renderer, Response};
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::sources::LocalFiles;
use crate::model::{Field, Limits, Message, Result, message};
use crate::store::{Entry, FORMAT, Salvage, Store};

/// A knowledge base. Copies share it, also across threads.
#[derive(Clone)]
pub struct KnowledgeBase(Arc<Repository>, Arc<Preparations>);

impl KnowledgeBase {
    /// Opens the store in the folder `path`, making it if there is none. A store that is read-only answers questions,
    /// and refuses changes.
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

    pub(crate) fn exists(path: &Path) -> bool {
        Store::exists(path)
    }

    /// Copies every commit before the damage to a new store. The result has a row for each commit that is lost.
    pub(crate) fn salvage(damaged: &Path, target: &Path) -> Result<Response> {
        let Salvage { rescued, lost, is_count_known } = Store::salvage(damaged, target)?;
        let loss = match lost.len() {
            0 if is_count_known => message!(nothing_lost),
            0 => message!(no_loss_seen),
            count => message!(commits_lost, first = rescued + 1, later = count - 1),
        };
        let summary = vec![("rescued", rescued.into()), ("lost", lost.len().into())];
        let row = |(commit, entry): (u64, Option<Entry>)| LostCommitRow {
            commit,
            when: entry.as_ref().map(|entry| &entry.stamp).into(),
            who: entry.as_ref().map(|entry| entry.stamp.author.clone()),
            what: entry.map(|entry| entry.summary),
        };
        let response = Response { summary, ..Response::of(Output::Salvaged(lost.into_iter().map(row).collect())) };
        Ok(response.noting(message!(store_salvaged, rescued, path = Field::text(target.display()))).noting(loss))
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
            preparations: self.1.clone(),
            author: author.to_owned(),
            permissions: Permissions::default(),
            state: SessionState::default(),
            files: Arc::new(LocalFiles),
            supervisor: None,
            commit: 0,
            has_committed: false,
            based_on: None,
            version: Default::default(),
            limits: Limits::default(),
            cancelled: Arc::default(),
            progress: Arc::default(),
            share_done: Arc::default(),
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

    pub(crate) fn packing_folder(&self) -> std::io::Result<tempfile::TempDir> {
        self.0.store().packing_folder()
    }

    fn new(store: Store, state: State) -> KnowledgeBase {
        KnowledgeBase(Arc::new(Repository::new(store, state)), Arc::default())
    }
}

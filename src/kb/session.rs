//! A knowledge base, and one client's conversation with it.
#![allow(unused)]

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::{Files, Reply};
use crate::model::{Error, Limits, Result};

/// A knowledge base. Copies share it, also across threads.
#[derive(Clone)]
pub struct KnowledgeBase;

impl KnowledgeBase {
    /// Opens the store in the folder `path`, making it if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<KnowledgeBase> {
        Ok(KnowledgeBase)
    }

    /// A knowledge base that keeps nothing.
    pub fn in_memory() -> KnowledgeBase {
        KnowledgeBase
    }

    /// A session whose changes are recorded under the name `author`.
    pub fn session(&self, author: &str) -> Session {
        Session
    }
}

/// One client's conversation: its scenario, and the numbering of its last `solve` and `discover`.
pub struct Session;

impl Session {
    /// Runs the statements as one transaction, and gives one reply for each.
    pub fn run(&mut self, text: &str) -> Result<Vec<Reply>> {
        Err(Error::new("not built yet"))
    }

    /// Loads a file as one transaction, and gives the replies that are not silent.
    pub fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        Err(Error::new("not built yet"))
    }

    /// Up to `most` names in the base that begin with `prefix`, as they would be typed.
    pub fn complete(&self, prefix: &str, most: usize) -> Vec<String> {
        Vec::new()
    }

    /// The scenario that the session is in; `None` for the shared facts.
    pub fn scenario(&self) -> Option<String> {
        None
    }

    pub fn set_limits(&mut self, limits: Limits) {}

    pub fn set_files(&mut self, files: Arc<dyn Files>) {}

    /// Setting this flag, from any thread, cancels the running transaction. It stays set, and
    /// cancels later ones too, until the caller clears it.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::default()
    }

    /// How many rows the running transaction has read or derived.
    pub fn progress(&self) -> Arc<AtomicU64> {
        Arc::default()
    }
}

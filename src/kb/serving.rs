//! What a server needs of a session, which there lasts for one request.

use std::path::Path;
use std::sync::Arc;

use super::session::Client;
use super::{Access, KnowledgeBase, Reply, Session};
use crate::model::{Result, Supervisor};
use crate::syntax::Parameters;

/// A session's scenario and the numbering of its last `solve` and `discover`, kept for a later one.
#[derive(Clone)]
pub struct Recollection(Client);

/// Which of an author's sessions made a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    This,
    /// One whose client is still there, and so perhaps another person with the same token.
    Another,
    Unknown,
}

/// Tells an author's sessions apart.
pub trait Makers: Send + Sync {
    fn of(&self, commit: u64) -> Maker;
    /// The earliest commit that this session knows for its own.
    fn first_own(&self) -> Option<u64>;
}

impl Recollection {
    /// Takes over what differs between `before` and `after`, and so keeps what a request that ran
    /// at the same time has changed.
    pub fn update(&mut self, Recollection(before): &Recollection, Recollection(mut after): Recollection) {
        if before.scenario == after.scenario {
            after.scenario = self.0.scenario;
        }
        if Arc::ptr_eq(&before.solved, &after.solved) {
            after.solved = self.0.solved.clone();
        }
        if Arc::ptr_eq(&before.discovered, &after.discovered) {
            after.discovered = self.0.discovered.clone();
        }
        self.0 = after;
    }

    /// How many steps and candidates it holds.
    pub fn size(&self) -> usize {
        self.0.solved.len() + self.0.discovered.len()
    }
}

impl KnowledgeBase {
    pub fn last_commit(&self) -> u64 {
        self.snapshot().number
    }

    /// Copies the store, with its history, to a new folder.
    pub fn back_up(&self, folder: &Path) -> Result<()> {
        self.store().backup(folder)
    }
}

impl Session {
    /// As [`Session::run`], with values for the `$name` placeholders.
    pub fn run_with(&mut self, text: &str, parameters: &Parameters) -> Result<Vec<Reply>> {
        const DESCRIBED_BYTES: usize = 2000;
        self.transact(&parameters.describe(text, DESCRIBED_BYTES), |transaction| transaction.run_text(text, parameters))
    }

    /// The commit that the last transaction made; or, if it changed nothing, the one that it read.
    pub fn commit(&self) -> u64 {
        self.commit
    }

    /// Makes this the session of a client, rather than of the operator.
    pub fn set_access(&mut self, access: Access) {
        self.client.access = Some(access);
    }

    /// Keeps `undo` away from the commits of the author's other sessions.
    pub fn set_makers(&mut self, makers: impl Makers + 'static) {
        self.client.makers = Some(Arc::new(makers));
    }

    /// Whether the last transaction changed something.
    pub fn has_committed(&self) -> bool {
        self.has_committed
    }

    pub fn set_supervisor(&mut self, supervisor: Arc<dyn Supervisor>) {
        self.supervisor = Some(supervisor);
    }

    pub fn recollection(&self) -> Recollection {
        Recollection(Client { makers: None, ..self.client.clone() })
    }

    pub fn recall(&mut self, recollection: &Recollection) {
        self.client =
            Client { access: self.client.access, makers: self.client.makers.take(), ..recollection.0.clone() };
    }
}

//! Who runs a transaction, and what their session remembers.

use std::sync::Arc;

use super::access::Access;
use crate::learn::Candidate;
use crate::model::{Lease, Scenario, Scope, Step};

/// A session's scenario, and the numbering of its last `solve` and `discover`. A failed transaction leaves it as it was.
#[derive(Clone)]
pub struct SessionState {
    pub(in crate::kb) scenario: Scenario,
    pub(in crate::kb) solved: Arc<Vec<(Scenario, Step)>>,
    pub(in crate::kb) discovered: Arc<Vec<Candidate>>,
}

#[derive(Clone, Default)]
pub struct Permissions {
    /// `None` for the operator, who opened the store directly and may do everything.
    pub access: Option<Access>,
    /// Set where several sessions share an author.
    pub ownership: Option<Arc<dyn CommitOwnership>>,
}

/// Which of an author's sessions made a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitOwner {
    This,
    /// Another session that is still connected, and so perhaps another person with the same token.
    Another,
    Unknown,
}

/// Tells an author's sessions apart.
pub trait CommitOwnership: Send + Sync {
    fn of(&self, commit: u64) -> CommitOwner;

    /// The earliest commit that this session is known to have made.
    fn first_own(&self) -> Option<u64>;
}

impl Default for SessionState {
    fn default() -> SessionState {
        SessionState { scenario: Scenario::SHARED, solved: Arc::default(), discovered: Arc::default() }
    }
}

impl SessionState {
    /// Copies only the fields that differ between `before` and `after`, so as to keep a concurrent request's changes.
    pub fn update(&mut self, before: &SessionState, after: SessionState) {
        if before.scenario != after.scenario {
            self.scenario = after.scenario;
        }
        if !Arc::ptr_eq(&before.solved, &after.solved) {
            self.solved = after.solved;
        }
        if !Arc::ptr_eq(&before.discovered, &after.discovered) {
            // Candidates are made of stored values and a few variables, so keeping those costs little.
            Scope::keep_all();
            self.discovered = after.discovered;
        }
    }

    /// Keeps its values alive between requests.
    pub fn lease(&self) -> Lease {
        let facts = self.solved.iter().flat_map(|(_, step)| step.parts());
        let values = facts.flat_map(|fact| fact.values.iter().copied().chain([fact.name]));
        Lease::on(values.chain(self.solved.iter().map(|(scenario, _)| scenario.0)).chain([self.scenario.0]))
    }

    pub fn is_same(&self, other: &SessionState) -> bool {
        self.scenario == other.scenario
            && Arc::ptr_eq(&self.solved, &other.solved)
            && Arc::ptr_eq(&self.discovered, &other.discovered)
    }

    /// How many steps and candidates it holds.
    pub fn size(&self) -> usize {
        self.solved.len() + self.discovered.len()
    }

    pub(in crate::kb) fn forget_numbers(&mut self) {
        (self.solved, self.discovered) = Default::default();
    }
}

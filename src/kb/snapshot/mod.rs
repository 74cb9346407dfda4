//! Read-only access to a transaction: a [`Snapshot`], and the lookups that many commands share.
//!
//! `lookup` finds rules, tasks and steps, and `usage` checks that a name is used as what it is. `scenarios` and
//! `origins` answer questions about scenarios and files. `access` and `session_state` say who is running the
//! transaction.

pub mod access;
pub mod lookup;
pub mod origins;
pub mod scenarios;
pub mod session_state;
pub mod usage;

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::kb::history::{History, State, abbreviations_between};
use crate::kb::names::{NameIndex, NameResolver};
use crate::kb::results::Renderer;
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::sources::Loader;
use crate::learn::Draft;
use crate::model::{Abbreviations, Budget, Commit, Ontology, Result, Scenario, Source, Stamp, Value};
use crate::reduce::{Knowledge, Reasoner};

/// A [`TransactionView`] whose indexes, bounds and names are all up to date. It is all that a reading command gets.
///
/// It borrows from its transaction, so nothing can change while it is in use.
pub struct Snapshot(pub TransactionView);

/// A transaction as it stands, for the checks that a writing command makes between its changes.
///
/// The bounds of rules may lag behind their cases here. Code that shows or applies a rule takes a [`Snapshot`].
pub struct TransactionView {
    pub history: History,
    /// The state that the transaction began with.
    pub before: Arc<State>,
    pub draft: Draft,
    pub name_index: NameIndex,
    /// The plain names that the transaction has joined with IRIs.
    pub joined: FxHashSet<Value>,
    pub loader: Loader,
    pub renderer: Renderer,
    pub permissions: Permissions,
    pub session: SessionState,
    pub stamp: Stamp,
    /// The commit that the transaction takes back.
    pub undoes: Option<u64>,
    /// Set by `erase`: the earlier commits that change. The transaction's own changes are the effect of that.
    pub rewritten: Option<Vec<Commit>>,
}

impl Deref for Snapshot {
    type Target = TransactionView;

    fn deref(&self) -> &TransactionView {
        &self.0
    }
}

impl Snapshot {
    pub fn state(&self) -> State {
        self.unsettled_state()
    }
}

impl TransactionView {
    pub fn knowledge(&self) -> &Knowledge {
        self.draft.knowledge()
    }

    pub fn ontology(&self) -> &Ontology {
        self.draft.ontology()
    }

    pub fn reasoner(&self) -> &Reasoner {
        self.draft.reasoner()
    }

    pub fn budget(&self) -> &Budget {
        &self.reasoner().budget
    }

    pub fn scenario(&self) -> Scenario {
        self.session.scenario
    }

    pub fn is_in_file(&self) -> bool {
        self.loader.current().is_some()
    }

    pub fn locate(&self, path: &str) -> Result<Source> {
        self.loader.locate(path)
    }

    pub fn names(&self) -> NameResolver<'_> {
        let file = self.loader.current();
        NameResolver {
            name_index: &self.name_index,
            ontology: self.ontology(),
            before: (&self.before.name_index, self.before.knowledge.ontology()),
            joined: Some(&self.joined),
            exact: file.is_some_and(|file| file.exact_names),
            renamer: file.map(|file| &file.renamer),
        }
    }

    /// How the IRIs in its results and errors are written.
    pub fn abbreviations(&self) -> Abbreviations {
        let now = if self.draft.changes().is_empty() { self.before.clone() } else { Arc::new(self.unsettled_state()) };
        abbreviations_between(self.before.clone(), now)
    }

    fn unsettled_state(&self) -> State {
        State { knowledge: self.knowledge().clone(), name_index: self.name_index.clone(), ..*self.before }
    }
}

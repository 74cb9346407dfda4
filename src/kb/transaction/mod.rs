//! Statements change a private copy of the state, which is committed whole or not at all.
//!
//! Three kinds of work are put off, so that long files load fast: indexing facts (`flush`), deriving bounds from cases
//! (`settle`), and checking the changes (`verify`). They are private to this file, and each does those before it.

pub mod assumptions;
pub mod outputs;

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::checks::integrity::check_integrity;
use crate::kb::checks::keys::check_keys;
use crate::kb::checks::kinds::check_declared_kinds;
use crate::kb::checks::opinions::check_new_opinions;
use crate::kb::checks::parameters::check_parameters;
use crate::kb::checks::spellings::report_spellings;
use crate::kb::checks::stale_cases::{report_contradicted_verdicts, report_stale_cases};
use crate::kb::history::{History, State, net};
use crate::kb::results::{Renderer, Response};
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::snapshot::usage::{check_arity, check_step_form};
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::sources::{Lessons, Loader, OpenFile, StagedOutput};
use crate::learn::{Draft, add_earlier_rejections};
use crate::model::{
    Budget, Change, Commit, Datum, Declaration, Direction, Fact, FactBatch, Message, Origin, Predicate, Result,
    Scenario, Source, Stamp, Value,
};
use crate::syntax::Statement;

/// Runs one statement. `load`, `try` and the like are given this, so that they need not import the dispatcher.
pub type Runner = fn(&mut Transaction, &Statement) -> Result<Response>;

pub struct Transaction {
    /// Handed out as a [`Snapshot`] only after settling.
    present: Snapshot,
    pending: PendingFacts,
    /// How many of the draft's changes the name index has seen.
    counted: usize,
    /// How many of the draft's changes have been verified.
    verified: usize,
}

/// A verified transaction, ready to commit.
pub struct Finished {
    pub state: State,
    pub changes: Vec<Change>,
    pub session: SessionState,
    pub outputs: Vec<StagedOutput>,
    pub undoes: Option<u64>,
    pub rewritten: Option<Vec<Commit>>,
    pub notes: Vec<Message>,
}

/// Facts that are stated but not yet indexed, so that a run of them is one change.
#[derive(Default)]
struct PendingFacts {
    batches: Vec<FactBatch>,
    positions: FxHashMap<(Scenario, Source, Predicate), usize>,
    /// The IRIs of the pending facts. They enter the name index early, so that the next statement can use their local
    /// names.
    iris: Vec<Value>,
}

impl Deref for Transaction {
    type Target = TransactionView;

    fn deref(&self) -> &TransactionView {
        &self.present
    }
}

impl Transaction {
    pub fn begin(
        history: History,
        loader: Loader,
        renderer: Renderer,
        permissions: Permissions,
        session: SessionState,
        stamp: Stamp,
        budget: &Budget,
    ) -> Transaction {
        let before = history.present();
        let (draft, name_index) = (Draft::new(&before.knowledge, budget), before.name_index.clone());
        let joined = FxHashSet::default();
        Transaction::of(TransactionView {
            history,
            before,
            draft,
            name_index,
            joined,
            loader,
            renderer,
            permissions,
            session,
            stamp,
            undoes: None,
            rewritten: None,
        })
    }

    /// A transaction of the same session as `view` that starts from `state`, and is never committed.
    pub fn fork(view: &TransactionView, state: Arc<State>) -> Transaction {
        Transaction::of(TransactionView {
            history: view.history.clone(),
            draft: Draft::new(&state.knowledge, view.budget()),
            name_index: state.name_index.clone(),
            before: state,
            joined: FxHashSet::default(),
            loader: view.loader.fork(),
            renderer: view.renderer,
            permissions: view.permissions.clone(),
            session: view.session.clone(),
            stamp: view.stamp.clone(),
            undoes: None,
            rewritten: None,
        })
    }

    /// Brings up to date what the statement may read. The dispatcher calls this before every command.
    pub fn prepare_for(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            // These statements read no bounds, and the first two read no facts either. Skipping the work keeps long
            // files fast.
            Statement::State(_) | Statement::Declare(_) => {}
            Statement::Accept { .. } | Statement::Reject { .. } | Statement::Retract(_) => self.flush(),
            _ => self.settle()?,
        }
        Ok(())
    }

    /// Brings indexes, bounds and names up to date, for reading.
    pub fn snapshot(&mut self) -> Result<&Snapshot> {
        self.settle()?;
        Ok(&self.present)
    }

    /// A snapshot that has also passed the checks that a commit must pass.
    pub fn verified_snapshot(&mut self) -> Result<&Snapshot> {
        self.verify()?;
        Ok(&self.present)
    }

    pub fn finish(mut self) -> Result<Finished> {
        let snapshot = self.verified_snapshot()?;
        let changes = net(snapshot.draft.changes());
        let notes = [
            report_spellings(snapshot, &changes),
            report_stale_cases(snapshot, &changes)?,
            report_contradicted_verdicts(snapshot, &changes),
        ]
        .concat();
        let (state, TransactionView { session, mut loader, undoes, rewritten, .. }) =
            (snapshot.state(), self.present.0);
        Ok(Finished { state, changes, session, outputs: loader.take_outputs(), undoes, rewritten, notes })
    }

    /// Every change to the knowledge goes through here, which keeps the names in use up to date.
    pub fn with_draft<T>(&mut self, change: impl FnOnce(&mut Draft, &Stamp) -> T) -> T {
        let TransactionView { draft, name_index, stamp, .. } = &mut self.present.0;
        let result = change(draft, stamp);
        draft.changes()[self.counted..].iter().for_each(|change| name_index.apply(change));
        self.counted = draft.changes().len();
        result
    }

    pub fn apply(&mut self, change: Change) {
        self.with_draft(|draft, _| draft.apply(change));
    }

    pub fn declare(&mut self, declaration: Declaration, origin: Origin) {
        self.with_draft(|draft, _| draft.declare(declaration, origin));
    }

    pub fn undeclare(&mut self, declaration: &Declaration) {
        self.with_draft(|draft, _| draft.undeclare(declaration));
    }

    pub fn state_all(&mut self, batch: FactBatch) {
        self.with_draft(|draft, _| draft.state_all(batch));
    }

    /// States a fact, but puts off indexing it until the next statement that is not a fact or declaration.
    pub fn state_later(&mut self, fact: &Fact) -> Result<()> {
        let (scenario, Origin { source, line, .. }, predicate) =
            (self.scenario(), self.loader.origin(), fact.predicate());
        let position = match self.pending.positions.get(&(scenario, source, predicate)) {
            Some(&position) => position,
            None => {
                check_arity(self, predicate)?;
                if !predicate.is_internal() {
                    self.declare(Declaration::Relation(predicate), Origin::TYPED);
                }
                self.pending.positions.insert((scenario, source, predicate), self.pending.batches.len());
                self.pending.batches.push(FactBatch::new(scenario, source, predicate));
                self.pending.batches.len() - 1
            }
        };
        self.pending.batches[position].push(&fact.values, line);
        for &value in &fact.values {
            if matches!(value.datum(), Datum::Iri(_)) && !self.name_index.has(value, self.draft.ontology()) {
                self.present.0.name_index.count(Direction::Add, &[value]);
                self.pending.iris.push(value);
            }
        }
        Ok(())
    }

    /// A dump comes with its bounds and cases, and has checks of its own, so nothing is derived or verified again.
    pub fn accept_restored_dump(&mut self) {
        self.with_draft(|draft, _| draft.take_as_settled());
        self.verified = self.draft.changes().len();
    }

    /// Replaces earlier commits, which changes the present by `difference`. No check may stand in the way of that.
    pub fn rewrite_history(&mut self, rewritten: Vec<Commit>, difference: &[Change]) {
        difference.iter().for_each(|change| self.apply(change.clone()));
        self.accept_restored_dump();
        self.session_mut().forget_numbers();
        self.present.0.rewritten = Some(rewritten);
    }

    /// Statements now come from `file`, and run in `scenario`. Gives the scenario to return to.
    pub fn open_file(&mut self, file: OpenFile, scenario: Scenario) -> Scenario {
        self.loader_mut().push(file);
        std::mem::replace(&mut self.session_mut().scenario, scenario)
    }

    /// Indexes the file's facts, returns to `scenario`, and gives what became of the file's lessons.
    pub fn close_file(&mut self, scenario: Scenario) -> Lessons {
        self.flush();
        self.session_mut().scenario = scenario;
        self.loader_mut().pop().map(|file| file.lessons).unwrap_or_default()
    }

    pub fn loader_mut(&mut self) -> &mut Loader {
        &mut self.present.0.loader
    }

    pub fn session_mut(&mut self) -> &mut SessionState {
        &mut self.present.0.session
    }

    pub fn mark_joined(&mut self, names: impl IntoIterator<Item = Value>) {
        self.present.0.joined.extend(names);
    }

    pub fn set_undoes(&mut self, commit: u64) {
        self.present.0.undoes = Some(commit);
    }

    fn of(view: TransactionView) -> Transaction {
        Transaction { present: Snapshot(view), pending: PendingFacts::default(), counted: 0, verified: 0 }
    }

    fn flush(&mut self) {
        let PendingFacts { batches, iris, .. } = std::mem::take(&mut self.pending);
        batches.into_iter().for_each(|batch| self.state_all(batch));
        self.present.0.name_index.count(Direction::Remove, &iris);
    }

    fn settle(&mut self) -> Result<()> {
        self.flush();
        self.with_draft(|draft, _| draft.settle())
    }

    /// Settles, and makes the checks that belong to the end of a transaction.
    fn verify(&mut self) -> Result<()> {
        self.flush();
        if self.verified < self.draft.changes().len() {
            let changes = net(&self.draft.changes()[self.verified..]);
            check_integrity(self, &changes)?.into_iter().for_each(|implied| self.state_all(implied));
            check_parameters(self, &changes)?;
            check_declared_kinds(self, &changes)?;
            check_new_opinions(self, &changes)?;
            check_keys(self, &changes)?;
            for change in &changes {
                if let Change::Declaration(Direction::Add, Declaration::Rule(rule), origin) = change {
                    check_step_form(self, &rule.step).map_err(|error| error.at_origin(*origin))?;
                    self.with_draft(|draft, _| add_earlier_rejections(draft, rule))?;
                }
            }
        }
        self.settle()?;
        self.verified = self.draft.changes().len();
        Ok(())
    }
}

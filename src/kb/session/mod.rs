//! One client's conversation with a knowledge base. It begins transactions and commits them.

pub mod check;
pub mod decider;
pub mod given_facts;
pub mod knowledge_base;
mod preparations;
pub mod requests;
pub mod serving;
mod value_readers;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::exchange::id_headers;
use crate::kb::checks::permissions::permit_changes;
use crate::kb::commands::files::load;
use crate::kb::commands::history::conflicts::check_based_on;
use crate::kb::dispatch::{execute, run_text};
use crate::kb::explain::labels::add_labels;
use crate::kb::history::Repository;
use crate::kb::results::{Renderer, Response, check_weight, within_weight};
use crate::kb::snapshot::session_state::{Permissions, SessionState};
use crate::kb::sources::{Files, Loader, publish_all};
use crate::kb::transaction::{Finished, Transaction};
use crate::model::{
    Allowance, Budget, Commit, Declaration, Limits, Result, Scenario, Stamp, Supervisor, Value, Version, error,
};
use crate::syntax::Parameters;

/// One client's conversation: its scenario, and the numbering of its last `solve` and `discover`.
pub struct Session {
    repository: Arc<Repository>,
    preparations: Arc<preparations::Preparations>,
    author: String,
    permissions: Permissions,
    state: SessionState,
    files: Arc<dyn Files>,
    renderer: Renderer,
    supervisor: Option<Arc<dyn Supervisor>>,
    /// The commit that the last transaction made; or, if it changed nothing, the one that it read.
    commit: u64,
    has_committed: bool,
    /// The commit that the client had seen when it asked.
    based_on: Option<u64>,
    version: Version,
    limits: Limits,
    cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
    share_done: Arc<AtomicU64>,
}

impl Session {
    /// Runs the statements as one transaction, and gives one typed response for each.
    #[doc(hidden)]
    pub fn execute(&mut self, text: &str) -> Result<Vec<Response>> {
        self.transact(text, |transaction| run_text(transaction, text, &Parameters::NONE))
    }

    /// Loads a file as one transaction, and gives the responses that are not silent.
    pub(crate) fn execute_file(&mut self, path: &str) -> Result<Vec<Response>> {
        self.transact(&format!("run {path}"), |transaction| load::run_file(transaction, path, execute))
    }

    /// Up to `most` names in the base that begin with `prefix`, as they would be typed.
    pub fn complete(&self, prefix: &str, most: usize) -> Vec<String> {
        let state = self.repository.present();
        let (resolver, ontology) = (state.names(), state.knowledge.ontology());
        let labels = ontology.declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
            Declaration::Scenario(scenario) => Some(scenario.0),
            Declaration::Parameter(dated) => Some(dated.name),
            _ => None,
        });
        let rules = state.knowledge.rules().into_iter().map(|rule| rule.name);
        let predicates = ontology.predicates().into_iter().map(|predicate| predicate.name);
        let bare = prefix.trim_start_matches('\'');
        let begins = |name: &Value| name.local_name().or(name.as_str()).is_some_and(|text| text.starts_with(bare));
        let names: BTreeSet<Value> =
            labels.chain(rules).chain(predicates).chain(state.name_index.names()).filter(begins).collect();
        let typed = names.into_iter().map(|name| resolver.printer().value(name));
        typed.filter(|typed| typed.trim_start_matches('\'').starts_with(bare)).take(most).collect()
    }

    /// The scenario that the session is in; `None` for the shared facts.
    pub fn scenario(&self) -> Option<String> {
        (self.state.scenario != Scenario::SHARED).then(|| self.state.scenario.0.to_string())
    }

    /// Limits the time and memory of each statement from now on.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// Chooses the rules by which [`Session::decide_case`] decides from now on.
    pub fn set_version(&mut self, version: Version) {
        self.version = version;
    }

    /// Makes `load`, `import` and `export` use `files` in place of this machine's files.
    pub fn set_files(&mut self, files: Arc<dyn Files>) {
        self.files = files;
    }

    /// The headers that an import of the concept would look for, to name its rows by.
    pub(crate) fn usual_keys(&self, concept: &str) -> Vec<String> {
        let state = self.repository.present();
        let known = state.knowledge.ontology().layouts_of(Value::name(concept)).filter_map(|layout| layout.key.clone());
        known.chain(id_headers(concept)).collect()
    }

    pub(crate) fn swap_files(&mut self, files: Arc<dyn Files>) -> Arc<dyn Files> {
        std::mem::replace(&mut self.files, files)
    }

    /// Setting this flag, from any thread, cancels the running transaction. It stays set, and
    /// cancels later ones too, until the caller clears it.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    /// How many rows the running transaction has read or derived.
    pub fn progress(&self) -> Arc<AtomicU64> {
        self.progress.clone()
    }

    /// How many thousandths of its work the running transaction has done; 0 if it cannot tell.
    pub fn share_done(&self) -> Arc<AtomicU64> {
        self.share_done.clone()
    }

    /// A transaction on a copy of the present state.
    fn begin(&self) -> Transaction {
        self.progress.store(0, std::sync::atomic::Ordering::Relaxed);
        self.share_done.store(0, std::sync::atomic::Ordering::Relaxed);
        let budget = Budget::new(self.limits, self.cancelled.clone(), self.progress.clone())
            .supervised(self.supervisor.clone())
            .reporting(self.share_done.clone());
        let stamp = Stamp { seconds: jiff::Timestamp::now().as_second(), author: self.author.clone() };
        let (history, loader) = (self.repository.history(), Loader::new(self.files.clone()));
        Transaction::begin(history, loader, self.renderer, self.permissions.clone(), self.state.clone(), stamp, &budget)
    }

    /// Runs `work` on a copy of the state, with no lock held. If it changed something and another writer has
    /// committed meanwhile, it runs once more, this time holding the others off.
    fn transact(
        &mut self,
        summary: &str,
        work: impl Fn(&mut Transaction) -> Result<Vec<Response>>,
    ) -> Result<Vec<Response>> {
        let (repository, _allowance) = (self.repository.clone(), Allowance::of(self.limits.memory));
        let mut writing = None;
        loop {
            let mut transaction = self.begin();
            let (before, stamp) = (transaction.before.clone(), transaction.stamp.clone());
            let budget = transaction.budget().clone();
            let worked = work(&mut transaction).and_then(|mut responses| {
                let snapshot = transaction.verified_snapshot()?;
                responses.iter_mut().try_for_each(|response| add_labels(snapshot, response)).map(|()| responses)
            });
            let abbreviations = transaction.abbreviations();
            let (mut responses, Finished { state, changes, session, outputs, undoes, rewritten, mut notes }) = worked
                .and_then(|responses| Ok((responses, transaction.finish()?)))
                .map_err(|error| within_weight(error).abbreviating(|| abbreviations.clone()))?;
            check_weight(&responses)?;
            if rewritten.is_some() && !outputs.is_empty() {
                return Err(error!(erase_not_alone));
            }
            let mut commit = None;
            // An upgraded commit is empty if it changed only rival lists, and `undo` has to get past it.
            if !changes.is_empty() || undoes.is_some() || rewritten.is_some() {
                self.permissions.access.map_or(Ok(()), |access| permit_changes(access, &changes, undoes))?;
                if let Some(seen) = self.based_on.filter(|_| undoes.is_none()) {
                    let view = Transaction::fork(&self.begin(), before.clone());
                    check_based_on(&view, seen, &changes)
                        .map_err(|error| error.abbreviating(|| abbreviations.clone()))?;
                }
                self.supervisor.iter().for_each(|supervisor| supervisor.stop_throttling());
                writing.get_or_insert_with(|| repository.lock_for_writing());
                if repository.present().number != before.number {
                    continue;
                }
                let (summary, changes) = match rewritten {
                    Some(_) => (Commit::ERASURE.to_owned(), Vec::new()),
                    None => (summarise(summary), changes),
                };
                commit = Some(Commit { number: before.number + 1, stamp, summary, undoes, changes });
            }
            let staged = outputs.into_iter().map(|output| output.stage(repository.store(), commit.as_ref()));
            let staged = staged.collect::<Result<Vec<_>>>()?;
            let has_committed = commit.is_some();
            if let Some(commit) = commit {
                budget.check()?;
                repository.commit(commit, rewritten, state)?;
                Allowance::lift();
            }
            drop(writing);
            notes.extend(publish_all(staged, has_committed)?);
            (self.state, self.has_committed) = (session, has_committed);
            self.commit = before.number + u64::from(has_committed);
            if responses.is_empty() && !notes.is_empty() {
                responses.push(Response::default());
            }
            responses.last_mut().into_iter().for_each(|last| last.notes.extend_from_slice(&notes));
            return Ok(responses.into_iter().map(|response| response.abbreviating(&abbreviations)).collect());
        }
    }
}

/// The start of a text, on one line and without the comments above it.
fn summarise(text: &str) -> String {
    const LONGEST: usize = 200;
    let words = text.lines().filter(|line| !line.trim_start().starts_with('%')).flat_map(str::split_whitespace);
    let mut characters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = characters.by_ref().take(LONGEST).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

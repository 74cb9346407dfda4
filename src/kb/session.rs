//! A knowledge base, and one client's conversation with it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::state::State;
use super::transaction::{Outcome, Transaction};
use super::voice::Voice;
use super::{Access, Files, LocalFiles, Makers, Reply, publish_all};
use crate::learn::Candidate;
use crate::model::{Budget, Commit, Declaration, Limits, Result, Scenario, Stamp, Step, Supervisor, Value};
use crate::store::{FORMAT, Store};
use crate::syntax::Parameters;

/// A knowledge base. Copies share it, also across threads.
#[derive(Clone)]
pub struct KnowledgeBase(Arc<Shared>);

struct Shared {
    store: Store,
    /// Locked only to copy or replace it, so a reader never waits for a statement.
    present: RwLock<Arc<State>>,
    writer: Mutex<()>,
}

/// One client's conversation: its scenario, and the numbering of its last `solve` and `discover`.
pub struct Session {
    pub(super) base: KnowledgeBase,
    pub(super) author: String,
    pub(super) client: Client,
    pub(super) files: Arc<dyn Files>,
    pub(super) supervisor: Option<Arc<dyn Supervisor>>,
    /// The commit that the last transaction made; or, if it changed nothing, the one that it read.
    pub(super) commit: u64,
    pub(super) has_committed: bool,
    limits: Limits,
    cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
}

/// What a session remembers between transactions. One that fails leaves it as it was.
#[derive(Clone)]
pub(crate) struct Client {
    /// `None` for the operator, who has the store's own files.
    pub access: Option<Access>,
    /// Set where several sessions share an author.
    pub makers: Option<Arc<dyn Makers>>,
    pub scenario: Scenario,
    pub solved: Arc<Vec<(Scenario, Step)>>,
    pub discovered: Arc<Vec<Candidate>>,
}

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
        let has_learned = self.snapshot().knowledge.teachings.outcomes().next().is_some();
        let learned = " Learned outcomes are now decided by the rules that `rules` shows, and no longer by a vote. \
                       Their decisions are `plausible` until you `learn` them again.";
        self.store().was_upgraded().then(|| {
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
            base: self.clone(),
            author: author.to_owned(),
            client: Client {
                access: None,
                makers: None,
                scenario: Scenario::SHARED,
                solved: Arc::default(),
                discovered: Arc::default(),
            },
            files: Arc::new(LocalFiles),
            supervisor: None,
            commit: 0,
            has_committed: false,
            limits: Limits::default(),
            cancelled: Arc::default(),
            progress: Arc::default(),
        }
    }

    fn new(store: Store, state: State) -> KnowledgeBase {
        KnowledgeBase(Arc::new(Shared { store, present: RwLock::new(Arc::new(state)), writer: Mutex::new(()) }))
    }

    pub(super) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(super) fn snapshot(&self) -> Arc<State> {
        self.0.present.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The caller holds the writer's lock, and `state` follows from the present one by `commit`.
    fn commit(&self, commit: Commit, mut state: State) -> Result<()> {
        state.number = commit.number;
        self.store().append(commit)?;
        let state = Arc::new(state);
        let old =
            std::mem::replace(&mut *self.0.present.write().unwrap_or_else(PoisonError::into_inner), state.clone());
        drop(old);
        if self.store().wants_checkpoint() {
            // The commit is safe either way, and the next one tries again.
            self.store().checkpoint(state.knowledge.as_changes()).ok();
        }
        Ok(())
    }
}

impl Session {
    /// Runs the statements as one transaction, and gives one reply for each.
    pub fn run(&mut self, text: &str) -> Result<Vec<Reply>> {
        self.transact(text, |transaction| transaction.run_text(text, &Parameters::NONE))
    }

    /// Loads a file as one transaction, and gives the replies that are not silent.
    pub fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        self.transact(&format!("run {path}"), |transaction| transaction.run_file(path))
    }

    /// Up to `most` names in the base that begin with `prefix`, as they would be typed.
    pub fn complete(&self, prefix: &str, most: usize) -> Vec<String> {
        let state = self.base.snapshot();
        let (voice, ontology) = (Voice::of(&state), state.knowledge.ontology());
        let labels = ontology.declarations().filter_map(|(declaration, _)| match declaration {
            Declaration::Task(wording) | Declaration::Solution(wording) => Some(wording.name),
            Declaration::Scenario(scenario) => Some(scenario.0),
            _ => None,
        });
        let rules = state.knowledge.rules().into_iter().map(|rule| rule.name);
        let predicates = ontology.predicates().into_iter().map(|predicate| predicate.name);
        let bare = prefix.trim_start_matches('\'');
        let begins = |name: &Value| name.local_name().or(name.as_str()).is_some_and(|text| text.starts_with(bare));
        let names: BTreeSet<Value> =
            labels.chain(rules).chain(predicates).chain(state.vocabulary.names()).filter(begins).collect();
        let typed = names.into_iter().map(|name| voice.printer().value(name));
        typed.filter(|typed| typed.trim_start_matches('\'').starts_with(bare)).take(most).collect()
    }

    /// The scenario that the session is in; `None` for the shared facts.
    pub fn scenario(&self) -> Option<String> {
        (self.client.scenario != Scenario::SHARED).then(|| self.client.scenario.0.to_string())
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    pub fn set_files(&mut self, files: Arc<dyn Files>) {
        self.files = files;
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

    /// A transaction on a snapshot of the present state.
    pub(super) fn begin(&self) -> Transaction {
        self.progress.store(0, std::sync::atomic::Ordering::Relaxed);
        let budget =
            Budget::new(self.limits, self.cancelled.clone(), self.progress.clone()).supervised(self.supervisor.clone());
        let stamp = Stamp { seconds: jiff::Timestamp::now().as_second(), author: self.author.clone() };
        Transaction::new(self, self.base.snapshot(), stamp, &budget)
    }

    /// Runs `work` on a snapshot, with no lock held. If it changed something and another writer has
    /// committed meanwhile, it runs once more, this time holding the others off.
    pub(super) fn transact(
        &mut self,
        summary: &str,
        work: impl Fn(&mut Transaction) -> Result<Vec<Reply>>,
    ) -> Result<Vec<Reply>> {
        let base = self.base.clone();
        let mut writing = None;
        loop {
            let mut transaction = self.begin();
            let (before, stamp) = (transaction.before.clone(), transaction.stamp.clone());
            let budget = transaction.budget().clone();
            let mut replies = work(&mut transaction).map_err(|error| transaction.voice().spell_out(error))?;
            let Outcome { state, changes, client, outputs, undoes, mut notes } = transaction.finish()?;
            let mut commit = None;
            // An upgraded commit is empty if it changed only rival lists, and `undo` has to get past it.
            if !changes.is_empty() || undoes.is_some() {
                self.permit_changes(&changes, undoes)?;
                self.supervisor.iter().for_each(|supervisor| supervisor.stop_throttling());
                writing.get_or_insert_with(|| base.0.writer.lock().unwrap_or_else(PoisonError::into_inner));
                if base.snapshot().number != before.number {
                    continue;
                }
                commit =
                    Some(Commit { number: before.number + 1, stamp, summary: summarise(summary), undoes, changes });
            }
            let staged = outputs.into_iter().map(|output| output.stage(base.store(), commit.as_ref()));
            let staged = staged.collect::<Result<Vec<_>>>()?;
            let has_committed = commit.is_some();
            if let Some(commit) = commit {
                budget.check()?;
                base.commit(commit, state)?;
            }
            drop(writing);
            notes.extend(publish_all(staged, has_committed)?);
            (self.client, self.has_committed) = (client, has_committed);
            self.commit = before.number + u64::from(has_committed);
            if replies.is_empty() && !notes.is_empty() {
                replies.push(Reply::default());
            }
            replies.last_mut().into_iter().for_each(|last| last.notes.extend_from_slice(&notes));
            return Ok(replies);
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

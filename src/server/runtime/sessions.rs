//! Sessions: the state that a client's requests share. The client chooses the id, and only its token can use it.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::tokens::Caller;
use crate::kb::{CommitOwner, CommitOwnership, Session, SessionState};
use crate::model::{Lease, Result, error};
use crate::server::protocol::status::Activity;

/// How long after a request a client counts as still there, unless it has said otherwise.
const USUAL_PRESENCE: Duration = Duration::from_secs(30 * 60);
/// Past either limit, a token loses its least recently used session.
const MOST_PER_TOKEN: usize = 256;
const MOST_STEPS_PER_TOKEN: usize = 1_000_000;
/// How many of its latest commits a session remembers as its own.
const MOST_COMMITS: usize = 1024;
const LONGEST_ID: usize = 128;

#[derive(Clone)]
pub struct Sessions {
    /// By the token's name, and then by id.
    all: Arc<Mutex<HashMap<Arc<str>, TokenSessions>>>,
    /// How long one lasts without a request.
    lifetime: Duration,
}

type TokenSessions = HashMap<String, RememberedSession>;

pub struct RememberedSession {
    state: SessionState,
    lease: Lease,
    used: Instant,
    /// How long after `used` its client counts as still there.
    pub presence: Duration,
    commits: VecDeque<u64>,
    /// The stop flag and the row counter of each request that is running.
    running: Vec<(Arc<AtomicBool>, Arc<AtomicU64>)>,
}

/// A token's sessions, as one request sees them.
struct SiblingSessions {
    sessions: Sessions,
    caller: Caller,
    id: Option<String>,
}

impl Sessions {
    pub fn lasting(lifetime: Duration) -> Sessions {
        Sessions { all: Arc::default(), lifetime }
    }

    /// Runs `work` with what the session `id` remembers, and remembers the outcome if it succeeds.
    /// A session's requests may run at once.
    pub fn within<T>(
        &self,
        caller: &Caller,
        id: Option<&str>,
        session: &mut Session,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        session.set_commit_ownership(SiblingSessions {
            sessions: self.clone(),
            caller: caller.clone(),
            id: id.map(str::to_owned),
        });
        let Some(id) = id else { return work(session) };
        let flag = session.cancel_flag();
        let before = self.open(caller, id, session, |kept| {
            kept.running.push((flag.clone(), session.progress()));
            kept.lease.borrow();
            kept.state.clone()
        })?;
        session.set_state(before.clone());
        let outcome = work(session);
        self.with(caller, id, |kept| {
            kept.used = Instant::now();
            kept.running.retain(|(other, _)| !Arc::ptr_eq(other, &flag));
            if outcome.is_ok() {
                if !before.is_same(&session.state()) {
                    kept.state.update(&before, session.state());
                    kept.lease = kept.state.lease();
                }
                kept.commits.extend(session.has_committed().then(|| session.commit()));
                kept.commits.drain(..kept.commits.len().saturating_sub(MOST_COMMITS));
            }
        });
        outcome
    }

    /// Runs `action` on the session `id`. A new session starts with the state of `fresh`.
    pub fn open<T>(
        &self,
        caller: &Caller,
        id: &str,
        fresh: &Session,
        action: impl FnOnce(&mut RememberedSession) -> T,
    ) -> Result<T> {
        if id.is_empty() || id.len() > LONGEST_ID {
            return Err(error!(session_id_invalid, most = LONGEST_ID));
        }
        let mut all = self.all();
        let own = all.entry(caller.name.clone()).or_default();
        own.retain(|_, kept| !kept.running.is_empty() || kept.used.elapsed() < self.lifetime);
        make_room(own, id);
        let kept = own.entry(id.to_owned()).or_insert_with(|| RememberedSession {
            state: fresh.state(),
            lease: fresh.state().lease(),
            used: Instant::now(),
            presence: USUAL_PRESENCE,
            commits: VecDeque::new(),
            running: Vec::new(),
        });
        kept.used = Instant::now();
        Ok(action(kept))
    }

    pub fn with<T>(&self, caller: &Caller, id: &str, action: impl FnOnce(&mut RememberedSession) -> T) -> Option<T> {
        self.all().get_mut(&caller.name)?.get_mut(id).map(action)
    }

    pub fn remove(&self, caller: &Caller, id: &str) -> Option<RememberedSession> {
        self.all().get_mut(&caller.name)?.remove(id)
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Arc<str>, TokenSessions>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CommitOwnership for SiblingSessions {
    fn of(&self, commit: u64) -> CommitOwner {
        let all = self.sessions.all();
        match all.get(&self.caller.name).into_iter().flatten().find(|(_, kept)| kept.commits.contains(&commit)) {
            Some((maker, _)) if Some(maker) == self.id.as_ref() => CommitOwner::This,
            Some((_, kept)) if kept.is_attended() => CommitOwner::Another,
            _ => CommitOwner::Unknown,
        }
    }

    fn first_own(&self) -> Option<u64> {
        self.sessions.with(&self.caller, self.id.as_ref()?, |kept| kept.commits.iter().copied().min())?
    }
}

fn make_room(own: &mut TokenSessions, id: &str) {
    loop {
        let others = || own.iter().filter(|(other, _)| *other != id);
        let steps: usize = others().map(|(_, kept)| kept.state.size()).sum();
        let is_full = others().count() >= MOST_PER_TOKEN || steps > MOST_STEPS_PER_TOKEN;
        let Some((oldest, _)) = others().min_by_key(|(_, kept)| kept.used).filter(|_| is_full) else { return };
        own.remove(&oldest.clone());
    }
}

impl RememberedSession {
    fn is_attended(&self) -> bool {
        !self.running.is_empty() || self.used.elapsed() < self.presence
    }

    pub fn activity(&mut self) -> Activity {
        let progress = self.running.iter().map(|(_, rows)| rows.load(Ordering::Relaxed)).sum();
        Activity { ok: true, running: self.running.len(), progress, commit: self.commits.iter().copied().max() }
    }

    pub fn cancel(&mut self) -> Activity {
        self.running.iter().for_each(|(flag, _)| flag.store(true, Ordering::Relaxed));
        self.activity()
    }
}

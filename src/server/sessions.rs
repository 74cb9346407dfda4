//! What a client's requests share, under an id that it chooses and only its token can use.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::App;
use super::failure::Outcome;
use super::tokens::Caller;
use super::wire::json_response;
use super::work::Options;
use crate::kb::{CommitOwner, CommitOwnership, Session, SessionState};
use crate::model::{Error, Result};

const LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// How long after a request a client counts as still there, unless it has said otherwise.
const USUAL_PRESENCE: Duration = Duration::from_secs(30 * 60);
/// Short, as a server that is stopping waits for it.
const HOLD: Duration = Duration::from_secs(2);
/// Past either of these, a token loses the session that it used longest ago.
const MOST_PER_TOKEN: usize = 256;
const MOST_STEPS_PER_TOKEN: usize = 1_000_000;
/// How many of its last commits a session knows for its own.
const MOST_COMMITS: usize = 1024;
const LONGEST_ID: usize = 128;

/// By the token's name, and then by id.
#[derive(Clone, Default)]
pub(super) struct Sessions(Arc<Mutex<HashMap<Arc<str>, Own>>>);

type Own = HashMap<String, Kept>;

struct Kept {
    state: SessionState,
    used: Instant,
    /// How long after `used` its client counts as still there.
    presence: Duration,
    commits: VecDeque<u64>,
    /// The stop flag and the row counter of each request that is running.
    running: Vec<(Arc<AtomicBool>, Arc<AtomicU64>)>,
}

/// What a session's requests are doing.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub(super) struct Activity {
    ok: bool,
    /// How many are running.
    running: usize,
    /// How many rows they have read or derived.
    pub progress: u64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Attending {
    /// For how long after each request the client counts as still there; 0 if it is leaving.
    seconds: u32,
    /// Holds the answer back for two seconds. If the connection closes meanwhile, the client has left.
    #[serde(default)]
    hold: bool,
}

/// A token's sessions, as one request sees them.
struct Neighbours {
    sessions: Sessions,
    caller: Caller,
    id: Option<String>,
}

/// Takes a client to have left, unless its request was answered.
struct Watch<'a> {
    sessions: &'a Sessions,
    caller: &'a Caller,
    id: &'a str,
    is_answered: bool,
}

impl Sessions {
    /// Runs `work` with what the session `id` remembers, and remembers the outcome if it succeeds.
    /// A session's requests may run at once.
    pub fn within<T>(
        &self,
        caller: &Caller,
        id: Option<&str>,
        session: &mut Session,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        session.set_commit_ownership(Neighbours {
            sessions: self.clone(),
            caller: caller.clone(),
            id: id.map(str::to_owned),
        });
        let Some(id) = id else { return work(session) };
        let flag = session.cancel_flag();
        let before = self.open(caller, id, session, |kept| {
            kept.running.push((flag.clone(), session.progress()));
            kept.state.clone()
        })?;
        session.set_state(before.clone());
        let outcome = work(session);
        self.with(caller, id, |kept| {
            kept.used = Instant::now();
            kept.running.retain(|(other, _)| !Arc::ptr_eq(other, &flag));
            if outcome.is_ok() {
                kept.state.update(&before, session.state());
                kept.commits.extend(session.has_committed().then(|| session.commit()));
                kept.commits.drain(..kept.commits.len().saturating_sub(MOST_COMMITS));
            }
        });
        outcome
    }

    /// Uses the session `id`, which starts out like `fresh` if it is new.
    fn open<T>(&self, caller: &Caller, id: &str, fresh: &Session, action: impl FnOnce(&mut Kept) -> T) -> Result<T> {
        if id.is_empty() || id.len() > LONGEST_ID {
            return Err(Error::new(format!("a session's id has 1 to {LONGEST_ID} characters")));
        }
        let mut all = self.all();
        let own = all.entry(caller.name.clone()).or_default();
        make_room(own, id);
        let kept = own.entry(id.to_owned()).or_insert_with(|| Kept {
            state: fresh.state(),
            used: Instant::now(),
            presence: USUAL_PRESENCE,
            commits: VecDeque::new(),
            running: Vec::new(),
        });
        kept.used = Instant::now();
        Ok(action(kept))
    }

    fn with<T>(&self, caller: &Caller, id: &str, action: impl FnOnce(&mut Kept) -> T) -> Option<T> {
        self.all().get_mut(&caller.name)?.get_mut(id).map(action)
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Arc<str>, Own>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CommitOwnership for Neighbours {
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

impl Watch<'_> {
    fn end(mut self) {
        self.is_answered = true;
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            self.sessions.with(self.caller, self.id, |kept| kept.presence = Duration::ZERO);
        }
    }
}

fn make_room(own: &mut Own, id: &str) {
    own.retain(|_, kept| kept.used.elapsed() < LIFETIME);
    loop {
        let others = || own.iter().filter(|(other, _)| *other != id);
        let steps: usize = others().map(|(_, kept)| kept.state.size()).sum();
        let is_full = others().count() >= MOST_PER_TOKEN || steps > MOST_STEPS_PER_TOKEN;
        let Some((oldest, _)) = others().min_by_key(|(_, kept)| kept.used).filter(|_| is_full) else { return };
        own.remove(&oldest.clone());
    }
}

impl Kept {
    fn is_attended(&self) -> bool {
        !self.running.is_empty() || self.used.elapsed() < self.presence
    }

    fn activity(&mut self) -> Activity {
        let progress = self.running.iter().map(|(_, rows)| rows.load(Ordering::Relaxed)).sum();
        Activity { ok: true, running: self.running.len(), progress }
    }

    fn cancel(&mut self) -> Activity {
        self.running.iter().for_each(|(flag, _)| flag.store(true, Ordering::Relaxed));
        self.activity()
    }
}

/// See how far a session's requests have come
#[utoipa::path(get, path = "/v1/sessions/{id}", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub(super) async fn progress(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    respond(app.sessions.with(&caller, &id, Kept::activity))
}

/// Say that a session's client is still there, or is leaving
///
/// While it is there, no other session of the token can undo its commits.
#[utoipa::path(
    put,
    path = "/v1/sessions/{id}",
    params(("id" = String, Path), Attending),
    responses((status = OK, body = Activity))
)]
pub(super) async fn attend(
    State(app): State<Arc<App>>,
    caller: Caller,
    Path(id): Path<String>,
    Options(Attending { seconds, hold }): Options<Attending>,
) -> Outcome {
    let activity = app.sessions.open(&caller, &id, &app.base.session(&caller.name), |kept| {
        kept.presence = Duration::from_secs(seconds.into());
        kept.activity()
    })?;
    if hold {
        let watch = Watch { sessions: &app.sessions, caller: &caller, id: &id, is_answered: false };
        tokio::time::sleep(HOLD).await;
        watch.end();
    }
    Ok(respond(Some(activity)))
}

/// Cancel a session's running requests
///
/// Each of them still answers, and so says whether it had committed.
#[utoipa::path(post, path = "/v1/sessions/{id}/cancel", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub(super) async fn cancel(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    respond(app.sessions.with(&caller, &id, Kept::cancel))
}

/// End a session
#[utoipa::path(delete, path = "/v1/sessions/{id}", params(("id" = String, Path)), responses((status = OK, body = Activity)))]
pub(super) async fn close(State(app): State<Arc<App>>, caller: Caller, Path(id): Path<String>) -> Response {
    let kept = app.sessions.all().get_mut(&caller.name).and_then(|own| own.remove(&id));
    respond(kept.map(|mut kept| kept.cancel()))
}

fn respond(activity: Option<Activity>) -> Response {
    json_response(&Activity { ok: true, ..activity.unwrap_or_default() })
}

//! What a client's requests share, under an id that it chooses and only its token can use.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::App;
use super::tokens::Caller;
use super::wire::json_response;
use crate::kb::{Maker, Recollection, Session};
use crate::model::{Error, Result};

const LIFETIME: Duration = Duration::from_secs(12 * 3600);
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
    recollection: Recollection,
    used: Instant,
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
        let (sessions, name, own_id) = (self.clone(), caller.name.clone(), id.map(str::to_owned));
        session.set_makers(move |commit| sessions.maker(&name, own_id.as_deref(), commit));
        let Some(id) = id else { return work(session) };
        if id.is_empty() || id.len() > LONGEST_ID {
            return Err(Error::new(format!("a session's id has 1 to {LONGEST_ID} characters")));
        }
        let flag = session.cancel_flag();
        let before = {
            let mut all = self.all();
            let own = all.entry(caller.name.clone()).or_default();
            make_room(own, id);
            let fresh = || Kept {
                recollection: session.recollection(),
                used: Instant::now(),
                commits: VecDeque::new(),
                running: Vec::new(),
            };
            let kept = own.entry(id.to_owned()).or_insert_with(fresh);
            kept.used = Instant::now();
            kept.running.push((flag.clone(), session.progress()));
            kept.recollection.clone()
        };
        session.recall(&before);
        let outcome = work(session);
        self.with(caller, id, |kept| {
            kept.running.retain(|(other, _)| !Arc::ptr_eq(other, &flag));
            if outcome.is_ok() {
                kept.recollection.update(&before, session.recollection());
                kept.commits.extend(session.has_committed().then(|| session.commit()));
                kept.commits.drain(..kept.commits.len().saturating_sub(MOST_COMMITS));
            }
        });
        outcome
    }

    fn maker(&self, name: &str, id: Option<&str>, commit: u64) -> Maker {
        let all = self.all();
        match all.get(name).into_iter().flatten().find(|(_, kept)| kept.commits.contains(&commit)) {
            Some((maker, _)) if Some(maker.as_str()) == id => Maker::This,
            Some(_) => Maker::Another,
            None => Maker::Unknown,
        }
    }

    fn with<T>(&self, caller: &Caller, id: &str, action: impl FnOnce(&mut Kept) -> T) -> Option<T> {
        self.all().get_mut(&caller.name)?.get_mut(id).map(action)
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Arc<str>, Own>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn make_room(own: &mut Own, id: &str) {
    own.retain(|_, kept| kept.used.elapsed() < LIFETIME);
    loop {
        let others = || own.iter().filter(|(other, _)| *other != id);
        let steps: usize = others().map(|(_, kept)| kept.recollection.size()).sum();
        let is_full = others().count() >= MOST_PER_TOKEN || steps > MOST_STEPS_PER_TOKEN;
        let Some((oldest, _)) = others().min_by_key(|(_, kept)| kept.used).filter(|_| is_full) else { return };
        own.remove(&oldest.clone());
    }
}

impl Kept {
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

//! A session on a server, which stands in for a local one at the prompt.
//!
//! `connection` makes the HTTP requests, `attachments` sends and receives files, and `decoding` reads the responses.

mod attachments;
mod connection;
mod decoding;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

pub use connection::Destination;

use self::attachments::Attachments;
use self::connection::Connection;
use self::decoding::ReceivedResults;
use crate::model::{Result, error};
use crate::render::Reply;
use crate::repl::Conversation;
use crate::server::new_token;
use crate::server::protocol::status::{Activity, Completions, ServerStatus};

/// How often a running request is asked for its progress, or told to stop.
const POLL: Duration = Duration::from_millis(200);
/// How long a cancelled request may take to answer.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);
/// For how many seconds after its last heartbeat the server counts the prompt as present.
const PRESENCE: &str = "15";
/// The least time between two heartbeats.
const PULSE: Duration = Duration::from_secs(1);

pub struct RemoteSession {
    connection: Connection,
    status: ServerStatus,
    id: String,
    /// The current scenario. It is sent with each request, so that it survives a restart of the server.
    scenario: Option<String>,
    cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
}

impl RemoteSession {
    /// Fails unless the server answers and takes the token.
    pub fn connect(destination: &Destination) -> Result<RemoteSession> {
        let connection = Connection::to(destination)?;
        let status = connection.ask("GET", "status", &[])?;
        let id = new_token()?.replace("prentice", "prompt");
        let (cancelled, progress) = (Arc::default(), Arc::default());
        let session = format!("sessions/{id}");
        connection.ask::<Activity>("PUT", &session, &[("seconds", PRESENCE)])?;
        attend(connection.clone(), session, Arc::downgrade(&progress));
        Ok(RemoteSession { connection, status, id, scenario: None, cancelled, progress })
    }

    fn transact(&mut self, mut request: Json, attachments: &Attachments) -> Result<Vec<Reply>> {
        request["session"] = json!(self.id);
        request["scenario"] = json!(self.scenario.as_deref().unwrap_or("shared"));
        attachments.add_to(&mut request);
        let body = request.to_string();
        if body.len() > self.status.request_bytes {
            return Err(attachments::too_large(self.status.request_bytes));
        }
        let received = self.await_results(body).map_err(|error| attachments.localise(error))?;
        self.scenario = received.scenario;
        let notes = attachments.write(received.files)?;
        let mut replies = Vec::from_iter(received.results.into_iter().map(decoding::ReceivedReply::into_reply));
        if let Some(last) = replies.last_mut() {
            notes.iter().for_each(|note| last.add_note(note, &Default::default()));
        }
        Ok(replies)
    }

    /// Waits for the response even after a cancellation, because only the server knows whether the request
    /// committed.
    fn await_results(&self, body: String) -> Result<ReceivedResults> {
        let (sender, receiver) = mpsc::channel();
        let connection = self.connection.clone();
        self.progress.store(0, Ordering::Relaxed);
        thread::spawn(move || sender.send(connection.run(&body)).ok());
        let mut cancelled_at = None;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout)
                    if cancelled_at.is_none_or(|at: Instant| at.elapsed() < CANCEL_PATIENCE) => {}
                Err(_) => {
                    return Err(error!(Cancelled: server_silent));
                }
            }
            let activity = if self.cancelled.load(Ordering::Relaxed) {
                cancelled_at.get_or_insert_with(Instant::now);
                self.connection.ask("POST", &format!("sessions/{}/cancel", self.id), &[])
            } else {
                self.connection.ask("GET", &format!("sessions/{}", self.id), &[])
            };
            self.progress.store(activity.map_or(0, |activity: Activity| activity.progress), Ordering::Relaxed);
        }
    }
}

/// Keeps a request open while `life` exists, so that the server notices when this process ends, even by a crash.
fn attend(connection: Connection, session: String, life: Weak<AtomicU64>) {
    thread::spawn(move || {
        while life.strong_count() > 0 {
            let start = Instant::now();
            connection.ask::<Activity>("PUT", &session, &[("seconds", PRESENCE), ("hold", "true")]).ok();
            thread::sleep(PULSE.saturating_sub(start.elapsed()));
        }
    });
}

impl Conversation for RemoteSession {
    fn run(&mut self, text: &str) -> Result<Vec<Reply>> {
        let mut attachments = Attachments::up_to(self.status.request_bytes);
        attachments.gather(text, None)?;
        self.transact(json!({ "text": text }), &attachments)
    }

    fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        let mut attachments = Attachments::up_to(self.status.request_bytes);
        attachments.load(path, None)?;
        self.transact(json!({ "file": path }), &attachments)
    }

    fn complete(&self, prefix: &str, most: usize) -> Vec<String> {
        let completions = self.connection.ask("GET", "complete", &[("prefix", prefix), ("most", &most.to_string())]);
        completions.map(|completions: Completions| completions.names).unwrap_or_default()
    }

    fn scenario(&self) -> Option<String> {
        self.scenario.clone()
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    fn progress(&self) -> Arc<AtomicU64> {
        self.progress.clone()
    }
}

impl Drop for RemoteSession {
    fn drop(&mut self) {
        // If this fails, the session expires.
        self.connection.ask::<Activity>("DELETE", &format!("sessions/{}", self.id), &[]).ok();
    }
}

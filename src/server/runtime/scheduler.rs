//! Shares the cores and the memory among requests.
//!
//! A request runs freely for its first slice of time, and after that it counts as slow. One slow request runs on
//! each core, and those that have run least go first. So a quick request shares its core with at most one slow one,
//! and a request that never ends cannot starve the others.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::model::{Budget, Limits, Result, Supervisor, error};

const SLICE: Duration = Duration::from_millis(10);
const TRIAL: Duration = Duration::from_millis(4);
/// How often a waiting request checks its time limit and whether its client has left.
const NAP: Duration = Duration::from_millis(100);
/// Each slow request holds a thread. Past this many, the one that has run longest is stopped.
const MOST_SLOW: usize = 128;

#[derive(Debug)]
pub struct Scheduler {
    cores: usize,
    limits: Limits,
    slow: Mutex<Vec<SlowRequest>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// The request runs on a thread that other connections need, so it is cancelled as soon as it proves slow.
    Trial,
    Ordinary,
}

/// One request's place among the others. It belongs to the thread that made it.
#[derive(Debug)]
pub struct Ticket {
    scheduler: Arc<Scheduler>,
    lane: Lane,
    thread: Thread,
    started: Instant,
    /// When the running slice ends, in microseconds from `started`.
    slice_ends: AtomicU64,
    is_slow: AtomicBool,
    is_unthrottled: AtomicBool,
    bytes: AtomicUsize,
    cancelled: Arc<AtomicBool>,
}

#[derive(Debug)]
struct SlowRequest {
    thread: Thread,
    served: Duration,
    running_since: Option<Instant>,
    bytes: usize,
    is_evicted: bool,
}

impl Scheduler {
    /// Slow requests may together hold twice the memory of one.
    pub fn new(limits: Limits) -> Scheduler {
        Scheduler { cores: Budget::all_cores(), limits, slow: Mutex::default() }
    }

    /// The caller must [`Ticket::leave`] when the request ends.
    pub fn enter(self: &Arc<Scheduler>, cancelled: Arc<AtomicBool>, lane: Lane) -> Ticket {
        Ticket {
            scheduler: self.clone(),
            lane,
            thread: thread::current(),
            started: Instant::now(),
            slice_ends: AtomicU64::new(if lane == Lane::Trial { TRIAL } else { SLICE }.as_micros() as u64),
            is_slow: AtomicBool::new(false),
            is_unthrottled: AtomicBool::new(false),
            bytes: AtomicUsize::new(0),
            cancelled,
        }
    }

    pub fn slow_count(&self) -> usize {
        self.slow().len()
    }

    fn slow(&self) -> MutexGuard<'_, Vec<SlowRequest>> {
        self.slow.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sorts by time served, and wakes those whose turn it is or who must stop.
    fn rank(&self, slow: &mut [SlowRequest]) {
        let now = Instant::now();
        for request in slow.iter_mut() {
            if let Some(since) = &mut request.running_since {
                request.served += now - std::mem::replace(since, now);
            }
        }
        slow.sort_by_key(|request| request.served);
        let staying = || slow.iter().enumerate().filter(|(_, request)| !request.is_evicted);
        let evicted = if staying().map(|(_, request)| request.bytes).sum::<usize>() > 2 * self.limits.memory {
            staying().max_by_key(|(_, request)| request.bytes)
        } else {
            staying().nth(MOST_SLOW)
        };
        if let Some((position, _)) = evicted {
            slow[position].is_evicted = true;
        }
        for (position, request) in slow.iter().enumerate() {
            if request.running_since.is_none() && (position < self.cores || request.is_evicted) {
                request.thread.unpark();
            }
        }
    }
}

impl Ticket {
    pub fn leave(&self) {
        if self.is_slow.swap(false, Relaxed) {
            let mut slow = self.scheduler.slow();
            slow.retain(|request| request.thread.id() != self.thread.id());
            self.scheduler.rank(&mut slow);
        }
    }

    /// Whether the request may run another slice.
    fn may_run(&self) -> Result<bool> {
        let mut slow = self.scheduler.slow();
        if !self.is_slow.swap(true, Relaxed) {
            let thread = self.thread.clone();
            slow.push(SlowRequest { thread, served: SLICE, running_since: None, bytes: 0, is_evicted: false });
        }
        self.scheduler.rank(&mut slow);
        let own = slow.iter_mut().enumerate().find(|(_, request)| request.thread.id() == self.thread.id());
        let Some((position, own)) = own else { return Ok(true) };
        if own.is_evicted {
            return Err(error!(Limit: request_evicted));
        }
        own.bytes = self.bytes.load(Relaxed);
        own.running_since = (position < self.scheduler.cores).then(Instant::now);
        Ok(own.running_since.is_some())
    }
}

impl Supervisor for Ticket {
    fn take_turn(&self) -> Result<()> {
        let is_due = self.started.elapsed().as_micros() as u64 >= self.slice_ends.load(Relaxed);
        // A pool's thread is not held back, because other requests need it too.
        if !is_due || thread::current().id() != self.thread.id() {
            return Ok(());
        }
        if self.lane == Lane::Trial {
            return Err(error!(Cancelled: request_needs_thread));
        }
        // Stop waiting if the time is up or the client has left. The budget then reports which.
        let is_wanted = || !self.cancelled.load(Relaxed) && self.started.elapsed() <= self.scheduler.limits.time;
        while !self.is_unthrottled.load(Relaxed) && !self.may_run()? && is_wanted() {
            thread::park_timeout(NAP);
        }
        self.slice_ends.store((self.started.elapsed() + SLICE).as_micros() as u64, Relaxed);
        Ok(())
    }

    fn note_memory(&self, bytes: usize) {
        self.bytes.fetch_max(bytes, Relaxed);
    }

    fn stop_throttling(&self) {
        self.is_unthrottled.store(true, Relaxed);
        self.leave();
    }
}

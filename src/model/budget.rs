//! Limits on the time and memory of one statement, and its cancellation.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::memory::past_limit;
use super::{Allowance, Field, Result, error};

/// A statement that passes one of these fails with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How long one statement may run.
    pub time: Duration,
    /// How many bytes one statement and its reply may take. They are estimated, unless the program's global allocator
    /// is a [`MeteredAllocator`](crate::MeteredAllocator).
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { time: Duration::from_secs(300), memory: 2 << 30 }
    }
}

/// Schedules statements that run at the same time on one machine.
pub trait Supervisor: Send + Sync + std::fmt::Debug {
    /// Called now and then; it may hold the statement back while others have their turn.
    fn take_turn(&self) -> Result<()>;

    /// Reports how many bytes the statement holds.
    fn note_memory(&self, bytes: usize);

    /// Called once other statements have to wait for this one. From then on it must not be held back.
    fn stop_throttling(&self);
}

/// Enforces a statement's limits: long loops call [`Budget::check`] every so often. Clones share the cancellation flag
/// and the progress counter.
#[derive(Clone, Debug)]
pub struct Budget {
    limits: Limits,
    started: Instant,
    cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
    /// How many thousandths of the work are done; 0 if that is not known.
    share: Arc<AtomicU64>,
    supervisor: Option<Arc<dyn Supervisor>>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::new(Limits::default(), Arc::default(), Arc::default())
    }
}

impl Budget {
    pub fn new(limits: Limits, cancelled: Arc<AtomicBool>, progress: Arc<AtomicU64>) -> Budget {
        Budget { limits, started: Instant::now(), cancelled, progress, share: Arc::default(), supervisor: None }
    }

    pub fn supervised(self, supervisor: Option<Arc<dyn Supervisor>>) -> Budget {
        Budget { supervisor, ..self }
    }

    pub fn reporting(self, share: Arc<AtomicU64>) -> Budget {
        Budget { share, ..self }
    }

    /// How many cores a query may use. Under a supervisor, the other cores are for other statements.
    pub fn cores(&self) -> usize {
        if self.supervisor.is_some() { 1 } else { Budget::all_cores() }
    }

    pub(crate) fn all_cores() -> usize {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        *CORES
    }

    /// Fails once the statement is cancelled, or out of time or memory.
    pub fn check(&self) -> Result<()> {
        self.supervisor.iter().try_for_each(|supervisor| supervisor.take_turn())?;
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(error!(Cancelled: cancelled));
        }
        if self.started.elapsed() > self.limits.time {
            return Err(error!(Limit: time_limit, seconds = Field::text(self.limits.time.as_secs_f64())));
        }
        self.check_memory(0)
    }

    /// Fails if the estimate `bytes`, or what was really allocated, exceeds the memory limit. An estimate also covers
    /// what is yet to be allocated, and what other threads hold.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        self.supervisor.iter().for_each(|supervisor| supervisor.note_memory(bytes.max(Allowance::used())));
        if bytes > self.limits.memory { Err(past_limit(self.limits.memory)) } else { Allowance::check() }
    }

    /// Says how much of the work is done, for a progress display.
    pub fn report_share(&self, done: u64, all: u64) {
        self.share.store((done * 1000 / all.max(1)).min(1000), Ordering::Relaxed);
    }

    /// Counts rows read or derived, for a progress display.
    pub fn advance(&self, rows: u64) {
        self.progress.fetch_add(rows, Ordering::Relaxed);
    }
}

//! Limits on the time and memory of one statement, and its cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Field, Result, error};

/// A statement that passes one of these fails with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How long one statement may run.
    pub time: Duration,
    /// How many bytes one statement may derive.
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
    supervisor: Option<Arc<dyn Supervisor>>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::new(Limits::default(), Arc::default(), Arc::default())
    }
}

impl Budget {
    pub fn new(limits: Limits, cancelled: Arc<AtomicBool>, progress: Arc<AtomicU64>) -> Budget {
        Budget { limits, started: Instant::now(), cancelled, progress, supervisor: None }
    }

    pub fn supervised(self, supervisor: Option<Arc<dyn Supervisor>>) -> Budget {
        Budget { supervisor, ..self }
    }

    /// Fails once the statement is cancelled or out of time.
    pub fn check(&self) -> Result<()> {
        self.supervisor.iter().try_for_each(|supervisor| supervisor.take_turn())?;
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(error!(Cancelled: cancelled));
        }
        if self.started.elapsed() > self.limits.time {
            return Err(error!(Limit: time_limit, seconds = Field::text(self.limits.time.as_secs_f64())));
        }
        Ok(())
    }

    /// Fails if `bytes` exceeds the memory limit.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        self.supervisor.iter().for_each(|supervisor| supervisor.note_memory(bytes));
        if bytes <= self.limits.memory {
            return Ok(());
        }
        Err(error!(Limit: memory_limit, megabytes = self.limits.memory >> 20))
    }

    /// Counts rows read or derived, for a progress display.
    pub fn advance(&self, rows: u64) {
        self.progress.fetch_add(rows, Ordering::Relaxed);
    }
}

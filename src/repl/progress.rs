//! A spinner for statements that take long, on a terminal only.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};

const QUIET_FOR: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// One thread watches all statements, so that a quick one costs next to nothing.
pub(super) struct Progress(Arc<Mutex<Option<Running>>>);

struct Running {
    since: Instant,
    spinner: Option<ProgressBar>,
}

impl Progress {
    pub fn of(rows: Arc<AtomicU64>) -> Progress {
        let progress = Progress(Arc::default());
        let watched = Arc::downgrade(&progress.0);
        if io::stderr().is_terminal() {
            thread::spawn(move || {
                while let Some(progress) = watched.upgrade().map(Progress) {
                    progress.tick(rows.load(Ordering::Relaxed));
                    thread::sleep(TICK);
                }
            });
        }
        progress
    }

    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.running() = Some(Running { since: Instant::now(), spinner: None });
        let outcome = work();
        if let Some(spinner) = self.running().take().and_then(|running| running.spinner) {
            spinner.finish_and_clear();
        }
        outcome
    }

    fn tick(&self, rows: u64) {
        if let Some(running) = self.running().as_mut().filter(|running| running.since.elapsed() > QUIET_FOR) {
            let rows = if rows == 0 { String::new() } else { format!(", {} rows", HumanCount(rows)) };
            let spinner = running.spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("working: {} s{rows}; Ctrl-C cancels", running.since.elapsed().as_secs()));
            spinner.tick();
        }
    }

    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

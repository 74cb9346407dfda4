//! A spinner or a bar for statements that take long, on a terminal only.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::HumanCount;

use crate::render::Screen;

const FRAMES: [char; 8] = ['⠋', '⠙', '⠸', '⠴', '⠤', '⠦', '⠇', '⠃'];
const BAR_WIDTH: usize = 20;
const QUIET_FOR: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// One thread watches all statements, so that a quick one costs next to nothing.
pub(super) struct Progress(Arc<Mutex<Option<Running>>>);

struct Running {
    since: Instant,
    frames: usize,
}

impl Progress {
    pub fn of(rows: Arc<AtomicU64>, share: Arc<AtomicU64>) -> Progress {
        let progress = Progress(Arc::default());
        let watched = Arc::downgrade(&progress.0);
        if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb") {
            thread::spawn(move || {
                while let Some(progress) = watched.upgrade().map(Progress) {
                    progress.tick(rows.load(Ordering::Relaxed), share.load(Ordering::Relaxed) as usize);
                    thread::sleep(TICK);
                }
            });
        }
        progress
    }

    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.running() = Some(Running { since: Instant::now(), frames: 0 });
        let outcome = work();
        if self.running().take().is_some_and(|running| running.frames > 0) {
            redraw("");
        }
        outcome
    }

    /// `share` is in thousandths.
    fn tick(&self, rows: u64, share: usize) {
        if let Some(running) = self.running().as_mut().filter(|running| running.since.elapsed() > QUIET_FOR) {
            let done = match (share, rows) {
                (0, 0) => String::new(),
                (0, _) => format!(", {} rows", HumanCount(rows)),
                _ => format!(", {:░<BAR_WIDTH$} {}%", "█".repeat(share * BAR_WIDTH / 1000), share / 10),
            };
            let (spinner, seconds) = (FRAMES[running.frames % FRAMES.len()], running.since.elapsed().as_secs());
            running.frames += 1;
            let line = format!("{spinner} working: {seconds} s{done}; Ctrl-C cancels");
            let room = Screen::stderr().width.unwrap_or_default().saturating_sub("^C ".len());
            redraw(&line.chars().take(room).collect::<String>());
        }
    }

    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Redraws the spinner's line. indicatif is not used: its bars fill the line, so any echoed key leaves a stale bar
/// behind.
fn redraw(line: &str) {
    // Progress that cannot be shown is no reason to stop the work.
    let _ = io::stderr().write_all(format!("\r{line}\x1b[K").as_bytes());
}

//! Runs a call without the interpreter's lock, so that other threads go on and Ctrl-C is heard.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread;
use std::time::Duration;

use prentice::Error;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::values::record_to_python;

/// What the engine's limit on nesting assumes. Python's own threads may have far less.
const STACK_BYTES: usize = 8 << 20;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` on a thread of its own. If a signal handler raises, this sets `cancel`, waits for the work to end, and
/// passes the exception on. The caller must be detached from the interpreter.
pub fn interruptibly<T: Send>(cancel: &AtomicBool, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    thread::scope(|threads| {
        let (is_running, ended) = channel::<()>();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(threads, move || {
            let _is_running = is_running;
            work()
        })?;
        let mut heard = Ok(());
        while heard.is_ok() && ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            heard = check_signals();
        }
        cancel.store(heard.is_err(), Ordering::Relaxed);
        let result = worker.join();
        cancel.store(false, Ordering::Relaxed);
        heard?;
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(exception)
    })
}

/// Waits for another thread's call to end. A failed transaction changes nothing, so a poisoned lock is harmless.
pub fn take_turn<T>(shared: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    loop {
        match shared.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => check_signals().map(|()| thread::sleep(Duration::from_millis(1)))?,
        }
    }
}

pub fn exception(error: Error) -> PyErr {
    let made = |py: Python| -> PyResult<PyErr> {
        let (details, place) = (PyDict::new(py), error.place().cloned().unwrap_or_default());
        details.set_item("message", error.message())?;
        details.set_item("code", error.code())?;
        details.set_item("file", place.file)?;
        details.set_item("line", Some(place.line).filter(|&line| line > 0))?;
        details.set_item("column", Some(place.column).filter(|&column| column > 0))?;
        details.set_item("fields", record_to_python(py, &error.fields())?)?;
        let arguments = (format!("{:?}", error.kind()), error.to_string(), details);
        Ok(PyErr::from_value(py.import("prentice._errors")?.call_method1("error_of_kind", arguments)?))
    };
    Python::attach(made).unwrap_or_else(|failure| failure)
}

fn check_signals() -> PyResult<()> {
    Python::attach(|py| py.check_signals())
}

//! Values that last only as long as something needs them.
//!
//! A value is a bare handle, so nothing counts its uses. Outside a [`Scope`], every value therefore lasts until the
//! process ends. A server runs each request in a scope, which frees the values that the request made.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::interner::{self, Held};
use super::{Datum, Value};

thread_local! {
    static CURRENT: RefCell<Scope> = const { RefCell::new(Scope(None)) };
}

/// Until the first scope is opened, every value lasts and no lease is needed.
static IS_ANY_SCOPE: AtomicBool = AtomicBool::new(false);

/// Keeps some values alive until its last clone is dropped.
#[derive(Clone, Default)]
pub struct Lease(Option<Arc<Mutex<Holding>>>);

/// Holds the values that are made while it runs, until its last clone is dropped.
#[derive(Clone)]
pub struct Scope(Option<Arc<Mutex<Holding>>>);

#[derive(Default)]
struct Holding {
    ids: Held,
    /// The leases that a scope has read values from, by their addresses.
    borrowed: FxHashMap<usize, Lease>,
}

impl Scope {
    pub fn open() -> Scope {
        IS_ANY_SCOPE.store(true, Ordering::Release);
        Scope(Some(Arc::default()))
    }

    /// This thread's scope, to run in on another thread.
    pub fn current() -> Scope {
        CURRENT.with_borrow(Scope::clone)
    }

    /// Runs `work` in this scope.
    ///
    /// # Safety
    ///
    /// No value that `work` makes, and no string borrowed from one, may be used once the scope is dropped. Whatever
    /// outlives a request must hold a [`Lease`] on its values, make them within [`Scope::outside`], or call
    /// [`Scope::keep_all`].
    pub unsafe fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Scope);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.clone());
            }
        }
        let _outer = Restore(CURRENT.replace(self.clone()));
        work()
    }

    /// Runs `work` in no scope, so that the values that it makes last.
    pub fn outside<T>(work: impl FnOnce() -> T) -> T {
        // SAFETY: nothing is freed.
        unsafe { Scope(None).run(work) }
    }

    /// Makes all that this thread's scope has made or read so far last.
    pub fn keep_all() {
        Lease(Scope::current().0).keep();
    }
}

impl Lease {
    pub fn on(values: impl IntoIterator<Item = Value>) -> Lease {
        if !IS_ANY_SCOPE.load(Ordering::Acquire) {
            return Lease::default();
        }
        let ids = values.into_iter().filter_map(|value| Some(value.slot()? as u32));
        let ids = Held::from_iter(ids.filter(|&id| interner::is_transient(id)));
        interner::hold(&ids);
        Lease((!ids.is_empty()).then(|| Arc::new(Mutex::new(Holding { ids, borrowed: FxHashMap::default() }))))
    }

    /// Lets this thread go on using the values after the lease is dropped: until its scope ends, or else for good.
    pub fn borrow(&self) {
        let Some(holding) = &self.0 else { return };
        match Scope::current().0 {
            Some(scope) => drop(lock(&scope).borrowed.insert(Arc::as_ptr(holding).addr(), self.clone())),
            None => self.keep(),
        }
    }

    /// The memory of its values.
    pub fn bytes(&self) -> usize {
        let bytes = |holding| lock(holding).ids.iter().map(|&id| interner::bytes_of(interner::resolve(id))).sum();
        self.0.as_deref().map_or(0, bytes)
    }

    fn keep(&self) {
        let Some(mut holding) = self.0.as_deref().map(lock) else { return };
        interner::keep(&std::mem::take(&mut holding.ids));
        holding.borrowed.drain().for_each(|(_, lease)| lease.keep());
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        interner::release(&self.ids);
    }
}

pub(super) fn intern(datum: Datum<'_>) -> Value {
    CURRENT.with_borrow(|Scope(scope)| {
        let mut holding = scope.as_deref().map(lock);
        Value::interned(interner::intern(datum, holding.as_mut().map(|holding| &mut holding.ids)), datum)
    })
}

fn lock(holding: &Mutex<Holding>) -> MutexGuard<'_, Holding> {
    holding.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Threads make the same few values in overlapping scopes, and pass some on under leases.
    #[test]
    fn a_value_keeps_its_contents_and_its_handle_while_anything_holds_it() {
        let passed: Mutex<(Lease, Vec<(Value, String)>)> = Mutex::default();
        let request = |rng: &mut fastrand::Rng| {
            let make = |text: &str| Value::new(Datum::Tagged(text, "en"));
            let texts = (0..20).map(|_| format!("leased {}", rng.u16(..300)));
            let mut seen = Vec::from_iter(texts.map(|text| (make(&text), text)));
            let mut passed = passed.lock().unwrap();
            passed.0.borrow();
            let own = (Lease::on(seen.iter().map(|(value, _)| *value)), seen.clone());
            seen.extend(std::mem::replace(&mut *passed, own).1);
            drop(passed);
            if rng.u16(..500) == 0 {
                Scope::keep_all();
            }
            for (value, text) in &seen {
                assert_eq!((value.datum(), *value), (Datum::Tagged(text, "en"), make(text)));
            }
        };
        std::thread::scope(|threads| {
            for mut rng in (0..3).map(fastrand::Rng::with_seed) {
                // SAFETY: what a request passes on is under a lease.
                threads.spawn(move || (0..300).for_each(|_| unsafe { Scope::open().run(|| request(&mut rng)) }));
            }
        });
    }
}

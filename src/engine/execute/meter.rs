//! Counts an evaluator's work and memory, and holds them to the budget.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::model::{Budget, Result, Value, error};

/// The budget is checked after this many units of work. A unit is about one row.
const INTERVAL: u64 = 4096;

/// How deep runs may nest. Each takes some stack, and a thread may have as little as 2 MB.
const DEEPEST: u32 = if cfg!(debug_assertions) { 120 } else { 400 };

/// Every share reads the rows of its first loop whole, so more cores would gain little.
const MOST_CORES: usize = 8;

pub struct Meter {
    budget: Budget,
    work: Cell<u64>,
    next_check: Cell<u64>,
    /// The value of `work` at which the innermost [`Meter::attempt`] is given up.
    fuel_ends: Cell<u64>,
    held: Cell<usize>,
    interned_before: usize,
    depth: Cell<u32>,
    /// For a share of a job: the memory that the whole job holds, and how much of that is this share's.
    shared: Option<(Arc<AtomicUsize>, Cell<usize>)>,
}

/// What the shares of a job are held to together.
pub struct TermsOfShares {
    budget: Budget,
    held: Arc<AtomicUsize>,
}

impl Meter {
    pub fn new(budget: &Budget) -> Meter {
        Meter {
            budget: budget.clone(),
            work: Cell::new(0),
            next_check: Cell::new(0),
            fuel_ends: Cell::new(u64::MAX),
            held: Cell::new(0),
            interned_before: Value::interned_bytes_of_thread(),
            depth: Cell::new(0),
            shared: None,
        }
    }

    pub fn of_share(terms: &TermsOfShares) -> Meter {
        Meter { shared: Some((terms.held.clone(), Cell::new(0))), ..Meter::new(&terms.budget) }
    }

    pub fn terms_of_shares(&self) -> TermsOfShares {
        TermsOfShares { budget: self.budget.clone(), held: Arc::new(self.own_bytes().into()) }
    }

    /// How many cores a job may be shared among. A share is not shared again, and neither is an attempt.
    pub fn cores(&self) -> usize {
        let is_alone = self.shared.is_some() || self.fuel_ends.get() != u64::MAX;
        if is_alone { 1 } else { self.budget.cores().min(MOST_CORES) }
    }

    /// The shares have checked this work, and reported it as progress.
    pub fn add_work_of_shares(&self, work: u64) {
        self.work.set(self.work() + work);
        self.next_check.set(self.next_check.get() + work);
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    #[inline]
    pub fn spend(&self, work: u64) -> Result<()> {
        self.work.set(self.work.get() + work);
        if self.work.get() < self.next_check.get() { Ok(()) } else { self.check() }
    }

    pub fn hold(&self, bytes: usize) {
        self.held.set(self.held.get() + bytes);
    }

    pub fn release(&self, bytes: usize) {
        self.held.set(self.held.get() - bytes);
    }

    /// Checks the budget at once if this many of the bytes that it holds are a lot.
    #[inline]
    pub fn check_room_for(&self, bytes: usize) -> Result<()> {
        if bytes < 1 << 20 { Ok(()) } else { self.check() }
    }

    pub fn check_room_for_more(&self, bytes: usize) -> Result<()> {
        self.hold(bytes);
        let room = self.check_room_for(bytes);
        self.release(bytes);
        room
    }

    /// Runs `job` with at most `fuel` units of work. Returns `None` if it fails or runs out, and an error only if
    /// the whole statement must stop.
    pub fn attempt<T>(&self, fuel: u64, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.fuel_ends.get();
        self.fuel_ends.set(outer.min(self.work().saturating_add(fuel)));
        let outcome = job();
        self.fuel_ends.set(outer);
        self.check()?;
        Ok(outcome.ok())
    }

    pub fn nested<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() == DEEPEST {
            return Err(error!(Limit: clauses_too_deep, most = DEEPEST));
        }
        self.depth.set(self.depth.get() + 1);
        let outcome = job();
        self.depth.set(self.depth.get() - 1);
        outcome
    }

    fn own_bytes(&self) -> usize {
        self.held.get() + Value::interned_bytes_of_thread() - self.interned_before
    }

    #[cold]
    fn check(&self) -> Result<()> {
        self.budget.check()?;
        let own = self.own_bytes();
        self.budget.check_memory(self.shared.as_ref().map_or(own, |(all, noted)| {
            let growth = own.wrapping_sub(noted.replace(own));
            all.fetch_add(growth, Ordering::Relaxed).wrapping_add(growth)
        }))?;
        if self.work() > self.fuel_ends.get() {
            return Err(error!(Limit: attempt_out_of_fuel));
        }
        let last_check = self.next_check.replace(self.work() + INTERVAL).saturating_sub(INTERVAL);
        self.budget.advance(self.work() - last_check);
        Ok(())
    }
}

//! Measures the memory that a thread takes, and holds it to a limit.
//!
//! The allocator does the counting, so nothing that a statement builds can be overlooked. In a program without
//! [`MeteredAllocator`], only what is announced to [`Allowance::check_room_for`] counts.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use super::{Error, Result, error};

thread_local! {
    /// The bytes that the thread has allocated, less those that it has freed.
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
    static IN_FORCE: Cell<Option<Terms>> = const { Cell::new(None) };
}

/// Wraps a global allocator, so that [`Limits::memory`](super::Limits::memory) counts all that a statement allocates.
pub struct MeteredAllocator<A>(pub A);

/// Limits what this thread allocates until it is dropped. One that is made within another has no effect.
pub struct Allowance {
    is_outermost: bool,
}

#[derive(Clone, Copy)]
struct Terms {
    allocated_before: isize,
    limit: usize,
}

impl Allowance {
    pub fn of(limit: usize) -> Allowance {
        let is_outermost = IN_FORCE.get().is_none();
        if is_outermost {
            IN_FORCE.set(Some(Terms { allocated_before: ALLOCATED.get(), limit }));
        }
        Allowance { is_outermost }
    }

    /// How much of this thread's allowance is used; 0 if it has none.
    pub fn used() -> usize {
        IN_FORCE.get().map_or(0, |terms| ALLOCATED.get().wrapping_sub(terms.allocated_before).max(0) as usize)
    }

    pub fn check() -> Result<()> {
        Allowance::check_room_for(0)
    }

    /// Fails unless the thread may allocate this much more.
    pub fn check_room_for(bytes: usize) -> Result<()> {
        match IN_FORCE.get() {
            Some(Terms { limit, .. }) if Allowance::used().saturating_add(bytes) > limit => Err(past_limit(limit)),
            _ => Ok(()),
        }
    }

    /// Ends the limit early. What has been committed must be answered, whatever that takes.
    pub fn lift() {
        IN_FORCE.set(IN_FORCE.get().map(|terms| Terms { limit: usize::MAX, ..terms }));
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        if self.is_outermost {
            IN_FORCE.set(None);
        }
    }
}

pub(super) fn past_limit(limit: usize) -> Error {
    error!(Limit: memory_limit, megabytes = limit >> 20)
}

#[inline]
fn count(allocated: usize, freed: usize) {
    ALLOCATED.set(ALLOCATED.get().wrapping_add_unsigned(allocated).wrapping_sub_unsigned(freed));
}

// SAFETY: every call is passed on unchanged, and counting neither allocates nor panics.
unsafe impl<A: GlobalAlloc> GlobalAlloc for MeteredAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { self.0.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { self.0.dealloc(block, layout) }
    }
}

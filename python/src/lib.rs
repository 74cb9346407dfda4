//! The library's types for Python. The package around this module gives them their public form.

mod calls;
mod frames;
mod replies;
mod session;
mod values;

use std::alloc::System;

use prentice::MeteredAllocator;

#[global_allocator]
static ALLOCATOR: MeteredAllocator<System> = MeteredAllocator(System);

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::frames::Frame;
    #[pymodule_export]
    use super::replies::Reply;
    #[pymodule_export]
    use super::session::Session;
}

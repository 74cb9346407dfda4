//! The files that statements read and write.
//!
//! `files` is the interface to a file system, and `demo` a built-in one. `loader` tracks the files being read,
//! `lessons` their teaching statements, and `outputs` the files to write at the commit.

mod demo;
mod files;
mod lessons;
mod loader;
mod outputs;

pub use demo::{DEMO_SCRIPT, DemoFiles};
pub use files::{Files, LocalFiles, MAX_FILE_BYTES, Publish, io_error};
pub use lessons::Lessons;
pub use loader::{Loader, OpenFile};
pub use outputs::{StagedOutput, publish_all};

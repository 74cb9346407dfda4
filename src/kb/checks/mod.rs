//! What a statement must pass before it runs, and a transaction before it commits.
//!
//! - `permissions`, `integrity`, `keys`, `kinds`, `opinions`, `parameters` and `sums` refuse; `remedies` words the
//!   advice for a clash of facts.
//! - `spellings` and `stale_cases` only add notes.

pub mod integrity;
pub mod keys;
pub mod kinds;
pub mod opinions;
pub mod parameters;
pub mod permissions;
pub mod remedies;
pub mod spellings;
pub mod stale_cases;
pub mod sums;

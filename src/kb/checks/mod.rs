//! What a statement must pass before it runs, and a transaction before it commits.
//!
//! - `permissions`, `integrity`, `kinds`, `sums` and `opinions` refuse; `remedies` words the advice for a clash of
//!   facts.
//! - `spellings` and `stale_cases` only add notes.

pub mod integrity;
pub mod kinds;
pub mod opinions;
pub mod permissions;
pub mod remedies;
pub mod spellings;
pub mod stale_cases;
pub mod sums;

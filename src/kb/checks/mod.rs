//! What a statement must pass before it runs, and a transaction before it commits.

pub mod integrity;
pub mod kinds;
pub mod opinions;
pub mod permissions;
pub mod remedies;
pub mod spellings;
pub mod stale_cases;

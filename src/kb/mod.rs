//! Runs statements as transactions, and returns typed results. It never knows how they are shown.
//!
//! Each room imports only from those above it:
//!
//! | Room | Job |
//! |---|---|
//! | `results` | replies |
//! | `names` | what a written name stands for |
//! | `sources` | the files being read and written |
//! | `history` | states and commits |
//! | `snapshot` | read-only access to a transaction |
//! | `checks` | what statements and commits must pass |
//! | `transaction` | changing the knowledge |
//! | `explain` | rules, proofs and decisions in words |
//! | `commands` | one function for each statement |
//! | `dispatch` | which command runs a statement |
//! | `session` | the public interface, which begins and commits transactions |
//!
//! Two statements serve the dialogues of the front ends:
//!
//! - `explain STEP …` gives `n`, `because` (as it would be typed) and `reason`.
//! - `candidate N.` gives, for a candidate of the last `discover`, a row for each object to tell
//!   apart: `side` (`example` or `exception`), `object` and `other` (as they would be typed; `other`
//!   is the second of a pair, or null), `values` (those known, as typed), `ask` (whether it lacks a
//!   value), `related` (the case's other objects that could be values, as typed), `rule`, `scenario`, `step`,
//!   `text` (the step in the expert's words), `kind`, `feature` (as typed, or null), and `value_kind`
//!   (by the feature's range or column, or null).

mod checks;
mod commands;
mod dispatch;
mod explain;
mod history;
mod names;
mod results;
mod session;
mod snapshot;
mod sources;
mod transaction;

pub use results::{Layout, Reply};
pub use session::Session;
pub use session::check::CheckReport;
pub use session::given_facts::CaseInput;
pub use session::knowledge_base::KnowledgeBase;
pub use session::requests::{CaseDecision, Feedback, FeedbackTarget};
pub use snapshot::access::{Access, UPLOADS};
pub use snapshot::session_state::{CommitOwner, CommitOwnership, SessionState};
pub(crate) use sources::publish_all;
pub use sources::{DEMO_SCRIPT, DemoFiles, Files, LocalFiles, MAX_FILE_BYTES, Publish};

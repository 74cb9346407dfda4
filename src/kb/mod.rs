//! Runs statements as transactions, and returns typed results. It never knows how they are shown.
//!
//! Each room imports only from those above it:
//!
//! | Room | Job |
//! |---|---|
//! | `results` | what statements answer, as typed data |
//! | `names` | what a written name stands for |
//! | `sources` | the files being read and written |
//! | `history` | states and commits |
//! | `snapshot` | read-only access to a transaction |
//! | `checks` | what statements and commits must pass |
//! | `transaction` | changing the knowledge |
//! | `explain` | rules, proofs and decisions as messages |
//! | `commands` | one function for each statement |
//! | `dispatch` | which command runs a statement |
//! | `session` | the public interface, which begins and commits transactions |

mod checks;
mod commands;
mod dispatch;
mod explain;
mod history;
mod names;
pub mod results;
mod session;
mod snapshot;
mod sources;
mod transaction;

pub(crate) use commands::agendas::planning::sum_up_agenda;
pub use session::Session;
pub use session::check::CheckReport;
pub use session::decider::CaseDecision;
pub use session::given_facts::CaseInput;
pub use session::knowledge_base::KnowledgeBase;
pub use session::requests::{Feedback, FeedbackTarget};
pub use snapshot::access::{Access, UPLOADS};
pub use snapshot::session_state::{CommitOwner, CommitOwnership, SessionState};
pub(crate) use sources::publish_all;
pub use sources::{DEMO_SCRIPT, DemoFiles, Files, LocalFiles, MAX_FILE_BYTES, Publish};

pub(crate) use crate::store::{PROMPT_HISTORY, TOKEN_FILES};

//! Runs statements as transactions, and returns typed results. It never knows how they are shown.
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

mod access;
mod adopting;
mod agendas;
mod axioms;
mod bounds;
mod browsing;
mod cases;
mod checking;
mod clashes;
mod comparison;
mod compiling;
mod decisions;
mod declaring;
mod demo;
mod discovering;
mod dispatch;
mod dumping;
mod evidence;
mod export;
mod files;
mod help;
mod history;
mod import;
mod import_context;
mod inquiries;
mod integrity;
mod joining;
mod kinds;
mod lessons;
mod listings;
mod loading;
mod lost_columns;
mod named_agendas;
mod netting;
mod numbering;
mod outputs;
mod previews;
mod queries;
mod reasons;
mod renamer;
mod renaming;
mod reply;
mod restoring;
mod scenarios;
mod senders;
mod serving;
mod session;
mod show;
mod solving;
mod spellings;
mod state;
mod supposing;
mod teaching;
mod transaction;
mod undoing;
mod uses;
mod value_uses;
mod verdicts;
mod vocabulary;
mod voice;
mod why;
mod why_steps;
mod wording;
mod worksheets;

pub use access::{Access, UPLOADS};
pub use checking::Checked;
pub use demo::{DEMO_SCRIPT, DemoFiles};
pub use files::{Files, LocalFiles, MAX_FILE_BYTES, Publish};
pub use inquiries::{Decided, Feedback, Judged};
pub(crate) use outputs::publish_all;
pub use reply::{Layout, Reply};
pub use serving::{Maker, Makers, Recollection};
pub use session::{KnowledgeBase, Session};
pub use supposing::Described;

//! The typed methods of [`Session`](crate::Session) for programs. Each runs one statement, so it gives the answer that
//! the prompt and the server give.

mod decisions;
mod frames;
mod statements;
mod verdicts;

pub use decisions::{Decision, DecisionRule, LearnSettings, LearnedRules, Reason};
pub use frames::{FrameDecisions, FrameSettings};
pub use statements::{ImportSettings, Note, QueryResult};
pub use verdicts::JudgedStep;

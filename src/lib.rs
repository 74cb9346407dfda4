//! Prentice is a knowledge base that you teach. An expert shows it how to reduce a task and corrects
//! it, and it learns readable rules. When no rule can tell a right step from a wrong one, it finds
//! what the ontology lacks, asks for just that, and keeps an audit trail.
//!
//! A [`KnowledgeBase`] holds everything. A [`Session`] runs statements of Prentice's language as
//! transactions, and gives a [`Reply`] for each.
//!
//! ```
//! use prentice::KnowledgeBase;
//!
//! let mut session = KnowledgeBase::in_memory().session("expert");
//! session.run(r#"
//!     task assess(?person) "Assess {?person}".
//!     solution eligible(?person) "{?person} is eligible".
//!     income(ann, 12000). income(bob, 18000). income(cy, 15000).
//!
//!     teach assess(ann) => eligible(ann) because income(ann, 12000).
//!     accept assess(bob) => eligible(bob).
//! "#)?;
//!
//! let steps = session.run("solve assess(cy).")?.remove(0).table;
//! let confidences: Vec<String> = steps.column("confidence").map(ToString::to_string).collect();
//! assert_eq!(confidences, ["sure"]);
//! # Ok::<(), prentice::Error>(())
//! ```
//!
//! A transaction that fails changes nothing, and its [`Error`] says where and why.
//!
//! ```
//! # let mut session = prentice::KnowledgeBase::in_memory().session("expert");
//! let error = session.run("income(ann, 12000).\n?- incom(ann, ?amount).").unwrap_err();
//! assert!(error.message().ends_with("did you mean `income`?"));
//! assert_eq!(error.place().map(|place| (place.line, place.column)), Some((2, 4)));
//! assert!(session.run("?- income(ann, ?amount).").is_err());
//! ```

pub use kb::{Files, KnowledgeBase, Publish, Session};
pub use model::{Cell, Error, ErrorKind, Limits, Place, Table};
pub use render::{Layout, Reply};

// The layers of docs/architecture.md. They are open to the binary, the tests and the benchmarks,
// but are no part of the interface, and change freely.
#[doc(hidden)]
pub mod agenda;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod exchange;
#[doc(hidden)]
pub mod kb;
#[doc(hidden)]
pub mod learn;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod reduce;
#[doc(hidden)]
pub mod remote;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod repl;
#[doc(hidden)]
pub mod server;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod syntax;
mod workbench;

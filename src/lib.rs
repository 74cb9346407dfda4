//! Prentice is a knowledge base that you teach. An expert shows it how to decide a case and corrects it, and it learns
//! readable rules. When no rule can tell a right answer from a wrong one, it finds what the ontology lacks, asks for
//! just that, and keeps an audit trail.
//!
//! A [`KnowledgeBase`] holds everything, and a [`Session`] works on it. This program learns rules from last year's
//! decisions, decides a new case, and gives the reasons:
//!
//! ```
//! use prentice::{Confidence, ImportSettings, KnowledgeBase, LearnSettings, Value};
//!
//! let mut session = KnowledgeBase::in_memory().session("expert");
//! let applicants = ImportSettings { concept: Some("applicant"), key: Some("id"), ..Default::default() };
//! session.import("kb/eligibility/last-year.csv", applicants)?;
//! session.learn("outcome", LearnSettings { using: &["income", "savings", "children"], ..Default::default() })?;
//!
//! let case = [("income", 9_000), ("savings", 500), ("children", 2)].map(|(name, n)| (name, Value::integer(n)));
//! let (decision, reasons) = session.decide_case("outcome", &case)?;
//! assert_eq!(decision.value, Some(Value::name("granted")));
//! assert_eq!(decision.confidence, Confidence::Sure);
//! assert_eq!(reasons[0].text, "The outcome of this is granted (sure).");
//! # Ok::<(), prentice::Error>(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | open a store | [`KnowledgeBase::open`] |
//! | read a spreadsheet or RDF | [`Session::import`] |
//! | import or decide a table in memory | [`Session::import_frame`], [`Session::decide_frame`] |
//! | ask about the facts | [`Session::query`] |
//! | learn rules | [`Session::learn`] |
//! | decide | [`Session::decide`], [`Session::decide_case`] |
//! | choose among published versions | [`Session::set_version`] |
//! | give the reasons | [`Session::explain`] |
//! | give and list verdicts | [`Session::accept`], [`Session::reject`], [`Session::verdicts`] |
//! | do anything else | [`Session::run`], [`Session::run_with`] |
//!
//! [`Session::run`] takes any statements of Prentice's language, and gives a [`Reply`] for each.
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
//! Each call is one transaction. If it fails, it changes nothing, and its [`Error`] says where and why.
//!
//! ```
//! # let mut session = prentice::KnowledgeBase::in_memory().session("expert");
//! let error = session.run("income(ann, 12000).\n?- incom(ann, ?amount).").unwrap_err();
//! assert_eq!(error.code(), "predicate_undefined");
//! assert!(error.message().ends_with("did you mean `income`?"));
//! assert_eq!(error.place().map(|place| (place.line, place.column)), Some((2, 4)));
//! assert!(session.run("?- income(ann, ?amount).").is_err());
//! ```

#![forbid(missing_docs)]
#![allow(rustdoc::private_intra_doc_links)]

pub use exchange::Frame;
pub use jiff::Timestamp;
pub use jiff::civil::Date;
pub use kb::{Files, KnowledgeBase, Publish, Session};
pub use library::{
    Decision, DecisionRule, FrameDecisions, FrameSettings, ImportSettings, JudgedStep, LearnSettings, LearnedRules,
    Note, QueryResult, Reason,
};
pub use model::{
    Cell, Confidence, Datum, Error, ErrorKind, Instant, Kind, Limits, MeteredAllocator, Need, Place, Row, Table, Value,
    Verdict, Version,
};
pub use render::{Layout, Reply};
pub use rust_decimal::Decimal;

// The layers of docs/architecture.md. The hidden ones are open to the binary, the tests and the benchmarks, but they are
// no part of the interface, and change freely.
#[doc(hidden)]
pub mod agenda;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod engine;
#[cfg(not(doc))]
#[doc(hidden)]
pub mod exchange;
#[cfg(not(doc))]
#[doc(hidden)]
pub mod kb;
#[doc(hidden)]
pub mod learn;
mod library;
#[cfg(not(doc))]
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod reduce;
#[doc(hidden)]
pub mod remote;
#[cfg(not(doc))]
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

// `missing_docs` skips hidden modules. So `cargo doc` sees these as private, and checks the types that they export above.
#[cfg(doc)]
mod exchange;
#[cfg(doc)]
mod kb;
#[cfg(doc)]
mod model;
#[cfg(doc)]
mod render;

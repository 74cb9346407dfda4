//! Plain data: values, facts, the ontology, rules, cases and changes.
//!
//! Nothing here reads a file or knows the language's syntax. The store has its own types, so renaming or reordering a
//! field here does not change what is on disk.
//!
//! | Files | Contents |
//! |---|---|
//! | `value`, `fact`, `logic` | values, facts and their origins, and Datalog literals and clauses |
//! | `declaration`, `ontology`, `feature_schema` | declarations, their index, and the constraints on one feature |
//! | `rule`, `case`, `outcome`, `agenda` | rules with their bounds, judged steps, learned rule lists, named agendas |
//! | `version` | published versions of an outcome |
//! | `teachings` | the index of all taught records |
//! | `change` | additions, removals and commits |
//! | `error`, `message`, `field`, `table` | errors, messages and rows of results, before they are worded |
//! | `budget`, `memory` | a statement's limits, and the count of what it allocates |
//! | `import`, `tree` | the options of `import`, a generic form of any record |

mod agenda;
mod budget;
mod case;
mod cases;
mod change;
mod declaration;

mod error;
mod fact;
mod feature_schema;
mod field;
mod import;

mod logic;
mod memory;
mod message;
mod ontology;
mod outcome;
mod rule;
mod table;
mod teachings;
mod tree;
mod value;
mod version;

pub use agenda::{AgendaItems, AgendaProgress, NamedAgenda};
pub use budget::{Budget, Limits, Supervisor};
pub use case::{
    Audit, CandidateKind, Case, CaseKind, Dismissal, ExceptBinding, Ground, Need, Objects, Observation, Offer,
    RecordedBinding, RecordedValue, Stamp, Verdict,
};
pub use cases::Cases;
pub use change::{Change, Commit, Direction, Record, Renaming};
pub use declaration::{
    Claim, DatedValue, Declaration, Expectation, Opinion, Quality, Range, Schedule, TableLayout, TaskWording,
};
pub use error::{Circumstances, Error, ErrorKind, Place, Result, nearest};
pub use fact::{Fact, FactBatch, MAX_ARITY, Origin, Predicate, Scenario, Source, Values};
pub use feature_schema::{FeatureSchema, Kinds};
pub use field::{Abbreviate, Abbreviations, Field};
pub use import::{
    ColumnRole, DateOrder, DecimalMark, FormerImport, HeaderRow, ImportOptions, Notation, Quotes, RememberedTable,
};
pub use logic::{
    Aggregate, Aggregator, Atom, Binding, Clause, Comparator, Conditional, Expr, Function, Literal, Term, Var,
    compile_pattern, parse_pattern,
};
pub use memory::{Allowance, MeteredAllocator};
pub use message::Message;
pub(crate) use message::{error_ as error, message};
pub use ontology::Ontology;
pub use outcome::{Categories, EvidenceLimits, ListedRule, Outcome, OutcomeDefinition, Outlook, RuleList};
pub use rule::{
    Bounds, Check, Condition, Confidence, LearnedFeature, Piece, Provenance, Rule, Step, StepPattern, Template, Test,
};
pub use table::{Cell, Row, Table};
pub use teachings::Teachings;
pub use tree::Tree;
pub use value::{Datum, Instant, Kind, Lease, Scope, Value};
pub use version::{PublishedVersion, Version};

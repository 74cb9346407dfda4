//! Facts, and where they were stated.

use std::fmt;

use smallvec::SmallVec;

use super::Value;

/// The most columns that a relation may have.
pub const MAX_ARITY: usize = 8;

pub type Values = SmallVec<[Value; 4]>;

/// A concept (one argument), a feature (two) or a plain relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Predicate {
    pub name: Value,
    pub arity: u8,
}

impl Predicate {
    /// The predicate that stores known absences as ordinary facts: `no f(x)` is the row `(f, x)`.
    pub const ABSENT: Predicate = Predicate::feature(Value::ABSENT);
    /// The row `(subject, feature, value, literal)` keeps the RDF literal that a number, date or
    /// truth value was read from, where exporting the value alone would lose its datatype or spelling.
    pub const SPELLING: Predicate = Predicate { name: Value::SPELLING, arity: 4 };

    pub const fn concept(name: Value) -> Predicate {
        Predicate { name, arity: 1 }
    }

    pub const fn feature(name: Value) -> Predicate {
        Predicate { name, arity: 2 }
    }

    /// `owl:sameAs`: its two arguments name one object.
    pub fn same_as() -> Predicate {
        Predicate::feature(Value::iri("http://www.w3.org/2002/07/owl#sameAs"))
    }

    /// `rdf:type` as a feature, which other features may be below. Its own triples are stored as concepts.
    pub fn rdf_type() -> Predicate {
        Predicate::feature(Value::iri("http://www.w3.org/1999/02/22-rdf-syntax-ns#type"))
    }

    /// `rdfs:label`
    pub fn label() -> Predicate {
        Predicate::feature(Value::iri("http://www.w3.org/2000/01/rdf-schema#label"))
    }

    /// The column of the object that a row is about. `no f(x)` is stored as the row `(f, x)`.
    pub(crate) fn subject_column(self) -> usize {
        usize::from(self == Predicate::ABSENT)
    }

    /// Whether Prentice defines it, and not the user.
    pub fn is_internal(self) -> bool {
        self == Predicate::ABSENT || self == Predicate::SPELLING
    }
}

/// A name with values for arguments: a fact, or a task or solution about particular objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fact {
    pub name: Value,
    pub values: Values,
}

impl Fact {
    pub fn new(name: Value, values: impl IntoIterator<Item = Value>) -> Fact {
        Fact { name, values: values.into_iter().collect() }
    }

    /// `no feature(subject)`.
    pub fn absence(feature: Value, subject: Value) -> Fact {
        Fact::new(Value::ABSENT, [feature, subject])
    }

    pub fn predicate(&self) -> Predicate {
        Predicate { name: self.name, arity: self.values.len() as u8 }
    }

    /// The feature and the subject that the fact is about: `(f, x)` for both `f(x, v)` and `no f(x)`.
    pub fn topic(&self) -> (Value, Value) {
        match self.predicate() {
            Predicate::ABSENT => (self.values[0], self.values[1]),
            _ => (self.name, self.values[0]),
        }
    }
}

/// A named layer of facts. The facts of [`Scenario::SHARED`] also hold in every other scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scenario(pub Value);

impl Scenario {
    pub const SHARED: Scenario = Scenario(Value::SHARED);

    /// The layers whose facts hold in this scenario.
    pub fn layers(self) -> impl Iterator<Item = Scenario> {
        std::iter::once(self).chain((self != Scenario::SHARED).then_some(Scenario::SHARED))
    }
}

/// The owner of a fact or declaration: a file, identified by its path, or [`Source::TYPED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source(Value);

impl Source {
    /// The source of whatever was typed, taught or elicited. Reading a file again never retracts it.
    pub const TYPED: Source = Source(Value::EMPTY_TEXT);

    pub fn file(path: &str) -> Source {
        Source(Value::text(path))
    }

    /// Stands for the request that gives a fact which is not stored.
    pub fn request() -> Source {
        Source::file("the request")
    }

    pub fn path(self) -> Option<&'static str> {
        self.0.as_str().filter(|path| !path.is_empty())
    }

    /// The last part of the path. Both `/` and `\` separate, as the path may have been recorded on another system.
    pub fn file_name(self) -> Option<&'static str> {
        self.path()?.rsplit(['/', '\\']).next()
    }
}

/// Where something was stated. Sorting clauses by origin gives their order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    /// For a declaration in a file: 1 if that file was loaded first, 2 if second, and so on. Otherwise 0.
    pub file_rank: u32,
    pub source: Source,
    /// Counted from 1. It is 0 if there is no line, as for typed statements.
    pub line: u32,
    /// Orders the clauses of one predicate that have the same source and line.
    pub turn: u32,
}

impl Origin {
    pub const TYPED: Origin = Origin::at(Source::TYPED, 0);

    pub const fn at(source: Source, line: u32) -> Origin {
        Origin { file_rank: 0, source, line, turn: 0 }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.source.path(), self.line) {
            (None, _) => out.write_str("typed"),
            (Some(path), 0) => out.write_str(path),
            (Some(path), line) => write!(out, "{path}:{line}"),
        }
    }
}

/// Facts of one predicate, scenario and source, packed row after row.
///
/// Invariant: `values.len() == lines.len() * predicate.arity`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FactBatch {
    pub scenario: Scenario,
    pub source: Source,
    pub predicate: Predicate,
    pub values: Vec<Value>,
    pub lines: Vec<u32>,
}

impl FactBatch {
    pub fn new(scenario: Scenario, source: Source, predicate: Predicate) -> FactBatch {
        FactBatch { scenario, source, predicate, values: Vec::new(), lines: Vec::new() }
    }

    pub fn of(scenario: Scenario, fact: &Fact, origin: Origin) -> FactBatch {
        let mut batch = FactBatch::new(scenario, origin.source, fact.predicate());
        batch.push(&fact.values, origin.line);
        batch
    }

    pub fn push(&mut self, row: &[Value], line: u32) {
        debug_assert_eq!(row.len(), usize::from(self.predicate.arity));
        self.values.extend_from_slice(row);
        self.lines.push(line);
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether the invariant holds, and the arity is one that a relation may have.
    pub fn is_well_formed(&self) -> bool {
        let arity = usize::from(self.predicate.arity);
        (1..=MAX_ARITY).contains(&arity) && self.values.len() == self.len() * arity
    }

    /// Each row with its line.
    pub fn rows(&self) -> impl Iterator<Item = (&[Value], u32)> {
        let arity = usize::from(self.predicate.arity);
        self.lines.iter().enumerate().map(move |(row, &line)| (&self.values[row * arity..][..arity], line))
    }
}

//! The stored types that formats 1 and 2 share.
//!
//! They are frozen, as existing stores depend on them. Only two changes are allowed: adding a variant at the end of an
//! enum, and updating the model's name to the right of `=` or `as`.

use std::collections::BTreeMap;

pub use super::values::Var;
use super::wire::{FromModel, IntoModel, convert, wire};
use crate::model;
pub use crate::model::Value;
use crate::store;

// Commits and facts.
wire! {
    struct Entry = store::Entry {
        number: u64, stamp: Stamp, summary: String, undoes: Option<u64>, added: u64, removed: u64,
    }
    struct Stamp = model::Stamp { seconds: i64, author: String }
    enum Direction = model::Direction { Add, Remove }
    struct Predicate = model::Predicate { name: Value, arity: u8 }
    struct Fact = model::Fact { name: Value, values: Vec<Value> }
    struct FactBatch = model::FactBatch {
        scenario: Value, source: Value, predicate: Predicate, values: Vec<Value>, lines: Vec<u32>,
    }
}

// Conditions.
wire! {
    enum Term = model::Term { Var(var: Var), Value(value: Value) }
    struct Atom = model::Atom { name: Value, terms: Vec<Term> }
    enum Literal = model::Literal {
        Atom(atom: Atom),
        Not(body: Vec<Literal>),
        Compare(left: Expr, comparator: Comparator, right: Expr),
        Aggregate(aggregate: Aggregate),
        // Since format 2.
        Or(alternatives: Vec<Vec<Literal>>),
    }
    struct Aggregate = model::Aggregate { result: Term, aggregator: Aggregator, terms: Vec<Term>, body: Vec<Literal> }
    enum Aggregator = model::Aggregator { Count, Sum, Min, Max, Mean, SumDistinct, MeanDistinct }
    enum Comparator = model::Comparator { Equal, NotEqual, Less, AtMost, Greater, AtLeast }
    enum Expr = model::Expr { Term(term: Term), Apply(function: Function, arguments: Vec<Expr>) }
    enum Function = model::Function {
        Add, Subtract, Multiply, Divide, Negate, Abs, Round, Floor, Ceil, Mod,
        Year, Month, Day, Date, AddMonths, AddYears, MonthsBetween, YearsBetween,
        Concat, Length, Lower, Upper, Substring, Position, Text, Name, Number,
        // Since format 2.
        HoursBetween,
        Min, Max, Pow, Matches, Parameter(name: Value),
    }
}

// Declarations.
wire! {
    enum Declaration<P: model::Provenance> = model::Declaration {
        Prefix { prefix: String, iri: String },
        Scenario(scenario: Value),
        Relation(predicate: Predicate),
        Concept(name: Value),
        Subconcept { concept: Value, parent: Value },
        Feature(name: Value),
        Subfeature { feature: Value, parent: Value },
        Domain { feature: Value, concept: Value },
        Range { feature: Value, range: Range },
        ImpliedDomain { feature: Value, concept: Value },
        ImpliedRange { feature: Value, concept: Value },
        Quality { feature: Value, quality: Quality },
        Inverse { feature: Value, of: Value },
        Clause(clause: Clause),
        Task(wording: Wording),
        Solution(wording: Wording),
        Rule(rule: Rule<P>),
        Opinion(opinion: Opinion),
        Table(layout: TableLayout),
        // Since format 2.
        OpenConcept(name: Value),
        Key { relation: Predicate, columns: Vec<u8> },
        Parameter(dated: DatedValue),
        Expectation(test: Expectation),
    }
    struct DatedValue = model::DatedValue { name: Value, scenario: Value, from: Option<Value>, value: Value }
    struct Expectation = model::Expectation { claim: Claim, given: Vec<Fact>, scenario: Value }
    enum Claim = model::Claim { Conditions(body: Vec<Literal>), Step { step: Step, is_proposed: bool } }
    enum Range = model::Range { Concept(concept: Value), Kind(kind: Kind) }
    enum Kind = model::Kind { Name, Number, Date, Text }
    enum Quality = model::Quality { Single, Open, Symmetric, Transitive }
    struct Clause = model::Clause { head: Atom, body: Vec<Literal> }
    struct Wording = model::TaskWording { name: Value, parameters: Vec<Var>, template: Vec<Piece> }
    enum Piece = model::Piece { Words(words: String), Term(term: Term) }
    struct Opinion = model::Opinion { ranking: Vec<Vec<Term>>, weight: Value, adjacent: bool, when: Vec<Literal> }
    struct TableLayout = model::TableLayout {
        concept: Value, key: Option<String>, columns: Vec<(String, Predicate, Kind)>,
    }
}

convert! {
    [] Vec<Piece> = model::Template:
        |template| FromModel::from_model(&template.0),
        |pieces| model::Template(pieces.into_model());
}

// Rules.
wire! {
    struct Rule<P: model::Provenance> = model::Rule {
        name: Value,
        provenance: P,
        step: StepPattern,
        question: Option<Vec<Piece>>,
        answer: Option<Vec<Piece>>,
        tags: Vec<Value>,
        main: Condition,
        except_when: Vec<Condition>,
    }
    struct StepPattern = model::StepPattern { task: Atom, then: Vec<Atom> }
    struct Condition = model::Condition { relations: Vec<Literal>, bounds: Option<Bounds> }
    struct Bounds = model::Bounds { lower: Vec<Test>, upper: Vec<Vec<Test>> }
    struct Test = model::Test { var: Var, check: Check }
    enum Check = model::Check {
        Is(concept: Value),
        Compares(comparator: Comparator, value: Value),
        OneOf(values: Vec<Value>),
    }
}

// The parts of a case.
wire! {
    struct Step = model::Step { task: Fact, then: Vec<Fact> }
    enum Verdict = model::Verdict { Accepted, Rejected }
    struct Observation = model::Observation { rule: Value, sightings as bindings: Vec<Sighting> }
    struct Sighting = model::RecordedBinding { objects: BTreeMap<Var, Seen>, excepts: Vec<ExceptSighting>, waiting: Vec<Need> }
    struct ExceptSighting = model::ExceptBinding { condition: u32, objects: BTreeMap<Var, Seen>, explains: bool }
    struct Seen = model::RecordedValue { value: Value, concepts: Vec<Value> }
    struct Need = model::Need { feature: Value, subject: Value }
}

// Other records.
wire! {
    enum Offer = model::Offer {
        Existing { rule: Value, name: Value },
        NewFeature { rule: Value, vars: Vec<Var> },
        NewConcept { rule: Value, var: Var },
        Pair { rule: Value, names: [Value; 2] },
    }
    struct LearnedFeature = model::LearnedFeature {
        name: Value,
        lower_domain: Vec<Value>,
        upper_domain: Vec<Value>,
        lower_range: Vec<Range>,
        upper_range: Vec<Range>,
    }
    struct NamedAgenda = model::NamedAgenda { name: Value, scenario: Value, items: AgendaItems, order: Vec<Value> }
    enum AgendaItems = model::AgendaItems { Listed(items: Vec<Value>), Matching(var: Var, body: Vec<Literal>) }
    struct AgendaProgress = model::AgendaProgress { name: Value, taken: u32, penalty: Value }
    struct Renaming = model::Renaming { source: Value, from: Value, to: Value }
}

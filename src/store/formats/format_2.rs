//! The stored types of the present format, besides those in `common`.

use super::common::*;
use super::wire::{FromModel, IntoModel, wire};
use crate::model;

wire! {
    enum Change = model::Change {
        Facts(direction: Direction, batch: FactBatch),
        Declaration(direction: Direction, declaration: Declaration<Provenance>, origin: Origin),
        Record(direction: Direction, record: Record),
    }
    struct Origin = model::Origin { file_rank: u32, source: Value, line: u32, turn: u32 }
    enum Record = model::Record {
        Rule(rule: Rule<Provenance>),
        Case(case: Case),
        Audit(audit: Audit),
        Dismissal(dismissal: Dismissal),
        Feature(feature: LearnedFeature),
        Lesson { source: Value, text: String },
        Home { source: Value, scenario: Value },
        Agenda(agenda: NamedAgenda),
        AgendaProgress(progress: AgendaProgress),
        Renaming(renaming: Renaming),
        Outcome(definition: OutcomeDefinition),
        Address { source: Value, path: String },
        Version(version: PublishedVersion),
        Tables { source: Value, tables: Vec<RememberedTable> },
    }
    struct PublishedVersion = model::PublishedVersion {
        outcome: Value, number: u32, stamp: Stamp, source: Value, contents: Vec<Change>,
    }
    struct RememberedTable = model::RememberedTable {
        options: String, header: Option<u32>, skipped: Vec<(u32, u32)>, notations: Vec<Notation>,
    }
    struct Notation = model::Notation { header: String, mark: Option<DecimalMark>, order: Option<DateOrder> }
    enum DecimalMark = model::DecimalMark { Point, Comma }
    enum DateOrder = model::DateOrder { DayFirst, MonthFirst }
    enum Provenance = model::Provenance {
        Written,
        Taught { explained: u32 },
        Learned { fixed: u32 },
        Edited { fixed: u32 },
    }
    struct Case = model::Case {
        scenario: Value,
        step: Step,
        verdict: Verdict,
        kind: CaseKind,
        stamp: Stamp,
        observations: Vec<Observation>,
        grounds: Vec<Ground>,
    }
    enum CaseKind = model::CaseKind { Judged, PastDecision }
    struct Ground = model::Ground { pattern: Atom, facts: Vec<Fact> }
    struct Audit = model::Audit {
        number: u32,
        feature: Value,
        stamp: Stamp,
        facts: Vec<Fact>,
        eliminated: Vec<(Value, Step)>,
        left: Vec<(Value, Step)>,
        accuracy: Option<u16>,
        before: Rule<Provenance>,
        after: Rule<Provenance>,
    }
    struct Dismissal = model::Dismissal { offer: Offer, exceptions: Vec<(Value, Step)> }
    struct OutcomeDefinition = model::OutcomeDefinition { outcome: Outcome, stored_in: Vec<Value>, lists: Vec<RuleList> }
    struct Outcome = model::Outcome { feature: Value, task: Value, solution: Value }
    struct RuleList = model::RuleList {
        concept: Value,
        scenario: Value,
        rules: Vec<ListedRule>,
        values: Vec<Value>,
        categories: Vec<Categories>,
        accuracy: Option<u16>,
        outlook: Option<Outlook>,
        evidence: EvidenceLimits,
    }
    struct ListedRule = model::ListedRule { name: Value, sure_if: Vec<Vec<Literal>>, as_learned: Option<Vec<Literal>> }
    struct Outlook = model::Outlook { accuracy: u16, is_confirmed: bool }
    struct Categories = model::Categories { feature: Value, values: Vec<Value> }
    struct EvidenceLimits = model::EvidenceLimits { using: Vec<Value>, ignoring: Vec<Value>, left_out: Vec<Value>, adopted: Vec<Value> }
}

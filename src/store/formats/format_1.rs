//! The stored types of format 1, besides those in `common`. They are frozen, and only read.

use serde::{Deserialize, Serialize};

use super::common::*;
use super::wire::IntoModel;
use crate::model;
use crate::store::formats::old_changes::{LeadingRule, OldChange, OldOutcome};

/// Format 1 had no kind of case. It marked a past decision by giving it this author.
const PAST_DECISIONS: &str = "past decisions";

#[derive(Serialize, Deserialize)]
pub enum Change {
    Facts(Direction, FactBatch),
    Declaration(Direction, Declaration<Provenance>, Origin),
    Record(Direction, Record),
}

#[derive(Serialize, Deserialize)]
pub struct Origin {
    source: Value,
    /// For a typed clause, this holds its `turn` instead of a line.
    line: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Record {
    Rule(Rule<Provenance>),
    Case(Case),
    Audit(Audit),
    Dismissal(Offer),
    Feature(LearnedFeature),
    Lesson { source: Value, text: String },
    Home { source: Value, scenario: Value },
    Agenda(NamedAgenda),
    AgendaProgress(AgendaProgress),
    Renaming(Renaming),
    Ensemble(Ensemble),
}

#[derive(Serialize, Deserialize)]
pub enum Provenance {
    Written,
    Taught { explained: u32 },
    Induced,
}

#[derive(Serialize, Deserialize)]
pub struct Case {
    scenario: Value,
    step: Step,
    verdict: Verdict,
    stamp: Stamp,
    observations: Vec<Observation>,
    grounds: Vec<Fact>,
}

#[derive(Serialize, Deserialize)]
pub struct Audit {
    feature: Value,
    stamp: Stamp,
    facts: Vec<Fact>,
    eliminated: Vec<(Value, Step)>,
    before: Rule<Provenance>,
    after: Rule<Provenance>,
}

#[derive(Serialize, Deserialize)]
pub struct Ensemble {
    outcome: Value,
    scope: Vec<Value>,
    ignoring: Vec<Value>,
    left_out: Vec<Value>,
    stored_in: Vec<Value>,
    /// The rules of the leading list, followed by those that were kept from earlier lists.
    rules: Vec<InducedRule>,
    vote: Vote,
}

#[derive(Serialize, Deserialize)]
struct InducedRule {
    name: Value,
    found: u32,
}

#[derive(Serialize, Deserialize)]
struct Vote {
    values: Vec<Value>,
    tests: Vec<Vec<Literal>>,
    /// The lists that vote. The first is the leading list, which `rules` showed.
    lists: Vec<RuleList>,
    /// Indexes into `tests`, of the tests that detect a value which no example had.
    strange: Vec<u32>,
    sure: u32,
}

#[derive(Serialize, Deserialize)]
struct RuleList {
    weight: u32,
    rules: Vec<Voter>,
}

#[derive(Serialize, Deserialize)]
struct Voter {
    /// Positions in the vote's `tests`.
    tests: Vec<u32>,
    value: u32,
    weight: u32,
}

impl Change {
    /// `None` if the record is inconsistent.
    pub fn read(self) -> Option<OldChange> {
        Some(OldChange::Plain(match self {
            Change::Facts(direction, batch) => model::Change::Facts(direction.into_model(), batch.into_model()),
            Change::Declaration(direction, declaration, origin) => {
                model::Change::Declaration(direction.into_model(), declaration.into_model(), origin.into_model())
            }
            Change::Record(direction, record) => return record.read(direction.into_model()),
        }))
    }
}

impl Record {
    pub fn read(self, direction: model::Direction) -> Option<OldChange> {
        let record = match self {
            Record::Rule(rule) => model::Record::Rule(rule.into_model()),
            Record::Case(case) => model::Record::Case(case.into_model()),
            Record::Audit(audit) => model::Record::Audit(audit.into_model()),
            Record::Dismissal(offer) => {
                model::Record::Dismissal(model::Dismissal { offer: offer.into_model(), exceptions: Vec::new() })
            }
            Record::Feature(feature) => model::Record::Feature(feature.into_model()),
            Record::Lesson { source, text } => model::Record::Lesson { source: source.into_model(), text },
            Record::Home { source, scenario } => {
                model::Record::Home { source: source.into_model(), scenario: scenario.into_model() }
            }
            Record::Agenda(agenda) => model::Record::Agenda(agenda.into_model()),
            Record::AgendaProgress(progress) => model::Record::AgendaProgress(progress.into_model()),
            Record::Renaming(renaming) => model::Record::Renaming(renaming.into_model()),
            Record::Ensemble(ensemble) => return Some(OldChange::Outcome(direction, ensemble.without_rivals()?)),
        };
        Some(OldChange::Plain(model::Change::Record(direction, record)))
    }
}

impl Ensemble {
    fn without_rivals(self) -> Option<OldOutcome> {
        let tests: Vec<Vec<model::Literal>> = self.vote.tests.into_model();
        let tests_at = |positions: &[u32]| -> Option<Vec<_>> {
            positions.iter().map(|&position| tests.get(position as usize).cloned()).collect()
        };
        let voters = &self.vote.lists.first()?.rules;
        let (leading, kept) = self.rules.split_at_checked(voters.len())?;
        let leading = leading.iter().zip(voters).map(|(rule, voter)| {
            Some(LeadingRule { name: rule.name, found: rule.found, tests: tests_at(&voter.tests)?.concat() })
        });
        Some(OldOutcome {
            feature: self.outcome,
            scope: self.scope,
            ignoring: self.ignoring,
            left_out: self.left_out,
            stored_in: self.stored_in,
            leading: leading.collect::<Option<_>>()?,
            kept: kept.iter().map(|rule| (rule.name, rule.found)).collect(),
            values: self.vote.values,
            unseen_tests: tests_at(&self.vote.strange)?,
        })
    }
}

impl IntoModel<model::Origin> for Origin {
    fn into_model(self) -> model::Origin {
        match self.source.into_model() {
            model::Source::TYPED => model::Origin { turn: self.line, ..model::Origin::TYPED },
            file => model::Origin::at(file, self.line),
        }
    }
}

impl IntoModel<model::Provenance> for Provenance {
    fn into_model(self) -> model::Provenance {
        match self {
            Provenance::Written => model::Provenance::Written,
            Provenance::Taught { explained } => model::Provenance::Taught { explained },
            // `fixed` depends on the rule's list, so the upgrade fills it in later.
            Provenance::Induced => model::Provenance::Learned { fixed: 0 },
        }
    }
}

impl IntoModel<model::Case> for Case {
    fn into_model(self) -> model::Case {
        let is_past = self.stamp.author == PAST_DECISIONS && self.grounds.is_empty();
        model::Case {
            scenario: self.scenario.into_model(),
            step: self.step.into_model(),
            verdict: self.verdict.into_model(),
            kind: if is_past { model::CaseKind::PastDecision } else { model::CaseKind::Judged },
            stamp: self.stamp.into_model(),
            observations: self.observations.into_model(),
            grounds: self.grounds.into_iter().map(|fact| model::Ground::of(fact.into_model())).collect(),
        }
    }
}

impl IntoModel<model::Audit> for Audit {
    /// The record's `number` is left at 0, for the upgrade to fill in.
    fn into_model(self) -> model::Audit {
        let [mut before, mut after]: [model::Rule; 2] = [self.before, self.after].into_model();
        if let model::Provenance::Learned { .. } = before.provenance {
            let fixed = before.main.relations.len().min(after.main.relations.len()) as u32;
            before.provenance = model::Provenance::Learned { fixed };
            after.provenance = model::Provenance::Edited { fixed };
        }
        model::Audit {
            number: 0,
            feature: self.feature,
            stamp: self.stamp.into_model(),
            facts: self.facts.into_model(),
            eliminated: self.eliminated.into_model(),
            left: Vec::new(),
            accuracy: None,
            before,
            after,
        }
    }
}

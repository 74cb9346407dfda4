//! Converts the changes of format 1 to those of the present model.
//!
//! Changes cannot be converted one by one: a learned rule depends on its list, and a verdict on its rule. So the
//! converter replays the old state, derives the new state from it after each commit, and emits the difference. A
//! converted commit therefore adds only what was absent and removes only what was present, and a dump converts to the
//! same state as the history that led to it.
//!
//! `lists`, `cases`, `audits`, `dismissals` and `origins` each convert one kind of data. `past_decisions` tracks the
//! facts they need.

mod audits;
mod cases;
mod dismissals;
mod lists;
mod origins;
mod past_decisions;

use std::collections::{BTreeMap, BTreeSet};

use super::formats::old_changes::{OldChange, OldOutcome};
use super::formats::read_format_1_record;
use crate::model::{
    Change, Direction, Ontology, Record, Result, Scenario, Source, Step, Teachings, Tree, Value, error,
};
use audits::Audits;
use lists::Lists;
use origins::Origins;
use past_decisions::PastDecisions;

/// The files and outcomes that occur anywhere in the history. A first pass collects them, before any commit is
/// converted.
#[derive(Default)]
pub(super) struct HistorySurvey {
    files: BTreeSet<Source>,
    outcomes: BTreeSet<Value>,
}

impl HistorySurvey {
    pub(super) fn note(&mut self, changes: &[OldChange]) {
        for change in changes {
            match change {
                OldChange::Plain(Change::Declaration(.., origin)) if origin.source != Source::TYPED => {
                    self.files.insert(origin.source);
                }
                OldChange::Outcome(_, outcome) => self.outcomes.extend([outcome.feature]),
                OldChange::Plain(_) => {}
            }
        }
    }
}

/// The state in format 1.
struct OldState {
    ontology: Ontology,
    /// Every record except the audit records and the outcomes.
    teachings: Teachings,
    outcomes: BTreeMap<Value, OldOutcome>,
    past_decisions: PastDecisions,
}

type CaseKey = (Step, Scenario);

pub(super) struct Converter {
    old: OldState,
    origins: Origins,
    audits: Audits,
    lists: Lists,
    /// The converted cases, by the keys that they had in format 1.
    cases: BTreeMap<CaseKey, Record>,
    dismissals: Vec<Record>,
}

impl Converter {
    pub(super) fn new(survey: HistorySurvey) -> Converter {
        let old = OldState {
            ontology: Ontology::default(),
            teachings: Teachings::default(),
            outcomes: BTreeMap::new(),
            past_decisions: PastDecisions::of(survey.outcomes),
        };
        let origins = Origins::of(survey.files);
        Converter {
            old,
            origins,
            audits: Audits::default(),
            lists: Lists::default(),
            cases: BTreeMap::new(),
            dismissals: Vec::new(),
        }
    }

    /// Converts the next commit's changes. Removals come first in the result, as in every commit.
    pub(super) fn convert(&mut self, changes: Vec<OldChange>) -> Vec<Change> {
        let (mut converted, mut audits) = (Vec::new(), Vec::new());
        let (mut rules, mut cases, mut affects_lists) = (BTreeSet::new(), BTreeSet::new(), false);
        for change in changes {
            affects_lists |= self.old.apply(&change);
            match change {
                OldChange::Outcome(Direction::Add, outcome) => drop(self.old.outcomes.insert(outcome.feature, outcome)),
                OldChange::Outcome(Direction::Remove, outcome) => drop(self.old.outcomes.remove(&outcome.feature)),
                OldChange::Plain(Change::Declaration(direction, declaration, origin)) => {
                    converted.extend(self.origins.convert(direction, declaration, origin));
                }
                OldChange::Plain(Change::Record(direction, Record::Audit(audit))) => audits.push((direction, audit)),
                OldChange::Plain(Change::Record(_, Record::Case(case))) => {
                    cases.insert((case.step.clone(), case.scenario));
                }
                OldChange::Plain(Change::Record(_, Record::Rule(rule))) if lists::is_learned(&rule) => {
                    rules.insert(rule.name);
                }
                OldChange::Plain(Change::Record(_, Record::Dismissal(_))) => {}
                OldChange::Plain(change) => converted.push(change),
            }
        }
        converted.extend(self.origins.changed_clauses());
        converted.extend(self.audits.convert(audits));
        if affects_lists {
            let earlier = std::mem::replace(&mut self.lists, Lists::of(&self.old));
            converted.extend(difference(&earlier.records, &self.lists.records, record_change));
            let moved = self.lists.outcome_of.iter().filter(|(rule, now)| earlier.outcome_of.get(rule) != Some(now));
            rules.extend(moved.map(|(&rule, _)| rule));
        }
        let observing = rules.into_iter().flat_map(|rule| self.old.teachings.cases.of_rule(rule));
        cases.extend(observing.map(|case| (case.step.clone(), case.scenario)));
        for key in cases {
            let old = self.old.teachings.cases.get(key.1, &key.0);
            let now = old.map(|case| Record::Case(cases::convert(case, &self.old, &self.lists).into()));
            let before = match now.clone() {
                Some(case) => self.cases.insert(key, case),
                None => self.cases.remove(&key),
            };
            converted.extend(difference(before.as_slice(), now.as_slice(), record_change));
        }
        let earlier = std::mem::replace(&mut self.dismissals, dismissals::convert(&self.old, &self.cases));
        converted.extend(difference(&earlier, &self.dismissals, record_change));
        converted.sort_by_key(|change| change.direction() == Direction::Add);
        converted
    }
}

impl OldState {
    /// Applies the change, unless it is to an outcome or an audit record. Returns whether it can affect a learned list.
    fn apply(&mut self, change: &OldChange) -> bool {
        match change {
            OldChange::Plain(Change::Facts(direction, batch)) => return self.past_decisions.apply(*direction, batch),
            OldChange::Plain(Change::Declaration(direction, declaration, origin)) => {
                self.ontology.apply(*direction, declaration, *origin);
            }
            OldChange::Plain(Change::Record(_, Record::Audit(_))) | OldChange::Outcome(..) => {}
            OldChange::Plain(Change::Record(direction, record)) => self.teachings.apply(*direction, record),
        }
        true
    }
}

/// The records of a dump in format 1, as they are read.
#[derive(Default)]
pub struct Format1Dump(Vec<OldChange>);

impl Format1Dump {
    pub fn add_record(&mut self, tree: Tree) -> Result<()> {
        read_format_1_record(tree).map(|record| self.0.push(record))
    }

    /// Converts the dump, whose facts and declarations are `stated`. Returns those converted, and the converted records
    /// in the order of a dump.
    pub fn upgrade(self, stated: Vec<Change>) -> Result<(Vec<Change>, Vec<Record>)> {
        let count = self.0.len();
        let changes = Vec::from_iter(stated.into_iter().map(OldChange::Plain).chain(self.0));
        let mut survey = HistorySurvey::default();
        survey.note(&changes);
        let mut converter = Converter::new(survey);
        let (mut stated, mut teachings) = (Vec::new(), Teachings::default());
        for change in converter.convert(changes) {
            match change {
                Change::Record(direction, record) => teachings.apply(direction, &record),
                _ => stated.push(change),
            }
        }
        if converter.old.teachings.records().count() + converter.old.outcomes.len() + teachings.audits().count()
            != count
        {
            return Err(error!(dump_record_twice));
        }
        Ok((stated, teachings.records().collect()))
    }
}

/// The removals and additions that turn `before` into `after`.
fn difference<T: PartialEq>(before: &[T], after: &[T], change: impl Fn(Direction, &T) -> Change) -> Vec<Change> {
    // Most items keep their index, so check that before searching.
    let lacks = |items: &[T], at: usize, item: &T| items.get(at) != Some(item) && !items.contains(item);
    let removed = before.iter().enumerate().filter(|(at, item)| lacks(after, *at, item));
    let added = after.iter().enumerate().filter(|(at, item)| lacks(before, *at, item));
    let removals = removed.map(|(_, item)| change(Direction::Remove, item));
    removals.chain(added.map(|(_, item)| change(Direction::Add, item))).collect()
}

fn record_change(direction: Direction, record: &Record) -> Change {
    Change::Record(direction, record.clone())
}

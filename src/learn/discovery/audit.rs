//! The audit trail as it stands today: which exceptions each adopted feature has eliminated, and what that gained.
//!
//! An audit record says what an adoption did at once. Later answers and a later `learn` may clear the exceptions that it
//! left, or bring back those that it eliminated, so each is looked up again here.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::learn::rule_lists::replay;
use crate::learn::version_space::{CaseEvaluator, CaseKey};
use crate::model::{Audit, ErrorKind, Fact, Result, Rule, RuleList, Scenario, Value, Verdict};
use crate::reduce::{Decision, Knowledge, Reasoner};

#[derive(Default)]
pub struct Trail {
    pub eliminations: Vec<Elimination>,
    /// The exceptions that were eliminated, but are exceptions again.
    pub returned: Vec<Elimination>,
    pub gains: Vec<Gain>,
}

pub struct Elimination {
    pub audit: Arc<Audit>,
    pub exception: CaseKey,
    /// Set if the exception went only after the adoption, through later answers or a later `learn`: the rule as it is now.
    pub later: Option<Arc<Rule>>,
}

/// A learned list's accuracy before a feature was adopted, and with it. In thousandths.
pub struct Gain {
    pub feature: Value,
    pub outcome: Value,
    pub before: u16,
    /// When the next feature was adopted for the list, or else today. `None` if the list was edited since it was learned.
    pub after: Option<u16>,
}

pub fn audit_trail(reasoner: &Reasoner) -> Result<Trail> {
    let (knowledge, mut standings, mut trail) = (&reasoner.knowledge, Standings::new(reasoner), Trail::default());
    let mut listed = BTreeSet::new();
    // If an exception was eliminated twice, the second time counts.
    for audit in Vec::from_iter(knowledge.teachings.audits()).into_iter().rev() {
        for key in audit.eliminated.iter().rev().filter(|key| listed.insert((audit.feature, subject_of(audit, key)))) {
            let has_returned = matches!(standings.of(&audit.before, audit.feature, key)?, Standing::Exception);
            let side = if has_returned { &mut trail.returned } else { &mut trail.eliminations };
            side.push(Elimination { audit: audit.clone(), exception: key.clone(), later: None });
        }
    }
    trail.eliminations.reverse();
    trail.returned.reverse();
    for (audit, key) in still_left(knowledge) {
        if let Standing::Cleared(rule) = standings.of(&audit.before, audit.feature, key)?
            && listed.insert((audit.feature, subject_of(audit, key)))
        {
            trail.eliminations.push(Elimination { audit: audit.clone(), exception: key.clone(), later: Some(rule) });
        }
    }

    let mut last: BTreeMap<(Value, Value), usize> = BTreeMap::new();
    for audit in knowledge.teachings.audits() {
        let key = audit.eliminated.iter().chain(&audit.left).next();
        let (Some(before), Some((outcome, list))) =
            (audit.accuracy, key.map(|key| list_for(reasoner, key)).transpose()?.flatten())
        else {
            continue;
        };
        let previous = last.get(&(outcome, list.concept)).copied();
        if trail.gains.iter().all(|gain| (gain.feature, gain.outcome) != (audit.feature, outcome)) {
            previous.into_iter().for_each(|at| trail.gains[at].after = Some(before));
            last.insert((outcome, list.concept), trail.gains.len());
            trail.gains.push(Gain { feature: audit.feature, outcome, before, after: list.accuracy_once_known() });
        }
    }
    Ok(trail)
}

/// The exceptions that an adoption left, and that no later one eliminated.
pub fn still_left(knowledge: &Knowledge) -> impl Iterator<Item = (&Arc<Audit>, &CaseKey)> {
    let mut eliminated_by = BTreeMap::new();
    for audit in knowledge.teachings.audits() {
        eliminated_by.extend(audit.eliminated.iter().map(|key| (key, audit.number)));
    }
    let left = knowledge.teachings.audits().flat_map(|audit| audit.left.iter().map(move |key| (audit, key)));
    left.filter(move |(audit, key)| eliminated_by.get(key).is_none_or(|&number| number < audit.number))
}

/// What an exception is listed once for. A past decision is one exception, whichever rule got it wrong in which way.
fn subject_of<'k>(audit: &Audit, key: &'k CaseKey) -> (Scenario, &'k Fact, Option<(Value, &'k CaseKey)>) {
    (key.0, &key.1.task, audit.before.fixed_relations().is_none().then_some((audit.before.name, key)))
}

/// The learned list that decides the object of a case, with its outcome.
fn list_for<'r>(reasoner: &'r Reasoner, (scenario, step): &CaseKey) -> Result<Option<(Value, &'r RuleList)>> {
    let Some((outcome, object, _)) = reasoner.knowledge.decision_in(step) else { return Ok(None) };
    let lists = reasoner.knowledge.teachings.lists(outcome.feature);
    let concept = match lists {
        [only] => Some(only.concept),
        _ => reasoner.plans_for(*scenario, outcome.feature, &[object], None)?.first().and_then(|(plan, _)| plan.list),
    };
    Ok(lists.iter().find(|list| Some(list.concept) == concept).map(|list| (outcome.feature, list)))
}

pub enum Standing {
    Exception,
    /// It is no exception, thanks to this rule's use of the feature.
    Cleared(Arc<Rule>),
    /// It waits for a value, or is gone for some other reason.
    Neither,
}

/// Looks up what has become of exceptions.
pub struct Standings<'r> {
    reasoner: &'r Reasoner,
    /// By outcome and concept.
    replays: BTreeMap<(Value, Value), Vec<(Decision, Value)>>,
}

impl<'r> Standings<'r> {
    pub fn new(reasoner: &'r Reasoner) -> Standings<'r> {
        Standings { reasoner, replays: BTreeMap::new() }
    }

    /// `rule` is the one that had the exception.
    pub fn of(&mut self, rule: &Rule, feature: Value, key: &CaseKey) -> Result<Standing> {
        let knowledge = &self.reasoner.knowledge;
        if rule.fixed_relations().is_some()
            && let Some((outcome, list)) = list_for(self.reasoner, key)?
        {
            return self.of_decision(outcome, list, feature, key.1.task.values[0]);
        }
        let case = knowledge.teachings.cases.get(key.0, &key.1).filter(|case| case.under(rule.name).is_some());
        let Some((rule, case)) = knowledge.rule(rule.name).zip(case) else { return Ok(Standing::Neither) };
        Ok(match CaseEvaluator::new(knowledge.ontology()).sign(rule, case) {
            Some(_) => Standing::Exception,
            None if case.verdict == Verdict::Rejected && rule.reads(feature) => Standing::Cleared(rule.clone()),
            None => Standing::Neither,
        })
    }

    fn of_decision(&mut self, outcome: Value, list: &RuleList, feature: Value, object: Value) -> Result<Standing> {
        let past = match self.replays.entry((outcome, list.concept)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(match replay(self.reasoner, outcome, list) {
                // The trail must stay readable while a rule is invalid.
                Err(error) if error.kind() == ErrorKind::Invalid => Vec::new(),
                past => past?,
            }),
        };
        let Ok(at) = past.binary_search_by_key(&object, |(decision, _)| decision.object) else {
            return Ok(Standing::Neither);
        };
        let (decision, label) = &past[at];
        let deciding = decision.source().and_then(|source| list.position(source.rule()?));
        let tried = deciding.into_iter().flat_map(|last| list.rules[..=last].iter().rev());
        let reading =
            tried.filter_map(|listed| self.reasoner.knowledge.rule(listed.name)).find(|rule| rule.reads(feature));
        Ok(match (decision.value, reading) {
            (Some(value), _) if value != *label => Standing::Exception,
            (Some(_), Some(rule)) => Standing::Cleared(rule.clone()),
            _ => Standing::Neither,
        })
    }
}

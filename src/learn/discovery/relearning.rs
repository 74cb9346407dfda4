//! Adoption for a learned list: the list is learned again, with the answers as evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::adoption::AdoptionAnswer;
use super::audit::{Standing, Standings, still_left};
use super::known_candidates::may_explain;
use crate::learn::rule_lists::{features_in_reach, learn_with};
use crate::learn::version_space::{CaseKey, Draft, exceptions};
use crate::model::{Audit, Change, Direction, Fact, Predicate, Record, Result, Rule, Stamp, Value};
use crate::reduce::Reasoner;

/// The lists of `rules` that the answer is about: each one's outcome and concept, and the features that it is to use.
pub fn lists_concerned(
    reasoner: &Reasoner,
    answer: &AdoptionAnswer,
    rules: &[Value],
    features: &[Predicate],
) -> Result<Vec<(Value, Value, Vec<Value>)>> {
    let (knowledge, mut concerned) = (&reasoner.knowledge, Vec::new());
    for (outcome, list) in
        knowledge.teachings.outcomes().flat_map(|one| one.lists.iter().map(|list| (one.outcome.feature, list)))
    {
        let own = Vec::from_iter(rules.iter().filter_map(|&name| list.position(name).and(knowledge.rule(name))));
        let Some(first) = own.first() else { continue };
        let mut names = Vec::from_iter(features.iter().map(|feature| feature.name));
        names.retain(|&name| may_explain(reasoner, first, name));
        let is_offered =
            answer.candidate.is_some_and(|one| one.rules().iter().any(|&rule| list.position(rule).is_some()));
        if !is_offered {
            let has_exceptions = own.iter().any(|rule| !exceptions(knowledge, rule).is_empty());
            names.retain(|name| has_exceptions || list.evidence.adopted.contains(name));
            if !names.is_empty() {
                names = features_in_reach(reasoner, outcome, list, &names)?;
            }
        }
        concerned.extend((!names.is_empty()).then_some((outcome, list.concept, names)));
    }
    Ok(concerned)
}

/// Learns the list again with `features`, and records what became of each exception that it had.
pub fn relearn(
    draft: &mut Draft,
    (outcome, concept): (Value, Value),
    features: &[Value],
    facts: &[Fact],
    stamp: &Stamp,
) -> Result<()> {
    let before = draft.knowledge().clone();
    let Some(list) = before.teachings.outcome(outcome).and_then(|definition| definition.list_for(concept)) else {
        return Ok(());
    };
    learn_with(draft, outcome, list, features, stamp)?;
    let reasoner = draft.reasoner().clone();
    let mut standings = Standings::new(&reasoner);
    for &feature in features {
        // An exception that an earlier adoption left may wait for a value by now, and so no longer be a case of any rule.
        let mut open: BTreeMap<CaseKey, (&Rule, bool)> = BTreeMap::new();
        for (audit, key) in still_left(&before).filter(|(audit, _)| audit.feature == feature) {
            let is_own = before.decision_in(&key.1).is_some_and(|(own, ..)| own.feature == outcome);
            open.extend(is_own.then(|| (key.clone(), (&audit.before, false))));
        }
        let mut tasks = BTreeSet::from_iter(open.keys().map(|(scenario, step)| (*scenario, step.task.clone())));
        for rule in list.rules.iter().filter_map(|listed| before.rule(listed.name)) {
            for case in exceptions(&before, rule).into_iter().map(|exception| exception.case) {
                if tasks.insert((case.scenario, case.step.task.clone())) {
                    open.insert((case.scenario, case.step.clone()), (rule, true));
                }
            }
        }
        let mut records: Vec<Audit> = Vec::new();
        for (key, (rule, is_new)) in open {
            let after = match standings.of(rule, feature, &key)? {
                Standing::Cleared(by) => Some(by),
                _ if is_new => None,
                _ => continue,
            };
            let is_same = |audit: &Audit| audit.before == *rule && audit.after == *after.as_deref().unwrap_or(rule);
            let at = records.iter().position(is_same).unwrap_or_else(|| {
                records.push(Audit {
                    number: 0,
                    feature,
                    stamp: stamp.clone(),
                    facts: facts.iter().filter(|fact| fact.topic().0 == feature).cloned().collect(),
                    eliminated: Vec::new(),
                    left: Vec::new(),
                    accuracy: list.accuracy_once_known(),
                    before: rule.clone(),
                    after: after.as_deref().unwrap_or(rule).clone(),
                });
                records.len() - 1
            });
            if after.is_some() { records[at].eliminated.push(key) } else { records[at].left.push(key) }
        }
        for audit in records {
            let number = draft.knowledge().teachings.next_audit_number();
            draft.apply(Change::Record(Direction::Add, Record::Audit(Arc::new(Audit { number, ..audit }))));
        }
    }
    Ok(())
}

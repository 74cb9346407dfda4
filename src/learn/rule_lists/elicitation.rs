//! A feature that the expert adopted for a learned list: learning with it, and what is left to ask about it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::defining::put_list;
use super::gathering::gather;
use super::labels::labels_of;
use super::learning::{LearnOptions, learn_outcome};
use crate::learn::induction::{Questions, concerns, telling_objects};
use crate::learn::version_space::Draft;
use crate::model::{EvidenceLimits, Result, RuleList, Stamp, Value};
use crate::reduce::{Decision, Reasoner};

/// The questions end after this many answers, if the rules are right about them.
const ENOUGH_TO_CONFIRM: usize = 30;
/// They end after this many, if the rules still make no use of the feature.
const ENOUGH_TO_GIVE_UP: usize = 60;

/// How far the questions about one adopted feature have come.
#[derive(Clone, Debug)]
pub struct Elicitation {
    pub outcome: Value,
    pub feature: Value,
    /// How many objects have an answer.
    pub answered: usize,
    pub next: Next,
}

#[derive(Clone, Debug)]
pub enum Next {
    /// Ask about these objects, the most telling first.
    Ask(Vec<TellingObject>),
    /// The rules are right about the answers, so more would not change them.
    Confirmed,
    /// The rules have found no use for the feature.
    Useless,
}

#[derive(Clone, Debug)]
pub struct TellingObject {
    pub object: Value,
    /// A past decision that leads to the object: what the rules make of it, and the outcome that it had.
    pub decision: Decision,
    pub outcome: Value,
}

/// What the rules make of each of the list's past decisions, with the outcome that it had. Sorted by object.
pub fn replay(reasoner: &Reasoner, outcome: Value, list: &RuleList) -> Result<Vec<(Decision, Value)>> {
    let (objects, labels): (Vec<Value>, Vec<Value>) =
        labels_of(reasoner, list.scenario, outcome, list.concept)?.into_iter().unzip();
    let among = Some(list.concept).filter(|&concept| concept != Value::OBJECT);
    let decisions = reasoner.apply_plan(list.scenario, &reasoner.plan(outcome, list.concept), &objects, among)?;
    Ok(decisions.into_iter().zip(labels).collect())
}

/// One for each feature that was adopted for the list, unless every past decision that might depend on it has it.
pub fn elicitations(reasoner: &Reasoner, outcome: Value, list: &RuleList) -> Result<Vec<Elicitation>> {
    if list.evidence.adopted.is_empty() {
        return Ok(Vec::new());
    }
    let past = replay(reasoner, outcome, list)?;
    let labels = Vec::from_iter(past.iter().map(|(decision, label)| (decision.object, *label)));
    let decided = Vec::from_iter(labels.iter().map(|&(object, _)| object));
    let evidence = gather(reasoner, list.scenario, outcome, &list.evidence, labels, &decided)?;
    let is_wrong = |(decision, label): &(Decision, Value)| decision.value.is_some_and(|value| value != *label);
    let mut all = Vec::new();
    for &feature in &list.evidence.adopted {
        let rules = list.rules.iter().filter_map(|listed| reasoner.knowledge.rule(listed.name));
        let is_read = rules.into_iter().any(|rule| rule.reads(feature));
        let waits = |decision: &Decision| decision.needs.iter().any(|need| need.feature == feature);
        // Until the rules read the feature, nothing says where it matters.
        let has_exceptions = past.iter().any(is_wrong);
        let in_doubt = past.iter().filter(|one| if is_read { is_wrong(one) || waits(&one.0) } else { has_exceptions });
        let in_doubt = FxHashSet::from_iter(in_doubt.map(|(decision, _)| decision.object));
        let questions = telling_objects(&evidence, feature, |example| in_doubt.contains(&example), &reasoner.budget)?;
        let Some(Questions { answered, objects }) = questions.filter(|one| !one.objects.is_empty()) else { continue };
        let telling = objects.into_iter().filter_map(|(object, example)| {
            let (decision, outcome) = past[decided.binary_search(&example).ok()?].clone();
            Some(TellingObject { object, decision, outcome })
        });
        let next = match list.outlook {
            _ if !is_read && answered >= ENOUGH_TO_GIVE_UP => Next::Useless,
            Some(outlook) if is_read && outlook.is_confirmed && answered >= ENOUGH_TO_CONFIRM => Next::Confirmed,
            _ => Next::Ask(telling.collect()),
        };
        all.push(Elicitation { outcome, feature, answered, next });
    }
    Ok(all)
}

/// Those of `features` that some past decision of the list has a value for, itself or through links.
pub fn features_in_reach(
    reasoner: &Reasoner,
    outcome: Value,
    list: &RuleList,
    features: &[Value],
) -> Result<Vec<Value>> {
    let labels = labels_of(reasoner, list.scenario, outcome, list.concept)?;
    let decided = Vec::from_iter(labels.iter().map(|&(object, _)| object));
    let evidence = gather(reasoner, list.scenario, outcome, &with_adopted(&list.evidence, features), labels, &decided)?;
    Ok(features.iter().copied().filter(|&feature| concerns(&evidence, feature)).collect())
}

/// Adopts the features for the list, and learns it again from all that is known.
pub fn learn_with(draft: &mut Draft, outcome: Value, list: &RuleList, features: &[Value], stamp: &Stamp) -> Result<()> {
    put_list(
        draft,
        outcome,
        list.concept,
        RuleList { evidence: with_adopted(&list.evidence, features), ..list.clone() },
    )?;
    let options = LearnOptions { concept: Some(list.concept), ..LearnOptions::default() };
    learn_outcome(draft, list.scenario, outcome, options, stamp).map(drop)
}

fn with_adopted(limits: &EvidenceLimits, features: &[Value]) -> EvidenceLimits {
    let joined = |names: &[Value]| Vec::from_iter(BTreeSet::from_iter(names.iter().chain(features).copied()));
    let using = if limits.using.is_empty() { Vec::new() } else { joined(&limits.using) };
    EvidenceLimits { using, adopted: joined(&limits.adopted), ..limits.clone() }
}

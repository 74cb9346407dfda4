//! The outcomes that are known, and how each rule fares on them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::{Predicate, Result, Scenario, Value, error};
use crate::reduce::{Plan, Reasoner};

/// How one rule does on the past decisions that reach it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub examples: usize,
    /// How many of them it gives a different value than they had.
    pub wrong: usize,
    /// How many of them it leaves undecided, because a missing value hides whether it applies.
    pub unknown: usize,
}

/// Each decided object with its outcome, sorted: the stated ones, as the experts' verdicts correct them.
pub(super) fn labels(
    reasoner: &Reasoner,
    scenario: Scenario,
    feature: Value,
    only: Option<Value>,
) -> Result<Vec<(Value, Value)>> {
    let mut stated: Vec<(Value, Value)> = match only {
        Some(object) => {
            reasoner.stated_value(scenario, feature, object).map(|value| (object, value)).into_iter().collect()
        }
        None => reasoner.stated_values(scenario, feature).collect(),
    };
    stated.sort_unstable();
    stated.dedup();
    if let Some([(object, one), (_, other)]) = stated.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(error!(two_past_decisions, object, one, other, feature).blaming(feature));
    }

    let mut labels = BTreeMap::from_iter(stated);
    let verdicts = reasoner.verdicts(scenario, reasoner.knowledge.outcome(feature), only);
    let mut judged = Vec::from_iter(verdicts.iter().map(|case| case.step.task.values[0]));
    judged.dedup();
    for (plan, positions) in reasoner.plans_for(scenario, feature, &judged, None)? {
        let standings = reasoner.standings(scenario, &plan, only)?;
        for (object, standing) in positions.iter().filter_map(|&at| standings.get_key_value(&judged[at])) {
            match &standing.judged {
                Some((value, _)) => labels.insert(*object, *value),
                None if labels.get(object).is_some_and(|label| standing.rejected.contains(label)) => {
                    labels.remove(object)
                }
                None => None,
            };
        }
    }
    Ok(labels.into_iter().collect())
}

/// The labels of the concept's instances.
pub fn labels_of(
    reasoner: &Reasoner,
    scenario: Scenario,
    feature: Value,
    concept: Value,
) -> Result<Vec<(Value, Value)>> {
    let mut labels = labels(reasoner, scenario, feature, None)?;
    if concept != Value::OBJECT {
        let members = members(reasoner, scenario, concept)?;
        labels.retain(|(object, _)| members.contains(object));
    }
    Ok(labels)
}

pub(super) fn members(reasoner: &Reasoner, scenario: Scenario, concept: Value) -> Result<FxHashSet<Value>> {
    Ok(reasoner.evaluator(scenario).lookup(Predicate::concept(concept), &[None])?.iter().map(|row| row[0]).collect())
}

/// One tally for each row of the plan. A past decision counts for the row that `decide` would name for it.
pub fn tallies(reasoner: &Reasoner, scenario: Scenario, plan: &Plan) -> Result<Vec<Tally>> {
    let (feature, concept) = (plan.outcome.feature, plan.list.unwrap_or(Value::OBJECT));
    let list = reasoner.knowledge.teachings.lists(feature).iter().find(|list| Some(list.concept) == plan.list);
    let scenario = list.map_or(scenario, |list| list.scenario);
    let (objects, labels): (Vec<Value>, Vec<Value>) =
        labels_of(reasoner, scenario, feature, concept)?.into_iter().unzip();
    let decisions =
        reasoner.apply_plan(scenario, plan, &objects, plan.list.filter(|&concept| concept != Value::OBJECT))?;
    let mut tallies = vec![Tally::default(); plan.rows.len()];
    for (decision, label) in decisions.iter().zip(labels) {
        let Some((at, _)) = decision.row else { continue };
        tallies[at].examples += 1;
        tallies[at].wrong += usize::from(decision.value.is_some_and(|value| value != label));
        tallies[at].unknown += usize::from(decision.value.is_none());
    }
    Ok(tallies)
}

//! Files each known outcome as a case of the learned rule that takes its object: accepted if the rule gives that
//! outcome, and otherwise rejected, which makes it an exception. Discovery works on these cases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::labels::labels;
use crate::learn::version_space::{CaseKey, Draft};
use crate::model::{
    Case, CaseKind, Change, Direction, ErrorKind, Observation, OutcomeDefinition, Record, RecordedBinding, Result,
    Rule, Scenario, Stamp, Step, Term, Value, Verdict,
};
use crate::reduce::{Reasoner, RowSource};

type Filed = BTreeMap<CaseKey, (Verdict, Observation)>;

/// Files the case of the object `only`, or of every object. An expert's verdict on a step overrides the past decision.
pub fn file_cases(draft: &mut Draft, feature: Value, only: Option<Value>, stamp: &Stamp) -> Result<()> {
    let reasoner = draft.reasoner().clone();
    let teachings = &reasoner.knowledge.teachings;
    let Some(definition) = teachings.outcome(feature).filter(|definition| !definition.lists.is_empty()) else {
        return Ok(());
    };
    let outcome = definition.outcome;
    let mut cases: Vec<Arc<Case>> = match only {
        Some(object) => teachings.cases.of_task(&outcome.task_for(object)).cloned().collect(),
        None => teachings.cases.starting(outcome.task, &[]).cloned().collect(),
    };
    cases.retain(|case| outcome.decision_in(&case.step).is_some());

    let mut judged: BTreeMap<Scenario, BTreeSet<Value>> =
        definition.lists.iter().map(|list| (list.scenario, BTreeSet::new())).collect();
    for case in cases.iter().filter(|case| case.kind == CaseKind::Judged) {
        judged.entry(case.scenario).or_default().insert(case.step.task.values[0]);
    }
    let mut filed = Filed::new();
    for (scenario, judged) in judged {
        file_in(&reasoner, definition, scenario, only, &judged, &mut filed)?;
    }

    for old in cases {
        let mut case = Case::clone(&old);
        case.observations.retain(|observation| definition.list_with(observation.rule).is_none());
        match filed.remove(&(old.scenario, old.step.clone())) {
            Some((verdict, observation)) if verdict == old.verdict => case.observations.push(observation),
            Some((verdict, observation)) => case = past_case((old.scenario, case.step), verdict, observation, stamp),
            None if old.kind == CaseKind::Judged => {}
            None => {
                draft.apply(Change::Record(Direction::Remove, Record::Case(old)));
                continue;
            }
        }
        case.observations.sort_by_key(|observation| (Rule::number(observation.rule), observation.rule));
        draft.put_case(case);
    }
    filed
        .into_iter()
        .for_each(|(key, (verdict, observation))| draft.put_case(past_case(key, verdict, observation, stamp)));
    Ok(())
}

/// Files the cases of one scenario. `judged` are the objects with a verdict in exactly this scenario. Other objects are
/// filed only in the scenario where their list was learned.
fn file_in(
    reasoner: &Reasoner,
    definition: &OutcomeDefinition,
    scenario: Scenario,
    only: Option<Value>,
    judged: &BTreeSet<Value>,
    filed: &mut Filed,
) -> Result<()> {
    let (teachings, outcome) = (&reasoner.knowledge.teachings, definition.outcome);
    let labels = BTreeMap::from_iter(labels(reasoner, scenario, outcome.feature, only)?);
    let is_home = definition.lists.iter().any(|list| list.scenario == scenario);
    let objects = BTreeSet::from_iter(labels.keys().filter(|_| is_home).chain(judged).copied());
    for decision in reasoner.apply_rules(scenario, outcome.feature, &Vec::from_iter(objects))? {
        reasoner.budget.check()?;
        let Some(RowSource::Listed(name)) = decision.source() else { continue };
        let (Some(rule), Some(list)) = (teachings.rule(name), definition.list_with(name)) else { continue };
        let Term::Value(value) = rule.step.then[0].terms[1] else { continue };
        // An unknown decision makes a case only under an edited rule, as it then waits for a value that the expert
        // introduced.
        if decision.value.is_none() && !rule.is_edited()
            || list.scenario != scenario && !judged.contains(&decision.object)
        {
            continue;
        }
        let step = outcome.step(decision.object, value);
        let verdict = scenario
            .layers()
            .find_map(|layer| teachings.cases.get(layer, &step).filter(|case| case.kind == CaseKind::Judged));
        let verdict = match (verdict, labels.get(&decision.object)) {
            (Some(case), _) if case.scenario == scenario && !reasoner.is_stale(case, scenario)? => case.verdict,
            (None, Some(&label)) if label == value => Verdict::Accepted,
            (None, Some(_)) => Verdict::Rejected,
            _ => continue,
        };
        let bindings = bindings(reasoner, scenario, rule, &step, verdict)?;
        if !bindings.is_empty() {
            filed.insert((scenario, step), (verdict, Observation { rule: name, bindings }));
        }
    }
    Ok(())
}

/// The step's bindings under the rule, to record in its case. Empty if there are too many for a case to hold.
fn bindings(
    reasoner: &Reasoner,
    scenario: Scenario,
    rule: &Rule,
    step: &Step,
    verdict: Verdict,
) -> Result<Vec<RecordedBinding>> {
    let mut bindings = match reasoner.observe(scenario, rule, step) {
        Err(error) if error.kind() == ErrorKind::Limit => reasoner.budget.check().map(|()| Vec::new())?,
        bindings => bindings?,
    };
    if verdict == Verdict::Accepted {
        bindings.sort_by_key(|recorded| recorded.waiting.len());
        bindings.truncate(1);
    }
    Ok(bindings)
}

fn past_case((scenario, step): CaseKey, verdict: Verdict, observation: Observation, stamp: &Stamp) -> Case {
    let (kind, observations) = (CaseKind::PastDecision, vec![observation]);
    Case { scenario, step, verdict, kind, stamp: stamp.clone(), observations, grounds: Vec::new() }
}

//! Finds the judged steps whose facts have changed since, or that a file contradicts.

use std::sync::Arc;

use crate::kb::snapshot::TransactionView;
use crate::model::{Case, Change, Direction, ErrorKind, Fact, Field, Message, Result, Source, Verdict, message};
use crate::reduce::{Reasoner, TwoStates};

/// Whether the case is stale. If its rule can no longer be evaluated, it is, and the cause goes into `faults`.
pub fn needs_review(view: &TransactionView, case: &Case, faults: &mut Vec<Message>) -> Result<bool> {
    match view.reasoner().is_stale(case, case.scenario) {
        Err(error) if error.kind() == ErrorKind::Invalid => {
            faults.push(message!(case_not_checked, step = &case.step, error = error.with_place()));
            Ok(true)
        }
        stale => stale,
    }
}

/// A note on the judged steps that `changes` have made stale.
pub fn report_stale_cases(view: &TransactionView, changes: &[Change]) -> Result<Vec<Message>> {
    let before = &view.before.knowledge.teachings;
    if changes.iter().all(|change| matches!(change, Change::Record(..))) {
        return Ok(Vec::new());
    }
    let earlier = Reasoner::new(&view.before.knowledge, view.budget());
    let (mut reached, mut stale) = (Vec::new(), Vec::new());
    for scenario in before.cases.scenarios() {
        reached.extend(TwoStates::between([&earlier, view.reasoner()], scenario).cases_that_may_turn_stale()?);
    }
    reached.sort_by_key(|&case| (&case.step, case.scenario));
    reached.dedup_by_key(|case| Arc::as_ptr(case));
    for case in reached {
        view.budget().check()?;
        let Some(old) = before.cases.get(case.scenario, &case.step) else { continue };
        let turned = || -> Result<bool> {
            Ok(needs_review(view, case, &mut Vec::new())? && !earlier.is_stale(old, old.scenario)?)
        };
        match turned() {
            Ok(true) => stale.push(case),
            // Ignore an invalid rule: one that reads something undefined must not block the statement that defines it.
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            _ => {}
        }
    }
    let steps = Field::first(3, stale.iter().map(|case| &case.step));
    let note = message!(cases_made_stale, count = stale.len(), steps);
    Ok(Vec::from_iter((!stale.is_empty()).then_some(note)))
}

/// A note on the decisions of experts that `changes` contradict, by stating another outcome.
pub fn report_contradicted_verdicts(view: &TransactionView, changes: &[Change]) -> Vec<Message> {
    let mut notes = Vec::new();
    for change in changes {
        let Change::Facts(Direction::Add, batch) = change else { continue };
        let is_outcome = batch.predicate.arity == 2 && batch.source != Source::TYPED;
        let Some(definition) = view.knowledge().teachings.outcome(batch.predicate.name).filter(|_| is_outcome) else {
            continue;
        };
        let (outcome, verdicts) =
            (batch.predicate.name, view.reasoner().verdicts(batch.scenario, definition.outcome, None));
        let contradicted = verdicts.iter().filter(|case| case.verdict == Verdict::Accepted).filter_map(|case| {
            let (object, accepted) = (case.step.task.values[0], case.step.then[0].values[1]);
            let stated = view.reasoner().stated_value(batch.scenario, outcome, object).filter(|&it| it != accepted)?;
            let is_new = view
                .before
                .knowledge
                .database
                .origins(batch.scenario, &Fact::new(outcome, [object, stated]))
                .is_empty();
            is_new.then(|| message!(verdict_contradicted, object, stated, accepted, who = &case.stamp.author))
        });
        let verdicts = Field::first(5, contradicted);
        notes.extend(
            (!verdicts.is_empty())
                .then(|| message!(file_contradicts_verdicts, file = batch.source.file_name(), verdicts)),
        );
    }
    notes
}

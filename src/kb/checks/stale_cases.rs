//! Finds the judged steps whose facts have changed since.

use crate::kb::results::{counted, listed};
use crate::kb::snapshot::TransactionView;
use crate::model::{Case, Change, ErrorKind, Result};
use crate::reduce::Reasoner;

/// Whether the case is stale. If its rule can no longer be evaluated, it is, and the cause goes into `faults`.
pub fn needs_review(view: &TransactionView, case: &Case, faults: &mut Vec<String>) -> Result<bool> {
    match view.reasoner().is_stale(case, case.scenario) {
        Err(error) if error.kind() == ErrorKind::Invalid => {
            let names = view.names();
            faults.push(format!("{} cannot be checked: {}.", names.printer().step(&case.step), names.spell_out(error)));
            Ok(true)
        }
        stale => stale,
    }
}

/// A note on the judged steps that `changes` have made stale.
pub fn report_stale_cases(view: &TransactionView, changes: &[Change]) -> Result<Vec<String>> {
    let before = &view.before.knowledge.teachings;
    if before.cases().next().is_none() {
        return Ok(Vec::new());
    }
    let earlier = Reasoner::new(&view.before.knowledge, view.budget());
    let mut stale = Vec::new();
    for case in view.reasoner().cases_reached_by(changes) {
        view.budget().check()?;
        let Some(old) = before.case(case.scenario, &case.step) else { continue };
        let turned = || -> Result<bool> {
            Ok(needs_review(view, case, &mut Vec::new())? && !earlier.is_stale(old, old.scenario)?)
        };
        match turned() {
            Ok(true) => stale.push(case),
            // A rule that reads what is not defined yet must not stand in the way of defining it.
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            _ => {}
        }
    }
    let steps = listed(stale.iter().map(|case| view.spell_step(&case.step)), 3);
    let note = format!(
        "This changes the facts of {}: {steps}. `cases stale.` lists what to review.",
        counted(stale.len(), "judged step")
    );
    Ok(Vec::from_iter((!stale.is_empty()).then_some(note)))
}

//! Gives each dismissal its exceptions. In format 1 it held for all that its rule would ever have.

use std::collections::BTreeMap;

use super::{CaseKey, OldState};
use crate::model::{Case, Dismissal, Record, Value, Verdict};

/// Each dismissal, for those of its rule's present cases that may be exceptions. `cases` are the converted ones.
pub(super) fn convert(old: &OldState, cases: &BTreeMap<CaseKey, Record>) -> Vec<Record> {
    let convert = |Dismissal { offer, .. }: &Dismissal| {
        let doubtful = old.teachings.cases.of_rule(offer.rule()).filter(|case| may_be_exception(case, offer.rule()));
        let exceptions = doubtful.filter_map(|case| match cases.get(&(case.step.clone(), case.scenario))? {
            Record::Case(case) => Some((case.scenario, case.step.clone())),
            _ => None,
        });
        Record::Dismissal(Dismissal { offer: offer.clone(), exceptions: exceptions.collect() })
    };
    old.teachings.dismissals().map(convert).collect()
}

/// Goes by the rule's relations alone, because the store cannot test bounds.
fn may_be_exception(case: &Case, rule: Value) -> bool {
    let mut bindings = case.under(rule).into_iter().flat_map(|observation| &observation.bindings);
    match case.verdict {
        Verdict::Accepted => bindings.all(|recorded| !recorded.excepts.is_empty()),
        Verdict::Rejected => bindings.next().is_some(),
    }
}

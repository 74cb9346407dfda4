//! Removes a rule, with what was recorded for it alone.

use super::draft::Draft;
use crate::model::{Case, CaseKind, Change, Direction, Observation, Record, Value};

/// Removes a rule, with the cases and dismissals that concern no other rule. Returns the number of verdicts removed.
///
/// A verdict on an outcome is about its object rather than the rule, so it normally stays. It goes if it is an example
/// of a taught rule and the outcome has no learned list. It also goes if it is stale and the rule is not in a learned
/// list, since without the rule it would look fresh again.
pub fn remove_rule(draft: &mut Draft, name: Value) -> usize {
    let before = draft.reasoner().clone();
    let (knowledge, teachings) = (&before.knowledge, &before.knowledge.teachings);
    let (is_listed, is_taught) = (teachings.list_with(name).is_some(), teachings.rule(name).is_some());
    let mut removed = 0;
    for case in teachings.cases.of_rule(name) {
        let mut rest = Case::clone(case);
        rest.observations.retain(|observation| observation.rule != name);
        if rest.observations.is_empty() {
            let mut heirs = before.rules_without_binding(case).into_iter();
            let heir = heirs.find(|rule| teachings.list_with(rule.name).is_none());
            rest.observations.extend(heir.map(|rule| Observation { rule: rule.name, bindings: Vec::new() }));
        }
        let outlasts = |feature| {
            (!is_taught || !teachings.lists(feature).is_empty())
                && before.is_stale(case, case.scenario).is_ok_and(|is_stale| !is_stale)
        };
        let is_verdict = case.kind == CaseKind::Judged;
        let stays = is_verdict
            && (is_listed || knowledge.decision_in(&case.step).is_some_and(|(outcome, ..)| outlasts(outcome.feature)));
        if rest.observations.is_empty() && !stays {
            draft.apply(Change::Record(Direction::Remove, Record::Case(case.clone())));
            removed += usize::from(is_verdict);
        } else {
            draft.put_case(rest);
        }
    }
    let dismissals =
        teachings.dismissals().filter(|dismissal| dismissal.offer.rule() == name).cloned().map(Record::Dismissal);
    for record in dismissals.chain(teachings.rule(name).cloned().map(Record::Rule)) {
        draft.apply(Change::Record(Direction::Remove, record));
    }
    removed
}

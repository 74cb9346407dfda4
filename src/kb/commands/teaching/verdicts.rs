//! `accept`, `reject` and forgetting a verdict, and what each did to the rules.

use std::sync::Arc;

use super::decision_verdicts::{by_whom, describe_decision_verdict};
use crate::kb::explain::conditions::{condition_text, describe_change};
use crate::kb::results::{JudgementRow, Output, Response};
use crate::kb::snapshot::lookup::resolve_step;
use crate::kb::snapshot::usage::check_decidable;
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::learn::{self, CaseEvaluator, Judged, Sign, exceptions};
use crate::model::{
    Atom, Binding, Case, Check, Field, Literal, Message, Result, Rule, Scenario, Step, Term, Value, Verdict, error,
    message,
};
use crate::reduce::Knowledge;
use crate::syntax::StepRef;

pub fn accept(transaction: &mut Transaction, step: &StepRef, because: &[Literal]) -> Result<Response> {
    record_verdict(transaction, step, Verdict::Accepted, because)
}

pub fn reject(transaction: &mut Transaction, step: &StepRef, because: &[Literal]) -> Result<Response> {
    record_verdict(transaction, step, Verdict::Rejected, because)
}

pub fn forget_case(transaction: &mut Transaction, step: &StepRef) -> Result<Response> {
    let ((scenario, step), before) = (judged_step(transaction, step)?, transaction.knowledge().clone());
    let Some(case) = transaction.reasoner().case_in_force(scenario, &step).cloned() else {
        return Err(error!(step_not_judged));
    };
    transaction.with_draft(|draft, stamp| learn::forget_verdict(draft, &case, stamp))?;
    let snapshot = transaction.snapshot()?;
    let mut response = Response::saying(message!(verdict_forgotten, step, verdict = case.verdict));
    for name in case.observations.iter().map(|observation| observation.rule) {
        response
            .notes
            .extend(lost_exceptions(snapshot, &before, name).into_iter().chain(note_if_unsupported(snapshot, name)));
    }
    Ok(response)
}

fn record_verdict(
    transaction: &mut Transaction,
    step: &StepRef,
    verdict: Verdict,
    because: &[Literal],
) -> Result<Response> {
    let (scenario, step) = judged_step(transaction, step)?;
    if step.parts().any(|part| part.values.contains(&Value::UNKNOWN)) {
        return Err(error!(judged_result_unknown));
    }
    // Saying what a verdict did needs fresh bounds. A file whose responses nobody sees skips that, to stay fast.
    let is_shown = transaction.loader.current().is_none_or(|open| open.is_shown);
    if is_shown {
        // The response compares the bounds before and after.
        transaction.snapshot()?;
    }
    let (before, decision) = (transaction.knowledge().clone(), transaction.knowledge().decision_in(&step));
    if let Some((outcome, object, _)) = decision {
        transaction
            .names()
            .unheard_of(object)
            .map_or_else(|| check_decidable(transaction, outcome.feature, object), Err)?;
    }
    let record = if verdict == Verdict::Accepted { learn::accept } else { learn::reject };
    let judged = transaction.with_draft(|draft, stamp| record(draft, scenario, &step, because, stamp))?;

    let case = transaction.knowledge().teachings.cases.get(scenario, &step).cloned();
    let has_binding =
        case.iter().flat_map(|case| &case.observations).any(|observation| !observation.bindings.is_empty());
    case.iter().try_for_each(|case| check_heard_of(transaction, &before, case))?;
    if !is_shown {
        return Ok(Response::default());
    }
    let snapshot = transaction.snapshot()?;

    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for observation in case.iter().flat_map(|case| &case.observations).filter(|one| judged.rules.contains(&one.rule)) {
        let binding = observation.bindings.first().map(|recorded| recorded.binding()).unwrap_or_default();
        let binding = Vec::from_iter(
            binding.iter().map(|(&variable, &value)| message!(variable_bound, variable, value = Term::Value(value))),
        );
        if verdict == Verdict::Accepted && !judged.unchanged && !binding.is_empty() {
            notes.push(message!(accepted_as_example, rule = observation.rule, binding = binding.clone()));
        }
        rows.push(JudgementRow { rule: Some(observation.rule), step: step.clone(), verdict, binding });
    }
    if rows.is_empty() && decision.is_some() {
        rows.push(JudgementRow { rule: None, step: step.clone(), verdict, binding: Vec::new() });
    }
    notes.extend(match verdict {
        _ if judged.unchanged => Some(message!(verdict_unchanged, verdict)),
        Verdict::Rejected if !has_binding && because.is_empty() && decision.is_none() => {
            Some(message!(rejected_without_rule))
        }
        Verdict::Accepted if has_binding => None,
        _ => Some(message!(verdict_recorded, verdict, step = &step)),
    });
    let mut response = Response { notes, ..Response::of(Output::Judgement(rows)) };
    describe_effects(snapshot, &mut response, &before, (scenario, &step), &judged, true);
    describe_decision_verdict(snapshot, &mut response, scenario, &step, verdict)?;
    Ok(response)
}

/// Resolves the step to judge. Its subtasks are a conjunction, so they are reordered to match a rule that has them all.
fn judged_step(view: &TransactionView, step: &StepRef) -> Result<(Scenario, Step)> {
    let (scenario, step) = resolve_step(view, step)?;
    let rules = view.knowledge().rules_where(|rule| rule.step.task.name == step.task.name);
    let reordered = |rule: &&Arc<Rule>| {
        let (mut left, mut binding) = (step.then.clone(), Binding::new());
        rule.step.task.unify(&step.task, &mut binding).then_some(())?;
        let take = |atom: &Atom| {
            let at = left.iter().position(|fact| atom.unify(fact, &mut binding.clone()))?;
            Some(left.remove(at))
        };
        let then = rule.step.then.iter().map(take).collect::<Option<_>>()?;
        Some(Step { task: step.task.clone(), then }).filter(|other| left.is_empty() && rule.step.unify(other).is_some())
    };
    let is_as_written = rules.iter().any(|rule| rule.step.unify(&step).is_some());
    let other = if is_as_written { None } else { rules.iter().find_map(reordered) };
    Ok((scenario, other.unwrap_or(step)))
}

/// Refuses an unknown object, which is probably misspelt. It has no concept, so accepting it would generalise a rule to
/// everything.
fn check_heard_of(view: &TransactionView, before: &Knowledge, case: &Case) -> Result<()> {
    let has_binding = case.observations.iter().any(|observation| !observation.bindings.is_empty());
    let rules = || case.observations.iter().filter_map(|observation| before.rule(observation.rule));
    for (place, &value) in case.step.task.values.iter().enumerate() {
        let wants_concept = |rule: &Arc<Rule>| {
            let tests = rule.main.bounds.iter().flat_map(|bounds| &bounds.lower);
            let mut own = tests.filter(|test| Term::Var(test.var) == rule.step.task.terms[place]);
            own.any(|test| matches!(test.check, Check::Is(_)))
        };
        if !has_binding || rules().any(wants_concept) {
            view.names().unheard_of(value).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}

/// What a verdict did to the rules that it bears on.
pub fn describe_effects(
    snapshot: &Snapshot,
    response: &mut Response,
    before: &Knowledge,
    (scenario, step): (Scenario, &Step),
    judged: &Judged,
    existed: bool,
) {
    let Some(case) = snapshot.knowledge().teachings.cases.get(scenario, step).filter(|_| !judged.unchanged) else {
        return;
    };
    if let Some(earlier) = judged.earlier.as_ref().filter(|earlier| earlier.verdict != case.verdict) {
        response.notes.push(message!(verdict_replaced, by = by_whom(snapshot, earlier), verdict = earlier.verdict));
    }
    response.notes.extend(
        judged
            .withdrawn
            .iter()
            .map(|case| message!(acceptance_replaced, step = &case.step, by = by_whom(snapshot, case))),
    );
    for observation in judged.earlier.iter().flat_map(|earlier| &earlier.observations) {
        response.notes.extend(lost_exceptions(snapshot, before, observation.rule));
    }
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    for rule in judged.rules.iter().filter_map(|&name| snapshot.knowledge().rule(name)) {
        let (name, old) = (rule.name, before.rule(rule.name).filter(|_| existed));
        response.notes.extend(old.and_then(|old| describe_change(old, rule)));
        response.notes.extend(note_if_unsupported(snapshot, name));
        let bindings = || case.under(name).into_iter().flat_map(|observation| &observation.bindings);
        let waiting = Field::first(5, case_evaluator.awaited(rule, case));
        response.notes.extend((!waiting.is_empty()).then(|| message!(case_waits, needs = waiting)));
        let own = case_evaluator.sign(rule, case);
        response.notes.extend(own.map(|sign| match sign {
            Sign::Negative if rule.is_written() => {
                message!(exception_to_written_rule, rule = name)
            }
            Sign::Negative => message!(exception_like_examples, rule = name),
            Sign::Positive if bindings().next().is_none() => {
                message!(exception_lacks_fact, rule = name)
            }
            Sign::Positive => {
                message!(exception_blocked, rule = name)
            }
        }));
        let others = |knowledge, rule| {
            exceptions(knowledge, rule)
                .iter()
                .filter(|one| (one.case.scenario, &one.case.step) != (scenario, step))
                .count()
        };
        let more = others(snapshot.knowledge(), rule).saturating_sub(old.map_or(0, |old| others(before, old)));
        response.notes.extend((more > 0).then(|| message!(more_exceptions, rule = name, count = more)));
        if (own.is_some() || more > 0) && !rule.is_written() {
            response.hint = Some(message!(hint_discover));
        }
    }
}

/// A note on each except-when condition that the rule has lost. Such a condition lasts only while it explains at least
/// one rejected case.
fn lost_exceptions(snapshot: &Snapshot, before: &Knowledge, name: Value) -> Vec<Message> {
    let (Some(old), Some(new)) = (before.rule(name), snapshot.knowledge().rule(name)) else { return Vec::new() };
    let lost = old.except_when.iter().zip(&new.except_when).filter(|(_, now)| now.bounds.is_none());
    let note = |condition| message!(except_when_lost, rule = name, condition);
    lost.filter_map(|(was, _)| condition_text(was)).map(note).collect()
}

fn note_if_unsupported(snapshot: &Snapshot, name: Value) -> Option<Message> {
    let rule = snapshot.knowledge().rule(name).filter(|rule| rule.main.bounds.is_none())?;
    Some(message!(rule_lost_examples, rule = rule.name))
}

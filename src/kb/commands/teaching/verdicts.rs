//! `accept`, `reject` and forgetting a verdict, and what each did to the rules.

use std::sync::Arc;

use super::decision_verdicts::{by_whom, describe_decision_verdict};
use crate::kb::explain::conditions::{condition_text, describe_change};
use crate::kb::results::{Layout, Reply, counted, listed, verdict_word};
use crate::kb::snapshot::lookup::resolve_step;
use crate::kb::snapshot::usage::check_decidable;
use crate::kb::snapshot::{Snapshot, TransactionView};
use crate::kb::transaction::Transaction;
use crate::learn::{self, CaseEvaluator, Judged, Sign, exceptions};
use crate::model::{
    Atom, Binding, Case, Cell, Check, Error, Literal, Result, Rule, Scenario, Step, Table, Term, Value, Verdict,
};
use crate::reduce::Knowledge;
use crate::syntax::StepRef;

pub fn accept(transaction: &mut Transaction, step: &StepRef, because: &[Literal]) -> Result<Reply> {
    record_verdict(transaction, step, Verdict::Accepted, because)
}

pub fn reject(transaction: &mut Transaction, step: &StepRef, because: &[Literal]) -> Result<Reply> {
    record_verdict(transaction, step, Verdict::Rejected, because)
}

pub fn forget_case(transaction: &mut Transaction, step: &StepRef) -> Result<Reply> {
    let ((scenario, step), before) = (judged_step(transaction, step)?, transaction.knowledge().clone());
    let Some(case) = transaction.reasoner().case_in_force(scenario, &step).cloned() else {
        return Err(Error::new("that step has not been judged in this scenario; `cases` lists those that have"));
    };
    transaction.with_draft(|draft, stamp| learn::forget_verdict(draft, &case, stamp))?;
    let snapshot = transaction.snapshot()?;
    let mut reply =
        Reply::saying(format!("Forgot that {} was {}.", snapshot.spell_step(&step), verdict_word(case.verdict)));
    for name in case.observations.iter().map(|observation| observation.rule) {
        reply
            .notes
            .extend(lost_exceptions(snapshot, &before, name).into_iter().chain(note_if_unsupported(snapshot, name)));
    }
    Ok(reply)
}

fn record_verdict(
    transaction: &mut Transaction,
    step: &StepRef,
    verdict: Verdict,
    because: &[Literal],
) -> Result<Reply> {
    let (scenario, step) = judged_step(transaction, step)?;
    if step.parts().any(|part| part.values.contains(&Value::UNKNOWN)) {
        return Err(Error::new("the result of that step is not known yet; state the facts that it needs first"));
    }
    // Saying what a verdict did needs fresh bounds. A file whose replies nobody sees skips that, to stay fast.
    let is_shown = transaction.loader.current().is_none_or(|open| open.is_shown);
    if is_shown {
        // The reply compares the bounds before and after.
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

    let case = transaction.knowledge().teachings.case(scenario, &step).cloned();
    let has_binding =
        case.iter().flat_map(|case| &case.observations).any(|observation| !observation.bindings.is_empty());
    case.iter().try_for_each(|case| check_heard_of(transaction, &before, case))?;
    if !is_shown {
        return Ok(Reply::default());
    }
    let snapshot = transaction.snapshot()?;

    let names = snapshot.names();
    let mut reply = Reply::of(Table::new(&["rule", "step", "verdict", "binding"]), Layout::Notes);
    for observation in case.iter().flat_map(|case| &case.observations).filter(|one| judged.rules.contains(&one.rule)) {
        let binding = observation.bindings.first().map(|recorded| recorded.binding()).unwrap_or_default();
        let pairs = binding.iter().map(|(var, &value)| format!("{var} = {}", names.printer().value(value)));
        let pairs: Vec<String> = pairs.collect();
        reply.table.push([
            Cell::text(observation.rule),
            names.printer().step(&step).into(),
            verdict_word(verdict).into(),
            Cell::list(pairs.clone()),
        ]);
        if verdict == Verdict::Accepted && !judged.unchanged && !pairs.is_empty() {
            reply.notes.push(format!("Accepted, as an example of {} with {}.", observation.rule, pairs.join(", ")));
        }
    }
    if reply.table.rows.is_empty() && decision.is_some() {
        reply.table.push([
            Cell::Null,
            names.printer().step(&step).into(),
            verdict_word(verdict).into(),
            Cell::List(Vec::new()),
        ]);
    }
    match verdict {
        _ if judged.unchanged => reply.notes.push(format!("That step is {} already.", verdict_word(verdict))),
        Verdict::Rejected if !has_binding && because.is_empty() && decision.is_none() => reply
            .notes
            .push("Rejected. No rule has that step's relations; it will count against any that does.".to_owned()),
        Verdict::Rejected => reply.notes.push(format!("Rejected {}.", names.printer().step(&step))),
        Verdict::Accepted if !has_binding => reply.notes.push(format!("Accepted {}.", names.printer().step(&step))),
        Verdict::Accepted => {}
    }
    describe_effects(snapshot, &mut reply, &before, (scenario, &step), &judged, true);
    describe_decision_verdict(snapshot, &mut reply, scenario, &step, verdict)?;
    Ok(reply)
}

/// A step's subtasks are an AND, so they are put in the order of a rule that has them all.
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

/// A misspelt object has no concept, and would stretch a rule over everything.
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
    reply: &mut Reply,
    before: &Knowledge,
    (scenario, step): (Scenario, &Step),
    judged: &Judged,
    existed: bool,
) {
    let Some(case) = snapshot.knowledge().teachings.case(scenario, step).filter(|_| !judged.unchanged) else { return };
    if let Some(earlier) = judged.earlier.as_ref().filter(|earlier| earlier.verdict != case.verdict) {
        let (whose, word) = (by_whom(snapshot, earlier), verdict_word(earlier.verdict));
        reply.notes.push(format!("This replaces the earlier verdict{whose}, by which it was {word}."));
    }
    reply.notes.extend(judged.withdrawn.iter().map(|case| {
        format!(
            "This replaces the earlier acceptance of {}{}.",
            snapshot.spell_step(&case.step),
            by_whom(snapshot, case)
        )
    }));
    for observation in judged.earlier.iter().flat_map(|earlier| &earlier.observations) {
        reply.notes.extend(lost_exceptions(snapshot, before, observation.rule));
    }
    let case_evaluator = CaseEvaluator::new(snapshot.ontology());
    for rule in judged.rules.iter().filter_map(|&name| snapshot.knowledge().rule(name)) {
        let (name, old) = (rule.name, before.rule(rule.name).filter(|_| existed));
        reply.notes.extend(old.and_then(|old| describe_change(snapshot, old, rule)));
        reply.notes.extend(note_if_unsupported(snapshot, name));
        let bindings = || case.under(name).into_iter().flat_map(|observation| &observation.bindings);
        let waiting = snapshot.names().needs(case_evaluator.awaited(rule, case));
        reply.notes.extend((!waiting.is_empty()).then(|| format!("The case waits for {}.", listed(waiting, 5))));
        let own = case_evaluator.sign(rule, case);
        reply.notes.extend(own.map(|sign| match sign {
            Sign::Negative if rule.is_written() => {
                format!("{name} is a written rule and does not change, so the step is kept as its negative exception.")
            }
            Sign::Negative => format!(
                "Nothing that {name} reads tells this step from its examples, so it is kept as a negative exception."
            ),
            Sign::Positive if bindings().next().is_none() => {
                format!("The step lacks a relation of {name}, so it is kept as a positive exception.")
            }
            Sign::Positive => {
                format!("An except-when condition of {name} blocks the step, so it is kept as a positive exception.")
            }
        }));
        let others = |knowledge, rule| {
            exceptions(knowledge, rule)
                .iter()
                .filter(|one| (one.case.scenario, &one.case.step) != (scenario, step))
                .count()
        };
        let more = others(snapshot.knowledge(), rule).saturating_sub(old.map_or(0, |old| others(before, old)));
        reply
            .notes
            .extend((more > 0).then(|| {
                format!("{name} now has {} among the steps judged earlier.", counted(more, "more exception"))
            }));
        if (own.is_some() || more > 0) && !rule.is_written() {
            reply.hint = Some("`discover.` looks for what the ontology lacks.".to_owned());
        }
    }
}

/// An except-when condition lasts only while a rejected case is its example.
fn lost_exceptions(snapshot: &Snapshot, before: &Knowledge, name: Value) -> Vec<String> {
    let (Some(old), Some(new)) = (before.rule(name), snapshot.knowledge().rule(name)) else { return Vec::new() };
    let lost = old.except_when.iter().zip(&new.except_when).filter(|(_, now)| now.bounds.is_none());
    let note = |text| {
        format!("{name} now applies even when {text}: no rejected case has that reason any more. Reject one that has.")
    };
    lost.filter_map(|(was, _)| condition_text(snapshot, was)).map(note).collect()
}

fn note_if_unsupported(snapshot: &Snapshot, name: Value) -> Option<String> {
    let rule = snapshot.knowledge().rule(name).filter(|rule| rule.main.bounds.is_none())?;
    Some(format!("{} has no example left, and proposes nothing until a step of it is accepted.", rule.name))
}

//! `edit`: a new condition, value or wording for a rule.

use crate::engine::check_safety;
use crate::kb::explain::conditions::rule_text;
use crate::kb::explain::decision_tests::tests_text;
use crate::kb::explain::rule_lists::{record_text, rule_listing};
use crate::kb::results::Response;
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rule_named;
use crate::kb::snapshot::usage::check_known;
use crate::kb::transaction::Transaction;
use crate::learn::{edit_rule, reword_rule};
use crate::model::{
    Declaration, Literal, Result, Rule, StepPattern, Template, Term, Value, Var, error, message, nearest,
};

pub fn edit(
    transaction: &mut Transaction,
    name: Value,
    gives: Option<Value>,
    when: Option<&[Literal]>,
    question: Option<&Template>,
    answer: Option<&Template>,
) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    let old = rule_named(snapshot, name)?;
    let step = gives.map_or_else(|| Ok(old.step.clone()), |value| step_giving(snapshot, &old, value))?;
    let mut reworded = Rule::clone(&old);
    reworded.question = question.cloned().or(reworded.question);
    reworded.answer = answer.cloned().or(reworded.answer);
    let known = [step.vars().collect(), Literal::outer_vars(when.unwrap_or(&old.main.relations))].concat();
    let mut worded = question.into_iter().chain(answer).flat_map(Template::terms).filter_map(Term::var);
    if let Some(variable) = worded.find(|var| !known.contains(var)) {
        return Err(error!(edited_words_unbound, rule = name, variable).blaming(variable));
    }
    if let Some(body) = when {
        check_new_condition(snapshot, &reworded, &step, body)?;
    }
    let files =
        snapshot.ontology().origins(&Declaration::Rule(old.clone())).iter().find_map(|origin| origin.source.path());
    if reworded != *old {
        transaction.with_draft(|draft, _| {
            reword_rule(draft, &old, reworded);
            Ok(())
        })?;
    }
    if gives.is_none() && when.is_none() {
        let mut response = Response::saying(message!(rule_reworded, rule = name));
        response.notes.extend(files.map(|path| message!(file_has_old_rule, path)));
        return Ok(response);
    }
    transaction.with_draft(|draft, stamp| edit_rule(draft, name, step, when.map(<[Literal]>::to_vec), stamp))?;
    let snapshot = transaction.snapshot()?;

    let new = rule_named(snapshot, name)?;
    let mut response = Response::default();
    match snapshot.knowledge().teachings.list_with(name) {
        Some((definition, list)) => {
            let listing = rule_listing(snapshot, definition.outcome.feature, list)?;
            let Some(at) = listing.row_of(name) else { return Ok(response) };
            let row = &listing.plan.rows[at];
            response.notes.push(message!(
                listed_rule_edited,
                rule = name,
                value = row.then,
                when = tests_text(snapshot, &row.when)
            ));
            response.notes.push(message!(edit_is_kept, record = record_text(&listing)));
        }
        None => {
            response.notes.push(message!(rule_edited, rule = name, step = new.step.clone(), when = rule_text(&new)))
        }
    }
    response.notes.extend(files.map(|path| message!(file_has_old_rule, path)));
    Ok(response.hinting(message!(hint_changes)))
}

fn step_giving(snapshot: &Snapshot, rule: &Rule, value: Value) -> Result<StepPattern> {
    let outcome = snapshot
        .knowledge()
        .outcome_of_task(rule.step.task.name)
        .filter(|outcome| outcome.head_of(&rule.step).is_some());
    let Some(outcome) = outcome else {
        return Err(error!(rule_has_no_value, rule = rule.name).blaming(rule.name));
    };
    // The expert may introduce a new value, but one that is close to a known value is more likely a typo.
    let known = snapshot.knowledge().teachings.list_with(rule.name).map_or(&[][..], |(_, list)| &list.values);
    if !known.contains(&value)
        && !value.is_ordered()
        && !nearest(&value.to_string(), known.iter().map(Value::to_string)).is_empty()
    {
        return Err(
            error!(edited_value_unknown, outcome = outcome.feature, value).suggesting(value, known.iter().copied())
        );
    }
    let mut step = rule.step.clone();
    step.then[0].terms[1] = Term::Value(value);
    Ok(step)
}

fn check_new_condition(snapshot: &Snapshot, rule: &Rule, step: &StepPattern, body: &[Literal]) -> Result<()> {
    let own: Vec<Var> = step.task.vars().collect();
    if !body.is_empty() && !own.is_empty() && !own.iter().any(|&var| body.iter().any(|literal| literal.mentions(var))) {
        return Err(
            error!(edit_ignores_subject, rule = rule.name, step = step.clone(), variable = own[0]).blaming(rule.name)
        );
    }
    let mut read = Vec::new();
    body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| read.push(atom.predicate())));
    read.into_iter().try_for_each(|predicate| check_known(snapshot, predicate))?;
    let worded = rule.question.iter().chain(&rule.answer).flat_map(|template| template.terms());
    check_safety(&Vec::from_iter(step.vars().chain(worded.filter_map(Term::var))), body, &own)
}

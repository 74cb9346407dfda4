//! `teach` and `explain`.

use super::verdicts::describe_effects;
use crate::kb::results::{ExplanationRow, Output, Response, TaughtRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_step_form;
use crate::kb::transaction::Transaction;
use crate::learn::{self, Example};
use crate::model::{Field, Literal, Result, Value, error, message};
use crate::syntax::Lesson;

/// How many explanations are proposed unless `top` says otherwise.
const PROPOSED: usize = 12;

pub fn teach(transaction: &mut Transaction, lesson: &Lesson) -> Result<Response> {
    let snapshot = transaction.snapshot()?;
    let Some(because) = &lesson.because else {
        let proposed = explain(snapshot, lesson)?.noting(message!(nothing_taught));
        if !snapshot.is_in_file() {
            return Ok(proposed);
        }
        let likeliest = match &proposed.output {
            Output::Explanations(rows) => rows.first().map(|row| &row.because[..]),
            _ => None,
        };
        return Err(error!(teach_needs_because, likeliest));
    };
    check_step_form(snapshot, &(&lesson.step).into())?;
    let (before, example) = (snapshot.knowledge().clone(), example_of(snapshot, lesson, because));
    let taught = transaction.with_draft(|draft, stamp| learn::teach(draft, &example, stamp))?;
    let snapshot = transaction.snapshot()?;
    let rule = taught.rule;
    let mut response =
        Response::of(Output::Taught(vec![TaughtRow { rule }])).noting(match (taught.joined, taught.judged.unchanged) {
            (false, _) => message!(rule_taught, rule),
            (true, false) => message!(example_added, rule),
            (true, true) => message!(example_known, rule),
        });
    response.hint = Some(message!(hint_show_rule, rule));

    if !taught.unexplained.is_empty() {
        response.notes.push(message!(result_unexplained, objects = Field::first(5, &taught.unexplained)));
    }
    if !taught.unclassified.is_empty() {
        response.notes.push(message!(objects_without_concept, objects = Field::first(5, &taught.unclassified)));
    }
    response.notes.extend(taught.tied.iter().map(|&(value, var)| message!(result_value_varies, value, variable = var)));
    response.notes.extend(taught.words_differ.then(|| message!(rule_keeps_words, rule)));
    response.notes.extend(taught.ambiguous.iter().map(|&value| message!(worded_value_is_threshold, value, rule)));
    let case = snapshot.knowledge().teachings.cases.get(snapshot.scenario(), &lesson.step);
    let others: Vec<Value> = case
        .iter()
        .flat_map(|case| &case.observations)
        .map(|one| one.rule)
        .filter(|&rule| rule != taught.rule && snapshot.knowledge().teachings.list_with(rule).is_none())
        .collect();
    if !others.is_empty() {
        response.notes.push(message!(example_of_other_rules, rules = Field::first(5, others)));
    }
    describe_effects(
        snapshot,
        &mut response,
        &before,
        (snapshot.scenario(), &lesson.step),
        &taught.judged,
        taught.joined,
    );
    Ok(response)
}

pub fn explain(snapshot: &Snapshot, lesson: &Lesson) -> Result<Response> {
    check_step_form(snapshot, &(&lesson.step).into())?;
    let mut rows = Vec::new();
    let like = lesson.like.as_deref().unwrap_or_default();
    let all = learn::explanations(snapshot.reasoner(), &example_of(snapshot, lesson, &[]), like)?;
    let total = all.len();
    for (n, explanation) in (1..).zip(all).skip(lesson.page.skip).take(lesson.page.top.unwrap_or(PROPOSED)) {
        let reasons = [
            (!explanation.links.is_empty())
                .then(|| message!(explanation_links, objects = Field::first(3, &explanation.links))),
            explanation.by_words.then(|| message!(explanation_matches_words)),
            (explanation.excludes > 0).then(|| message!(explanation_excludes, count = explanation.excludes)),
            explanation.shared.map(|(alike, peers)| message!(explanation_shared, alike, peers)),
            explanation.like.map(|rule| message!(explanation_like_rule, rule)),
        ];
        let (because, keeping) = (explanation.because, explanation.keeping);
        rows.push(ExplanationRow { n, because, keeping, reason: reasons.into_iter().flatten().collect(), total });
    }
    let unheard = lesson
        .step
        .task
        .values
        .iter()
        .filter(|_| rows.is_empty())
        .find_map(|&value| snapshot.names().note_if_unheard_of(value));
    let hint = unheard.is_none().then(|| message!(hint_teach_because));
    let more = rows.last().filter(|last| last.n < total).map(|last| message!(more_explanations, shown = last.n, total));
    Ok(Response::of(Output::Explanations(rows)).noting(unheard).noting(more).hinting(hint))
}

fn example_of<'a>(snapshot: &Snapshot, lesson: &'a Lesson, because: &'a [Literal]) -> Example<'a> {
    let (question, answer) = (lesson.question.as_ref(), lesson.answer.as_ref());
    Example {
        scenario: snapshot.scenario(),
        step: &lesson.step,
        question,
        answer,
        because,
        keeping: &lesson.keeping,
        tags: &lesson.tags,
    }
}

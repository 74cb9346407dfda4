//! `teach` and `explain`.

use super::verdicts::describe_effects;
use crate::kb::results::{Layout, Reply, counted, listed, sentence};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::check_step_form;
use crate::kb::transaction::Transaction;
use crate::learn::{self, Example};
use crate::model::{Cell, Error, Literal, Result, Table, Value};
use crate::syntax::Lesson;

pub fn teach(transaction: &mut Transaction, lesson: &Lesson) -> Result<Reply> {
    let snapshot = transaction.snapshot()?;
    let Some(because) = &lesson.because else {
        let proposed = explain(snapshot, lesson)?.noting("Nothing is taught yet: a rule needs a reason.");
        if !snapshot.is_in_file() {
            return Ok(proposed);
        }
        let likeliest =
            proposed.table.column("because").next().map(|because| format!("; the likeliest is `because {because}`"));
        return Err(Error::new(format!("in a file, `teach` needs a `because`{}", likeliest.unwrap_or_default())));
    };
    check_step_form(snapshot, &(&lesson.step).into())?;
    let (before, example) = (snapshot.knowledge().clone(), example_of(snapshot, lesson, because));
    let taught = transaction.with_draft(|draft, stamp| learn::teach(draft, &example, stamp))?;
    let snapshot = transaction.snapshot()?;
    let mut table = Table::new(&["rule"]);
    table.push([Cell::text(taught.rule)]);
    let mut reply = Reply::of(table, Layout::Notes).noting(match (taught.joined, taught.judged.unchanged) {
        (false, _) => format!("Learned the rule {}.", taught.rule),
        (true, false) => format!("This is one more example of the rule {}.", taught.rule),
        (true, true) => format!("This is an example of the rule {} already.", taught.rule),
    });
    reply.hint = Some(format!("`show {}.` prints it; `solve` tries it on other objects.", taught.rule));
    let resolver = snapshot.names();
    let names = |values: &[Value]| listed(values.iter().map(|&value| resolver.printer().value(value)), 5);
    if !taught.unexplained.is_empty() {
        reply.notes.push(format!(
            "The explanation does not mention {}, so the rule always gives that very result.",
            names(&taught.unexplained)
        ));
    }
    if !taught.unclassified.is_empty() {
        let names = names(&taught.unclassified);
        reply.notes.push(format!("No concept is stated for {names}, so the rule holds for no other; state one and teach again to generalise it."));
    }
    reply.notes.extend(taught.tied.iter().map(|&(value, var)| {
        let value = resolver.printer().value(value);
        format!(
            "The {value} in the result is taken for {var}, and will vary with it; `keeping {value}` fixes it instead."
        )
    }));
    let case = snapshot.knowledge().teachings.case(snapshot.scenario(), &lesson.step);
    let others: Vec<Value> = case
        .iter()
        .flat_map(|case| &case.observations)
        .map(|one| one.rule)
        .filter(|&rule| rule != taught.rule && snapshot.knowledge().teachings.list_with(rule).is_none())
        .collect();
    if !others.is_empty() {
        reply.notes.push(format!(
            "The step is an example of {} too; `forget` a rule that this one replaces.",
            listed(others, 5)
        ));
    }
    describe_effects(snapshot, &mut reply, &before, (snapshot.scenario(), &lesson.step), &taught.judged, taught.joined);
    Ok(reply)
}

pub fn explain(snapshot: &Snapshot, lesson: &Lesson) -> Result<Reply> {
    check_step_form(snapshot, &(&lesson.step).into())?;
    let names = snapshot.names();
    let mut table = Table::new(&["n", "because", "reason"]);
    for (index, explanation) in
        learn::explanations(snapshot.reasoner(), &example_of(snapshot, lesson, &[]))?.iter().enumerate()
    {
        let facts: Vec<String> = explanation.facts.iter().map(|fact| names.printer().fact(fact)).collect();
        let links = listed(explanation.links.iter().map(|&object| names.printer().value(object)), 3);
        let reasons = [
            (!links.is_empty()).then(|| format!("ties the task to {links}")),
            explanation.by_words.then(|| "has your words".to_owned()),
            (explanation.excludes > 0).then(|| format!("excludes {}", counted(explanation.excludes, "rejected step"))),
            explanation.like.map(|rule| format!("like {rule}")),
        ];
        let reason = reasons.into_iter().flatten().collect::<Vec<_>>().join("; ");
        table.push([(index + 1).into(), facts.join(", ").into(), reason.into()]);
    }
    if let Some(error) =
        lesson.step.task.values.iter().find_map(|&value| names.unheard_of(value)).filter(|_| table.rows.is_empty())
    {
        return Ok(Reply::of(table, Layout::Table).noting(sentence(error.message())));
    }
    Ok(Reply::of(table, Layout::Table)
        .hinting("Teach the step with `because` and one or more of these, or your own facts."))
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

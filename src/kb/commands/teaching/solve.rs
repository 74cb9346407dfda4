//! `solve`: a task's reduction, as rows.

use rustc_hash::FxHashSet;

use crate::engine::{Reading, check_safety};
use crate::kb::explain::slips::likely_slips;
use crate::kb::results::{self, Output, Response, StepRow};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::as_task;
use crate::kb::snapshot::usage::{check_decidable, check_task};
use crate::model::{
    Atom, Binding, Confidence, Fact, Field, Literal, Message, Predicate, Result, Scenario, Step, Template, Term, Value,
    Var, message,
};
use crate::reduce::{Node, Status};

/// Runs `solve`. Also returns the steps in the order of their numbers, for `accept 3.` and the like.
pub fn solve(
    snapshot: &Snapshot,
    task: &Atom,
    filter: &[Literal],
    first: bool,
) -> Result<(Response, Vec<(Scenario, Step)>)> {
    let tasks = tasks_meant(snapshot, task, filter)?;
    if let ([only], Some(outcome)) =
        (&tasks[..], tasks.first().and_then(|task| snapshot.reasoner().outcome_of_task(task.predicate())))
    {
        snapshot
            .names()
            .unheard_of(only.values[0])
            .map_or_else(|| check_decidable(snapshot, outcome.feature, only.values[0]), Err)?;
    }
    let nodes = snapshot.reasoner().solve(snapshot.scenario(), &tasks, first)?.nodes;
    let rows = (1..).zip(&nodes).map(|(n, node)| solve_row(snapshot, n, node));
    let mut response = Response::of(Output::Steps(rows.collect()));
    let names = snapshot.names();
    let reduced: rustc_hash::FxHashSet<&Fact> = nodes.iter().map(|node| &node.proposal.step.task).collect();
    let unreduced: Vec<&Fact> = tasks.iter().filter(|task| !reduced.contains(task)).collect();
    match (&tasks[..], &unreduced[..]) {
        ([], _) => {
            response.notes.push(message!(no_task_fits));
            response.notes.extend(likely_slips(snapshot, filter, true)?);
        }
        (_, []) => {}
        (_, [only]) => {
            response.notes.push(message!(no_step_applies, task = results::task(*only)));
            response.notes.extend(only.values.iter().filter_map(|&value| names.note_if_unheard_of(value)));
            response.hint = Some(message!(hint_why_not, task = results::task(*only)));
        }
        _ => {
            let some = results::task(Field::first(3, unreduced.iter().copied()));
            response.notes.push(message!(
                no_step_applies_to_some,
                count = unreduced.len(),
                all = tasks.len(),
                tasks = some
            ));
        }
    }
    let loops = nodes
        .iter()
        .flat_map(|node| node.proposal.step.then.iter().zip(&node.statuses))
        .filter(|(_, status)| **status == Status::Loop);
    let loops = results::task(Field::first(3, loops.map(|(task, _)| task)));
    response.notes.extend((!loops.is_empty()).then(|| message!(loop_cut, tasks = loops)));
    response.notes.extend(note_reordering(snapshot, &nodes)?);
    let first_with = |confidence| nodes.iter().position(|node| node.proposal.confidence == confidence);
    if let Some(need) = first_with(Confidence::Unknown).and_then(|index| nodes[index].proposal.needs.first()) {
        let is_feature = snapshot.ontology().knows(Predicate::feature(need.feature));
        response.hint = Some(message!(hint_state_missing, feature = need.feature, object = need.subject, is_feature));
    } else if let Some(index) = first_with(Confidence::Plausible).or(first_with(Confidence::Sure)) {
        response.hint.get_or_insert(message!(hint_judge, number = index + 1));
    }
    let scenario = snapshot.scenario();
    Ok((response, nodes.into_iter().map(|node| (scenario, node.proposal.step)).collect()))
}

/// The tasks that a pattern and a `where` stand for.
fn tasks_meant(snapshot: &Snapshot, task: &Atom, filter: &[Literal]) -> Result<Vec<Fact>> {
    let task = &as_task(snapshot, task);
    check_task(snapshot, task, false)?;
    if filter.is_empty() {
        return match task.ground(&Binding::new()) {
            Some(task) => Ok(vec![task]),
            None => Ok(Vec::from_iter(snapshot.reasoner().tasks_matching(snapshot.scenario(), task)?)),
        };
    }
    let mut vars: Vec<Var> = Vec::new();
    task.vars().for_each(|var| vars.extend((!vars.contains(&var)).then_some(var)));
    check_safety(&vars, filter, &[])?;
    let bindings =
        snapshot.reasoner().bindings(snapshot.scenario(), filter, &Binding::new(), &vars, Reading::Closed)?;
    Ok(bindings.iter().filter_map(|binding| task.ground(binding)).collect())
}

fn solve_row(snapshot: &Snapshot, n: usize, node: &Node) -> StepRow {
    let (names, proposal) = (snapshot.names(), &node.proposal);
    let words = |template: &Template| {
        template.map_terms(&mut |term| Term::Value(term.value(&proposal.binding).unwrap_or(Value::UNKNOWN)))
    };
    StepRow {
        n,
        depth: node.depth,
        task: proposal.step.task.clone(),
        then: proposal.step.then.clone(),
        rule: Some(proposal.rule.name).filter(|&name| name != Value::UNKNOWN),
        confidence: proposal.confidence,
        needs: proposal.needs.clone(),
        overall: node.overall,
        parent: node.parent.map(|parent| parent + 1),
        task_text: names.sentence(&(&proposal.step.task).into()),
        question: proposal.rule.question.as_ref().map(words),
        answer: proposal.rule.answer.as_ref().map(words),
        then_text: proposal.step.then.iter().map(|result| names.sentence(&result.into())).collect(),
        then_status: node.statuses.clone(),
    }
}

/// Points out the first task, among the first few, whose steps opinions have reordered.
fn note_reordering(snapshot: &Snapshot, nodes: &[Node]) -> Result<Option<Message>> {
    const LOOKED_AT: usize = 20;
    let (reasoner, mut seen) = (snapshot.reasoner(), FxHashSet::default());
    let first_steps = nodes.iter().map(|node| &node.proposal.step).filter(|step| seen.insert(&step.task));
    for step in first_steps.take(if reasoner.has_opinions() { LOOKED_AT } else { 0 }) {
        if reasoner.competing_steps(snapshot.scenario(), &step.task)?.first().is_some_and(|one| one.step != *step) {
            return Ok(Some(message!(opinions_chose_step, task = results::task(&step.task))));
        }
    }
    Ok(None)
}

//! `solve`: a task's reduction, as rows.

use rustc_hash::FxHashSet;

use crate::engine::{Reading, check_safety};
use crate::kb::explain::slips::likely_slips;
use crate::kb::results::{Layout, Reply, counted, listed, sentence};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::as_task;
use crate::kb::snapshot::usage::{check_decidable, check_task};
use crate::model::{
    Atom, Binding, Cell, Confidence, Fact, Literal, Predicate, Result, Scenario, Step, Table, Template, Term, Value,
    Var,
};
use crate::reduce::{Node, Status};

const COLUMNS: [&str; 14] = [
    "n",
    "depth",
    "task",
    "then",
    "rule",
    "confidence",
    "needs",
    "overall",
    "parent",
    "task_text",
    "question",
    "answer",
    "then_text",
    "then_status",
];

/// Also gives the steps in the order of their numbers, for `accept 3.` and the like.
pub fn solve(
    snapshot: &Snapshot,
    task: &Atom,
    filter: &[Literal],
    first: bool,
) -> Result<(Reply, Vec<(Scenario, Step)>)> {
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
    let mut reply = Reply::of(Table::new(&COLUMNS), Layout::Reduction);
    for (index, node) in nodes.iter().enumerate() {
        reply.table.push(solve_row(snapshot, index, node));
    }
    let names = snapshot.names();
    let reduced: rustc_hash::FxHashSet<&Fact> = nodes.iter().map(|node| &node.proposal.step.task).collect();
    let unreduced: Vec<&Fact> = tasks.iter().filter(|task| !reduced.contains(task)).collect();
    match (&tasks[..], &unreduced[..]) {
        ([], _) => {
            reply.notes.push("No task fits.".to_owned());
            reply.notes.extend(likely_slips(snapshot, filter, true)?);
        }
        (_, []) => {}
        (_, [task]) => {
            reply.notes.push(format!("No step applies to {}.", names.printer().task(task)));
            reply.notes.extend(
                task.values.iter().filter_map(|&value| names.unheard_of(value)).map(|error| sentence(error.message())),
            );
            reply.hint = Some(format!("`why not {}.` says what the rules miss.", names.printer().task(task)));
        }
        _ => {
            let some = listed(unreduced.iter().map(|task| names.printer().task(task)), 3);
            reply.notes.push(format!(
                "No step applies to {} of {}: {some}.",
                unreduced.len(),
                counted(tasks.len(), "task")
            ));
        }
    }
    let loops = nodes
        .iter()
        .flat_map(|node| node.proposal.step.then.iter().zip(&node.statuses))
        .filter(|(_, status)| **status == Status::Loop);
    let loops = listed(loops.map(|(task, _)| names.printer().task(task)), 3);
    reply.notes.extend((!loops.is_empty()).then(|| format!("A loop was cut at {loops}.")));
    reply.notes.extend(note_reordering(snapshot, &nodes)?);
    let first_with = |confidence| nodes.iter().position(|node| node.proposal.confidence == confidence);
    if let Some(need) = first_with(Confidence::Unknown).and_then(|index| nodes[index].proposal.needs.first()) {
        let (feature, subject) = (names.printer().value(need.feature), names.printer().value(need.subject));
        reply.hint = Some(match snapshot.ontology().knows(Predicate::feature(need.feature)) {
            true => format!("State what is missing: `{feature}({subject}, …).` or `no {feature}({subject}).`"),
            false => format!(
                "State what is missing: `{feature}({subject}).`, another concept of its column, or `no {feature}({subject}).`"
            ),
        });
    } else if let Some(index) = first_with(Confidence::Plausible).or(first_with(Confidence::Sure)) {
        reply.hint.get_or_insert(format!("Judge a step by its number: `accept {0}.` or `reject {0}.`", index + 1));
    }
    let scenario = snapshot.scenario();
    Ok((reply, nodes.into_iter().map(|node| (scenario, node.proposal.step)).collect()))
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

fn solve_row(snapshot: &Snapshot, index: usize, node: &Node) -> [Cell; 14] {
    let (names, proposal) = (snapshot.names(), &node.proposal);
    let words = |template: &Option<Template>| {
        Cell::from(template.as_ref().map(|template| {
            names.fill(template, |term| Term::Value(term.value(&proposal.binding).unwrap_or(Value::UNKNOWN)))
        }))
    };
    let status = |status: &Status| match status {
        Status::Solution => "solution",
        Status::Reduced => "reduced",
        Status::Repeated => "repeated",
        Status::Loop => "loop",
        Status::Unsolved => "unsolved",
        Status::Waiting => "waiting",
    };
    [
        (index + 1).into(),
        node.depth.into(),
        names.printer().task(&proposal.step.task).into(),
        Cell::list(proposal.step.then.iter().map(|result| names.printer().task(result))),
        (proposal.rule.name != Value::UNKNOWN).then(|| Cell::text(proposal.rule.name)).into(),
        Cell::text(proposal.confidence),
        Cell::list(names.needs(&proposal.needs)),
        node.overall.map(Cell::text).into(),
        node.parent.map(|parent| parent + 1).into(),
        names.sentence(&(&proposal.step.task).into()).into(),
        words(&proposal.rule.question),
        words(&proposal.rule.answer),
        Cell::list(proposal.step.then.iter().map(|result| names.sentence(&result.into()))),
        Cell::list(node.statuses.iter().map(status)),
    ]
}

/// Points out the first task, among the first few, whose steps opinions have reordered.
fn note_reordering(snapshot: &Snapshot, nodes: &[Node]) -> Result<Option<String>> {
    const LOOKED_AT: usize = 20;
    let (reasoner, mut seen) = (snapshot.reasoner(), FxHashSet::default());
    let first_steps = nodes.iter().map(|node| &node.proposal.step).filter(|step| seen.insert(&step.task));
    for step in first_steps.take(if reasoner.has_opinions() { LOOKED_AT } else { 0 }) {
        if reasoner.competing_steps(snapshot.scenario(), &step.task)?.first().is_some_and(|one| one.step != *step) {
            let task = snapshot.names().printer().task(&step.task);
            return Ok(Some(format!("Opinions chose the first step; `why agenda for {task}.` lists them.")));
        }
    }
    Ok(None)
}

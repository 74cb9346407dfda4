//! `solve`: a task's reduction, as rows.

use std::sync::Arc;

use super::queries::sentence;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::engine::{Reading, check_safety};
use crate::model::{
    Atom, Binding, Cell, Confidence, Error, Fact, Literal, Predicate, Result, Scenario, Step, Table, Template, Term,
    Value, Var,
};
use crate::reduce::{Node, Status};
use crate::syntax::StepRef;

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

impl Transaction {
    pub(super) fn solve(&mut self, task: &Atom, filter: &[Literal], first: bool) -> Result<Reply> {
        let tasks = self.tasks(task, filter)?;
        if let ([only], Some(outcome)) =
            (&tasks[..], tasks.first().and_then(|task| self.reasoner().outcome_of_task(task.predicate())))
        {
            self.voice()
                .unheard_of(only.values[0])
                .map_or_else(|| self.check_decidable(outcome.feature, only.values[0]), Err)?;
        }
        let nodes = self.reasoner().solve(self.scenario(), &tasks, first)?.nodes;
        let mut reply = Reply::of(Table::new(&COLUMNS), Layout::Reduction);
        for (index, node) in nodes.iter().enumerate() {
            reply.table.push(self.row(index, node));
        }
        let voice = self.voice();
        let reduced: rustc_hash::FxHashSet<&Fact> = nodes.iter().map(|node| &node.proposal.step.task).collect();
        let unreduced: Vec<&Fact> = tasks.iter().filter(|task| !reduced.contains(task)).collect();
        match (&tasks[..], &unreduced[..]) {
            ([], _) => {
                reply.notes.push("No task fits.".to_owned());
                reply.notes.extend(self.likely_slips(filter, true)?);
            }
            (_, []) => {}
            (_, [task]) => {
                reply.notes.push(format!("No step applies to {}.", voice.printer().task(task)));
                reply.notes.extend(
                    task.values
                        .iter()
                        .filter_map(|&value| voice.unheard_of(value))
                        .map(|error| sentence(error.message())),
                );
                reply.hint = Some(format!("`why not {}.` says what the rules miss.", voice.printer().task(task)));
            }
            _ => {
                let some = listed(unreduced.iter().map(|task| voice.printer().task(task)), 3);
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
        let loops = listed(loops.map(|(task, _)| voice.printer().task(task)), 3);
        reply.notes.extend((!loops.is_empty()).then(|| format!("A loop was cut at {loops}.")));
        reply.notes.extend(self.note_reordering(&nodes)?);
        let first_with = |confidence| nodes.iter().position(|node| node.proposal.confidence == confidence);
        if let Some(need) = first_with(Confidence::Unknown).and_then(|index| nodes[index].proposal.needs.first()) {
            let (feature, subject) = (voice.printer().value(need.feature), voice.printer().value(need.subject));
            reply.hint = Some(match self.ontology().knows(Predicate::feature(need.feature)) {
                true => format!("State what is missing: `{feature}({subject}, …).` or `no {feature}({subject}).`"),
                false => format!(
                    "State what is missing: `{feature}({subject}).`, another concept of its column, or `no {feature}({subject}).`"
                ),
            });
        } else if let Some(index) = first_with(Confidence::Plausible).or(first_with(Confidence::Sure)) {
            reply.hint.get_or_insert(format!("Judge a step by its number: `accept {0}.` or `reject {0}.`", index + 1));
        }
        let scenario = self.scenario();
        self.client.solved = Arc::new(nodes.into_iter().map(|node| (scenario, node.proposal.step)).collect());
        Ok(reply)
    }

    /// Whether the atom is a task, and no fact. An outcome with one argument asks for its decision.
    pub(super) fn is_task(&self, atom: &Atom) -> bool {
        let is_outcome = || self.reasoner().outcome_of_task(self.as_task(atom).predicate()).is_some();
        self.ontology().task(atom.name).is_some() || !self.ontology().knows(atom.predicate()) && is_outcome()
    }

    /// An outcome that is an IRI may be named in full, though its task goes by the local name.
    pub(super) fn as_task(&self, atom: &Atom) -> Atom {
        let is_outcome =
            atom.terms.len() == 1 && atom.name.local_name().is_some() && self.knowledge().is_decided(atom.name);
        Atom {
            name: if is_outcome { self.knowledge().outcome(atom.name).task } else { atom.name },
            terms: atom.terms.clone(),
        }
    }

    /// The tasks that a pattern and a `where` stand for.
    pub fn tasks(&self, task: &Atom, filter: &[Literal]) -> Result<Vec<Fact>> {
        let task = &self.as_task(task);
        self.check_task(task, false)?;
        if filter.is_empty() {
            return match task.ground(&Binding::new()) {
                Some(task) => Ok(vec![task]),
                None => Ok(Vec::from_iter(self.reasoner().tasks_matching(self.scenario(), task)?)),
            };
        }
        let mut vars: Vec<Var> = Vec::new();
        task.vars().for_each(|var| vars.extend((!vars.contains(&var)).then_some(var)));
        check_safety(&vars, filter, &[])?;
        let bindings = self.reasoner().bindings(self.scenario(), filter, &Binding::new(), &vars, Reading::Closed)?;
        Ok(bindings.iter().filter_map(|binding| task.ground(binding)).collect())
    }

    /// A step, spelled out or by its number, and the scenario that it is in.
    pub fn step(&self, step: &StepRef) -> Result<(Scenario, Step)> {
        match *step {
            StepRef::Spelled(ref step) => {
                self.check_step_form(&step.into())?;
                Ok((self.scenario(), step.clone()))
            }
            StepRef::Decision(ref decision) => {
                let (outcome, object, value) = (decision.name, decision.values[0], decision.values[1]);
                if !self.knowledge().is_decided(outcome) {
                    let message = format!(
                        "no clause or rule decides `{outcome}`; state its value as a fact, or give a whole step: `TASK => RESULT`"
                    );
                    return Err(Error::new(message).suggesting(outcome, self.knowledge().outcomes()));
                }
                Ok((self.scenario(), self.knowledge().outcome(outcome).step(object, value)))
            }
            StepRef::Numbered(number) => {
                number.checked_sub(1).and_then(|index| self.client.solved.get(index)).cloned().ok_or_else(|| {
                    let had = counted(self.client.solved.len(), "step");
                    Error::new(format!(
                        "there is no step {number}: steps are numbered by the last `solve`, which gave {had}"
                    ))
                    .blaming(number)
                })
            }
        }
    }

    fn row(&self, index: usize, node: &Node) -> [Cell; 14] {
        let (voice, proposal) = (self.voice(), &node.proposal);
        let words = |template: &Option<Template>| {
            Cell::from(template.as_ref().map(|template| {
                voice.fill(template, |term| Term::Value(term.value(&proposal.binding).unwrap_or(Value::UNKNOWN)))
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
            voice.printer().task(&proposal.step.task).into(),
            Cell::list(proposal.step.then.iter().map(|result| voice.printer().task(result))),
            (proposal.rule.name != Value::UNKNOWN).then(|| Cell::text(proposal.rule.name)).into(),
            Cell::text(proposal.confidence),
            Cell::list(voice.needs(&proposal.needs)),
            node.overall.map(Cell::text).into(),
            node.parent.map(|parent| parent + 1).into(),
            voice.sentence(&(&proposal.step.task).into()).into(),
            words(&proposal.rule.question),
            words(&proposal.rule.answer),
            Cell::list(proposal.step.then.iter().map(|result| voice.sentence(&result.into()))),
            Cell::list(node.statuses.iter().map(status)),
        ]
    }
}

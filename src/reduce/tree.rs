//! Reduces tasks until only solutions remain. Subtasks are an AND, and alternative steps an OR.

use rustc_hash::FxHashMap;

use super::{Proposal, Reasoner};
use crate::model::{Confidence, Fact, Field, Result, Scenario, error};

/// How many levels of subtasks a reduction may have.
pub const MAX_DEPTH: usize = 10_000;

/// The steps of one or more tasks, depth first.
#[derive(Debug, Default)]
pub struct Reduction {
    pub nodes: Vec<Node>,
}

#[derive(Debug)]
pub struct Node {
    pub proposal: Proposal,
    pub depth: usize,
    /// The node that has this node's task as a subtask.
    pub parent: Option<usize>,
    /// The status of each solution or subtask in the step's `then`.
    pub statuses: Vec<Status>,
    /// The confidence of the best whole solution that uses this step.
    pub overall: Option<Confidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Solution,
    /// A subtask whose steps are among the following nodes.
    Reduced,
    /// A subtask that was already reduced, in earlier nodes.
    Repeated,
    /// A subtask that is its own ancestor, so the cycle is cut here.
    Loop,
    /// No step applies.
    Unsolved,
    /// The step is unknown, and is not reduced further.
    Waiting,
}

#[derive(Clone, Copy)]
enum Visit {
    Open,
    Closed { has_steps: bool, solved: bool },
}

/// A task that is being reduced: one entry of the explicit stack.
struct Frame {
    task: Fact,
    parent: Option<usize>,
    untried: std::vec::IntoIter<Proposal>,
    current: Option<usize>,
    solved: bool,
}

impl Reasoner {
    /// Reduces each task. With `first`, a task's remaining steps are skipped once one has led to a solution.
    pub fn solve(&self, scenario: Scenario, tasks: &[Fact], first: bool) -> Result<Reduction> {
        let mut search =
            TaskReducer { reasoner: self, scenario, first, visits: FxHashMap::default(), nodes: Vec::new() };
        for task in tasks {
            if !search.visits.contains_key(task) {
                search.reduce(task)?;
            }
        }
        let mut reduction = Reduction { nodes: search.nodes };
        reduction.rate(tasks);
        Ok(reduction)
    }
}

struct TaskReducer<'a> {
    reasoner: &'a Reasoner,
    scenario: Scenario,
    first: bool,
    visits: FxHashMap<Fact, Visit>,
    nodes: Vec<Node>,
}

impl TaskReducer<'_> {
    /// Uses an explicit stack, because a deep reduction would overflow the thread's.
    fn reduce(&mut self, task: &Fact) -> Result<()> {
        let mut stack = vec![self.open(task, None, 0)?];
        while let Some(depth) = stack.len().checked_sub(1) {
            let frame = &mut stack[depth];
            if let Some(index) = frame.current {
                let node = &self.nodes[index];
                if let Some(result) = node.proposal.step.then.get(node.statuses.len()).cloned() {
                    let mut status = self.status(node, &result);
                    if status == Status::Reduced {
                        let below = self.open(&result, Some(index), depth + 1)?;
                        if below.untried.as_slice().is_empty() {
                            status = Status::Unsolved;
                        }
                        stack.push(below);
                    }
                    self.nodes[index].statuses.push(status);
                    continue;
                }
                frame.solved |= self.is_solved(node);
            }
            match frame.untried.next().filter(|_| !(self.first && frame.solved)) {
                Some(proposal) => {
                    frame.current = Some(self.nodes.len());
                    self.nodes.push(Node {
                        proposal,
                        depth,
                        parent: frame.parent,
                        statuses: Vec::new(),
                        overall: None,
                    });
                }
                None => {
                    let visit = Visit::Closed { has_steps: frame.current.is_some(), solved: frame.solved };
                    self.visits.insert(frame.task.clone(), visit);
                    stack.pop();
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, task: &Fact, parent: Option<usize>, depth: usize) -> Result<Frame> {
        if depth >= MAX_DEPTH {
            return Err(error!(Limit: reduction_too_deep, task = Field::Label(task.name), most = MAX_DEPTH));
        }
        /// Roughly the memory of one node and its row in the reply.
        const NODE_BYTES: usize = 2048;
        self.reasoner.budget.check()?;
        self.reasoner.budget.check_memory(self.nodes.len() * NODE_BYTES)?;
        self.reasoner.budget.advance(1);
        self.visits.insert(task.clone(), Visit::Open);
        let untried = self.reasoner.proposals(self.scenario, task)?.into_iter();
        Ok(Frame { task: task.clone(), parent, untried, current: None, solved: false })
    }

    fn status(&self, node: &Node, result: &Fact) -> Status {
        if node.proposal.confidence == Confidence::Unknown {
            return Status::Waiting;
        }
        if self.reasoner.knowledge.ontology().task(result.name).is_none() {
            return Status::Solution;
        }
        match self.visits.get(result) {
            None => Status::Reduced,
            Some(Visit::Open) => Status::Loop,
            Some(Visit::Closed { has_steps: true, .. }) => Status::Repeated,
            Some(Visit::Closed { has_steps: false, .. }) => Status::Unsolved,
        }
    }

    fn is_solved(&self, node: &Node) -> bool {
        node.proposal.step.then.iter().zip(&node.statuses).all(|(result, status)| {
            *status == Status::Solution
                || *status != Status::Waiting
                    && matches!(self.visits.get(result), Some(Visit::Closed { solved: true, .. }))
        })
    }
}

impl Reduction {
    /// Sets each node's `overall`. A solution is as confident as its weakest step. So for each level of confidence,
    /// lowest first, this marks the steps of the whole solutions that have no step below that level.
    fn rate(&mut self, tasks: &[Fact]) {
        let mut steps_of: FxHashMap<&Fact, Vec<usize>> = FxHashMap::default();
        let mut askers: FxHashMap<&Fact, Vec<usize>> = FxHashMap::default();
        for (index, node) in self.nodes.iter().enumerate() {
            steps_of.entry(&node.proposal.step.task).or_default().push(index);
            node.subtasks().for_each(|subtask| askers.entry(subtask).or_default().push(index));
        }
        let mut overall = vec![None; self.nodes.len()];
        for level in
            [Confidence::Unknown, Confidence::Guess, Confidence::Plausible, Confidence::Sure, Confidence::Judged]
        {
            let blocks = |node: &Node| node.subtasks().count() + usize::from(node.proposal.confidence < level);
            let mut blocked: Vec<usize> = self.nodes.iter().map(blocks).collect();
            let mut ready: Vec<usize> = (0..blocked.len()).filter(|&index| blocked[index] == 0).collect();
            let mut unsolved = askers.clone();
            while let Some(index) = ready.pop() {
                for asker in unsolved.remove(&self.nodes[index].proposal.step.task).unwrap_or_default() {
                    blocked[asker] -= 1;
                    ready.extend((blocked[asker] == 0).then_some(asker));
                }
            }
            let (mut wanted, mut unvisited) = (Vec::from_iter(tasks), steps_of.clone());
            while let Some(task) = wanted.pop() {
                for index in unvisited.remove(task).unwrap_or_default().into_iter().filter(|&index| blocked[index] == 0)
                {
                    overall[index] = Some(level);
                    wanted.extend(self.nodes[index].subtasks());
                }
            }
        }
        self.nodes.iter_mut().zip(overall).for_each(|(node, overall)| node.overall = overall);
    }
}

impl Node {
    fn subtasks(&self) -> impl Iterator<Item = &Fact> {
        let results = self.proposal.step.then.iter().zip(&self.statuses);
        results.filter(|(_, status)| !matches!(status, Status::Solution | Status::Waiting)).map(|(result, _)| result)
    }
}

//! Planning and replanning. Arcs between strongly connected components can all be followed, so each
//! component is ordered by itself.

use std::time::Duration;

use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};

use super::component::Component;
use super::graph::{PreferenceGraph, positions};
use super::pace::Pace;
use super::{Item, Opinions, line};
use crate::model::{Budget, Result, message};

/// How long to search. By default the amount of work is fixed, so the result is the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Search for this long instead, unless the best order is proved sooner.
    pub time: Option<Duration>,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agenda {
    pub order: Vec<Item>,
    /// See [`Opinions::penalty`].
    pub penalty: f64,
    /// Whether it is proved that no order has a smaller penalty.
    pub optimal: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replanned {
    pub agenda: Agenda,
    /// Whether the penalty changed so much that a full search followed the repair.
    pub searched: bool,
}

/// If the penalty changes by more than this fraction, a repair is followed by a full search.
const LARGE_CHANGE: f64 = 0.05;

impl Opinions {
    /// The most plausible order that can be found. Where the opinions leave a choice, items keep
    /// their given order. Fails on a [`Opinions::hard_cycle`].
    pub fn plan(&self, effort: Effort, budget: &Budget) -> Result<Agenda> {
        let pace = Pace::new(budget, effort.time);
        let Some(mut planner) = AgendaPlanner::new(self, budget)? else { return Ok(self.given_order()) };
        planner.search(effort.seed, pace)?;
        planner.agenda(pace)
    }

    /// Repairs the given order, which is the part of an agenda not yet taken, followed by any new items.
    /// `former_penalty` is the penalty that this part had when it was planned.
    pub fn replan(&self, former_penalty: f64, effort: Effort, budget: &Budget) -> Result<Replanned> {
        let pace = Pace::new(budget, effort.time);
        let Some(mut planner) = AgendaPlanner::new(self, budget)? else {
            return Ok(Replanned { agenda: self.given_order(), searched: false });
        };
        planner.components.iter_mut().try_for_each(|component| component.repair(pace))?;
        let agenda = planner.agenda(pace)?;
        if agenda.optimal || (agenda.penalty - former_penalty).abs() <= LARGE_CHANGE * former_penalty {
            return Ok(Replanned { agenda, searched: false });
        }
        planner.search(effort.seed, pace)?;
        Ok(Replanned { agenda: planner.agenda(pace)?, searched: true })
    }

    fn given_order(&self) -> Agenda {
        Agenda { order: (0..self.items() as Item).collect(), penalty: 0.0, optimal: true }
    }
}

struct AgendaPlanner<'a> {
    opinions: &'a Opinions,
    graph: PreferenceGraph,
    /// Every item, component after component.
    outline: Vec<Item>,
    /// The components that have more than one item.
    components: Vec<Component>,
}

impl<'a> AgendaPlanner<'a> {
    /// `None` if the given order follows every opinion.
    fn new(opinions: &'a Opinions, budget: &Budget) -> Result<Option<AgendaPlanner<'a>>> {
        if opinions.primitives().iter().all(|opinion| opinion.before < opinion.after) {
            return Ok(None);
        }
        budget.check_memory(80 * opinions.primitives().len() + 100 * opinions.items())?;
        if let Some(cycle) = opinions.hard_cycle() {
            return Err(opinions.cycle_error(&cycle, |item| message!(numbered_item, number = item + 1)));
        }
        let graph = PreferenceGraph::new(opinions);
        let (mut outline, mut components) = (Vec::with_capacity(graph.len()), Vec::new());
        for members in graph.components() {
            if members.len() > 1 {
                components.push(Component::new(graph.among(&members), outline.len()));
            }
            outline.extend(members);
        }
        Ok(Some(AgendaPlanner { opinions, graph, outline, components }))
    }

    fn search(&mut self, seed: u64, pace: Pace) -> Result<()> {
        let mut open = Vec::new();
        for component in self.components.iter_mut().filter(|component| !component.proved) {
            // Tiny components are not worth waking another thread for.
            if component.is_tiny() { component.repair(pace)? } else { open.push(component) }
        }
        if open.is_empty() {
            return Ok(());
        }
        let quick_pass = pace.share(0.5);
        open.par_iter_mut().try_for_each(|component| component.quick_pass(seed, quick_pass))?;
        open.retain(|component| !component.proved);
        let all_arcs: usize = open.iter().map(|component| component.graph.arc_count()).sum();
        if !pace.is_timed() {
            return open.par_iter_mut().try_for_each(|component| component.search(seed, all_arcs, pace));
        }
        let mut arcs_left = all_arcs;
        for component in open {
            let arcs = component.graph.arc_count();
            component.search(seed, all_arcs, pace.share(arcs as f64 / arcs_left as f64))?;
            arcs_left -= arcs;
        }
        Ok(())
    }

    fn agenda(&self, pace: Pace) -> Result<Agenda> {
        let mut order = self.outline.clone();
        for component in &self.components {
            for (place, &item) in (component.start..).zip(&component.order) {
                order[place] = self.outline[component.start + item as usize];
            }
        }
        let optimal = self.components.iter().all(|component| component.proved);
        let given: Vec<Item> = self.graph.items().collect();
        loop {
            // Keep the arcs that the order follows, and otherwise return to the given order.
            let position = positions(&order);
            order = self.graph.sorted(&given, |before, after| position[before as usize] < position[after as usize]);
            if optimal || pace.is_over()? || !line::descend(&self.graph, &mut order, pace)? {
                return Ok(Agenda { penalty: self.opinions.penalty(&order), order, optimal });
            }
        }
    }
}

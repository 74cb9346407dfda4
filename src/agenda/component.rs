//! Orders one strongly connected component, by the method that suits its size and density.

use fastrand::Rng;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::graph::{PreferenceGraph, positions};
use super::pace::Pace;
use super::{Item, cuts, line, matrix, memetic, proof};
use crate::model::Result;

/// Components up to this size are always solved exactly, unless the time runs out.
const ALWAYS_PROVED: usize = 20;
/// Up to this size an exact solution takes microseconds, so even a repair finds it.
const TINY: usize = 12;
/// The starting temperatures of two annealing runs. The hotter reorders freely; the cooler preserves long chains that
/// are already right.
const HEATS: [f64; 2] = [0.25, 0.1];

// The work allowed to each method when no time is given, counted in the links or matrix cells that it reads.
const PROOF_WORK: usize = 20_000_000;
const MENDING_WORK: usize = 5_000_000;
const ANNEALING_WORK: usize = 20_000_000;
const EVOLUTION_WORK: usize = 1_000_000_000;

pub(super) struct Component {
    pub graph: PreferenceGraph,
    /// The position of this component's first item, among the items of all components.
    pub start: usize,
    /// The best order so far. It follows every hard arc, and is replaced only by a better one.
    pub order: Vec<Item>,
    pub proved: bool,
}

impl Component {
    pub fn new(graph: PreferenceGraph, start: usize) -> Component {
        let order = graph.hard_arcs().sorted(&graph.items().collect::<Vec<_>>(), |_, _| true);
        Component { graph, start, order, proved: false }
    }

    pub fn is_tiny(&self) -> bool {
        self.graph.len() <= TINY
    }

    /// Improves the present order by local moves. A tiny component is solved exactly.
    pub fn repair(&mut self, pace: Pace) -> Result<()> {
        if !self.is_tiny() {
            return line::descend(&self.graph, &mut self.order, pace).map(drop);
        }
        let untimed = Pace::new(pace.budget, None);
        line::descend(&self.graph, &mut self.order, untimed)?;
        self.prove(untimed)
    }

    /// A short search, and an attempt to prove its result optimal. Most components need no more.
    pub fn quick_pass(&mut self, seed: u64, pace: Pace) -> Result<()> {
        let size = self.graph.len();
        let order = if self.is_dense() {
            let children = if (ALWAYS_PROVED + 1..=proof::MAX_SEARCHED).contains(&size) { 4 * size } else { 0 };
            memetic::evolve(&self.graph, &self.order, Some(children), &mut Rng::with_seed(!seed), pace)?
        } else {
            self.graph.hard_arcs().sorted(&self.graph.greedy_order(), |_, _| true)
        };
        self.consider(self.polished(order, pace)?);
        self.prove(pace)
    }

    /// The full search. `all_arcs` counts the arcs of all the components that are searched, so that they share one
    /// allowance of work.
    pub fn search(&mut self, seed: u64, all_arcs: usize, pace: Pace) -> Result<()> {
        if pace.is_over()? {
            return Ok(());
        }
        let fixed = |work: usize| (!pace.is_timed()).then_some(work);
        let size = self.graph.len();
        let orders = if self.is_dense() {
            let (children, mut rng) = (fixed((60 * size).min(EVOLUTION_WORK / (size * size))), Rng::with_seed(seed));
            let order = memetic::evolve(&self.graph, &self.order, children, &mut rng, pace.share(0.99))?;
            vec![self.polished(order, pace)?]
        } else {
            let sweeps = fixed((ANNEALING_WORK / all_arcs).clamp(20, 2000));
            let runs = if pace.is_timed() { rayon::current_num_threads() } else { HEATS.len() };
            let annealing = pace.share(0.9);
            let run = |run: usize| {
                let (mut order, mut rng) = (self.order.clone(), Rng::with_seed(seed ^ (run as u64) << 32));
                line::anneal(&self.graph, &mut order, HEATS[run % HEATS.len()], sweeps, &mut rng, annealing)?;
                self.polished(order, pace)
            };
            (0..runs).into_par_iter().map(run).collect::<Result<_>>()?
        };
        let before = self.graph.cost(&self.order);
        orders.into_iter().for_each(|order| self.consider(order));
        if self.graph.cost(&self.order) < before { self.prove(pace) } else { Ok(()) }
    }

    fn polished(&self, mut order: Vec<Item>, pace: Pace) -> Result<Vec<Item>> {
        line::descend(&self.graph, &mut order, pace)?;
        if self.has_chains() {
            cuts::mend(&self.graph, &mut order, MENDING_WORK, pace.share(0.5))?;
            line::descend(&self.graph, &mut order, pace)?;
        }
        Ok(order)
    }

    /// Combines the best order with `rival`. The arcs that either order follows are split into strongly connected
    /// components, and each of those takes whichever order is cheaper for it.
    fn consider(&mut self, rival: Vec<Item>) {
        if !self.has_chains() {
            if self.graph.cost(&rival) < self.graph.cost(&self.order) {
                self.order = rival;
            }
            return;
        }
        let (ours, theirs) = (positions(&self.order), positions(&rival));
        let follows =
            |position: &[u32], before: Item, after: Item| position[before as usize] < position[after as usize];
        let followed = self.graph.arcs().filter(|&(a, b, _)| follows(&ours, a, b) || follows(&theirs, a, b));
        self.order.clear();
        for mut part in PreferenceGraph::of_arcs(self.graph.len(), followed).components() {
            let links = part.iter().flat_map(|&item| self.graph.links(item).iter().map(move |link| (item, link)));
            let gain: i64 = links
                .filter(|&(item, link)| follows(&theirs, item, link.other) && !follows(&ours, item, link.other))
                .map(|(_, link)| link.pull)
                .sum();
            let better = if gain > 0 { &theirs } else { &ours };
            part.sort_unstable_by_key(|&item| better[item as usize]);
            self.order.extend(part);
        }
    }

    fn prove(&mut self, pace: Pace) -> Result<()> {
        let work = if self.graph.len() <= ALWAYS_PROVED { usize::MAX } else { PROOF_WORK };
        self.proved = !pace.is_over()? && proof::prove(&self.graph, &mut self.order, work, pace)?;
        Ok(())
    }

    /// Whether to use a matrix: the component is small, or a matrix would have few more cells than there are arcs.
    fn is_dense(&self) -> bool {
        let size = self.graph.len();
        size <= proof::MAX_SEARCHED || size <= matrix::MAX_ITEMS && size * size <= 32 * self.graph.arc_count()
    }

    /// Whether the graph is so sparse that most pairs of items are ordered only through chains of other items.
    fn has_chains(&self) -> bool {
        self.graph.arc_count() <= 10 * self.graph.len()
    }
}

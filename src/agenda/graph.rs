//! The preference graph: an arc says that one item should come before another, and its weight is called its pull. An
//! order either follows an arc or breaks it.
//!
//! Pulls are integers, so that rounding cannot make a search loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Item, Opinions};

/// The pull of a hard constraint. It exceeds the sum of all soft pulls.
pub(super) const HARD: i64 = 1 << 60;

/// A link: an entry in an item's adjacency list. Each arc is a link of both its items.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    pub other: Item,
    /// The cost saved by putting this item before `other`. Negative if it should come after.
    pub pull: i64,
}

/// Adjacency lists. The cost of an order is the total pull of the arcs that it breaks. No search breaks a hard arc.
pub(super) struct PreferenceGraph {
    starts: Vec<usize>,
    links: Vec<Neighbour>,
}

impl PreferenceGraph {
    /// Makes one arc for each pair of items, with the net weight of the opinions on that pair. The hard opinions must
    /// form no cycle.
    pub fn new(opinions: &Opinions) -> PreferenceGraph {
        let soft = || opinions.primitives().iter().map(|opinion| opinion.weight.penalty()).filter(|w| w.is_finite());
        let total: f64 = soft().sum();
        let is_whole = total < (HARD / 4) as f64 && soft().all(|weight| weight == (weight as i64) as f64);
        // Round pulls more coarsely than floats, so that machines whose logarithms differ in the last bit get the same
        // graph.
        let steps = (1_u64 << 44) as f64;
        let arcs = opinions.primitives().iter().map(|opinion| {
            let pull = match opinion.weight.penalty() {
                f64::INFINITY => HARD,
                weight if is_whole || weight == 0.0 => weight as i64,
                weight => (weight / total * steps) as i64 + 1,
            };
            (opinion.before, opinion.after, pull)
        });
        let mut graph = PreferenceGraph::of_arcs(opinions.items(), arcs);
        graph.merge_parallel_arcs();
        graph
    }

    pub fn of_arcs(items: usize, arcs: impl Iterator<Item = (Item, Item, i64)> + Clone) -> PreferenceGraph {
        let mut starts = vec![0; items + 1];
        for (before, after, _) in arcs.clone() {
            starts[before as usize] += 1;
            starts[after as usize] += 1;
        }
        for item in 0..items {
            starts[item + 1] += starts[item];
        }
        let mut links = vec![Neighbour::default(); starts[items]];
        for (before, after, pull) in arcs {
            for (item, other, pull) in [(before, after, pull), (after, before, -pull)] {
                starts[item as usize] -= 1;
                links[starts[item as usize]] = Neighbour { other, pull };
            }
        }
        PreferenceGraph { starts, links }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn arc_count(&self) -> usize {
        self.links.len() / 2
    }

    pub fn items(&self) -> std::ops::Range<Item> {
        0..self.len() as Item
    }

    pub fn links(&self, item: Item) -> &[Neighbour] {
        &self.links[self.starts[item as usize]..self.starts[item as usize + 1]]
    }

    /// An item's links, each with an index that is unique in the graph and below twice [`PreferenceGraph::arc_count`].
    pub fn numbered_links(&self, item: Item) -> impl Iterator<Item = (usize, Neighbour)> {
        (self.starts[item as usize]..).zip(self.links(item).iter().copied())
    }

    /// Every arc, as `(before, after, pull)`.
    pub fn arcs(&self) -> impl Iterator<Item = (Item, Item, i64)> + Clone {
        self.items().flat_map(|item| {
            self.links(item).iter().filter(|link| link.pull > 0).map(move |link| (item, link.other, link.pull))
        })
    }

    /// The mean pull of the arcs that are not hard.
    pub fn mean_pull(&self) -> f64 {
        let soft = self.arcs().map(|(.., pull)| pull).filter(|&pull| pull != HARD);
        soft.clone().sum::<i64>() as f64 / soft.count().max(1) as f64
    }

    /// The arcs that `order` breaks, sorted by the distance between their items, shortest first.
    pub fn broken(&self, order: &[Item]) -> Vec<(Item, Item, i64)> {
        let position = positions(order);
        let span = |before: Item, after: Item| position[before as usize].checked_sub(position[after as usize]);
        let mut broken: Vec<_> = self.arcs().filter(|&(before, after, _)| span(before, after).is_some()).collect();
        broken.sort_by_key(|&(before, after, _)| span(before, after));
        broken
    }

    pub fn cost(&self, order: &[Item]) -> i64 {
        let position = positions(order);
        let broken = self.arcs().filter(|&(before, after, _)| position[before as usize] > position[after as usize]);
        broken.map(|(.., pull)| pull).sum()
    }

    /// A topological sort by the arcs for which `binds(before, after)` holds. It stays close to `order`: an item moves
    /// forward only as far as those arcs require. Items that are on a cycle of such arcs, or lead into one, are left
    /// out.
    pub fn sorted(&self, order: &[Item], binds: impl Fn(Item, Item) -> bool) -> Vec<Item> {
        let position = positions(order);
        let mut waiting = vec![0_u32; self.len()];
        for (before, after, _) in self.arcs() {
            waiting[before as usize] += u32::from(binds(before, after));
        }
        let mut ready: BinaryHeap<u32> =
            self.items().filter(|&item| waiting[item as usize] == 0).map(|item| position[item as usize]).collect();
        let mut sorted = Vec::with_capacity(order.len());
        while let Some(place) = ready.pop() {
            let item = order[place as usize];
            sorted.push(item);
            for link in self.links(item).iter().filter(|link| link.pull < 0 && binds(link.other, item)) {
                waiting[link.other as usize] -= 1;
                if waiting[link.other as usize] == 0 {
                    ready.push(position[link.other as usize]);
                }
            }
        }
        sorted.reverse();
        sorted
    }

    pub fn hard_arcs(&self) -> PreferenceGraph {
        PreferenceGraph::of_arcs(self.len(), self.arcs().filter(|&(.., pull)| pull == HARD))
    }

    /// The strongly connected components in topological order, each sorted.
    pub fn components(&self) -> Vec<Vec<Item>> {
        let mut seen = vec![false; self.len()];
        let mut finished = Vec::with_capacity(self.len());
        for item in self.items() {
            self.explore(item, 1, &mut seen, &mut finished);
        }
        seen.fill(false);
        let mut components = Vec::new();
        for &item in finished.iter().rev() {
            let mut component = Vec::new();
            self.explore(item, -1, &mut seen, &mut component);
            if !component.is_empty() {
                component.sort_unstable();
                components.push(component);
            }
        }
        components
    }

    /// The subgraph induced by `members`, which must be sorted. Its items are renumbered by their index in `members`.
    pub fn among(&self, members: &[Item]) -> PreferenceGraph {
        let (mut starts, mut links) = (vec![0], Vec::new());
        for &item in members {
            links.extend(self.links(item).iter().filter_map(|link| {
                Some(Neighbour { other: members.binary_search(&link.other).ok()? as Item, pull: link.pull })
            }));
            starts.push(links.len());
        }
        PreferenceGraph { starts, links }
    }

    /// The greedy heuristic of Eades, Lin and Smyth: repeatedly remove a sink or source, or else the item with the
    /// greatest net pull to the front. The result may break hard arcs.
    pub fn greedy_order(&self) -> Vec<Item> {
        let heaviest = self.arcs().map(|(.., pull)| pull).filter(|&pull| pull != HARD).max().unwrap_or(1);
        let size = |link: &Neighbour| i128::from(link.pull.abs().min(2 * heaviest));
        // For each item, the pull to the front and to the back from the items that are left.
        let mut pulls = vec![[0_i128; 2]; self.len()];
        for item in self.items() {
            for link in self.links(item) {
                pulls[item as usize][usize::from(link.pull < 0)] += size(link);
            }
        }
        let priority = |[front, back]: [i128; 2]| if front == 0 || back == 0 { i128::MAX } else { front - back };
        let mut queue: BinaryHeap<_> =
            self.items().map(|item| (priority(pulls[item as usize]), Reverse(item))).collect();
        let (mut head, mut tail, mut placed) = (Vec::new(), Vec::new(), vec![false; self.len()]);
        while let Some((queued_urge, Reverse(item))) = queue.pop() {
            if placed[item as usize] || queued_urge != priority(pulls[item as usize]) {
                continue;
            }
            placed[item as usize] = true;
            if pulls[item as usize][0] == 0 { &mut tail } else { &mut head }.push(item);
            for link in self.links(item).iter().filter(|link| !placed[link.other as usize]) {
                pulls[link.other as usize][usize::from(link.pull > 0)] -= size(link);
                queue.push((priority(pulls[link.other as usize]), Reverse(link.other)));
            }
        }
        head.extend(tail.iter().rev());
        head
    }

    /// A depth-first search that appends items to `finished` in postorder. A `sign` of 1 goes along the arcs, and -1
    /// against them.
    fn explore(&self, start: Item, sign: i64, seen: &mut [bool], finished: &mut Vec<Item>) {
        if std::mem::replace(&mut seen[start as usize], true) {
            return;
        }
        let mut path = vec![(start, self.links(start).iter())];
        while let Some((item, links)) = path.last_mut() {
            if let Some(link) = links.find(|link| link.pull.signum() == sign && !seen[link.other as usize]) {
                seen[link.other as usize] = true;
                path.push((link.other, self.links(link.other).iter()));
            } else {
                finished.push(*item);
                path.pop();
            }
        }
    }

    fn merge_parallel_arcs(&mut self) {
        let mut balance = vec![0_i64; self.len()];
        let mut kept = 0;
        for item in 0..self.len() {
            let range = self.starts[item]..self.starts[item + 1];
            self.starts[item] = kept;
            for link in &self.links[range.clone()] {
                let sum = &mut balance[link.other as usize];
                if sum.abs() != HARD {
                    *sum = if link.pull.abs() == HARD { link.pull } else { *sum + link.pull };
                }
            }
            for number in range {
                let other = self.links[number].other;
                let pull = std::mem::take(&mut balance[other as usize]);
                if pull != 0 {
                    self.links[kept] = Neighbour { other, pull };
                    kept += 1;
                }
            }
        }
        *self.starts.last_mut().expect("one more than the items") = kept;
        self.links.truncate(kept);
    }
}

/// Each item's place in `order`.
pub(super) fn positions(order: &[Item]) -> Vec<u32> {
    let mut position = vec![0; order.len()];
    for (place, &item) in (0..).zip(order) {
        position[item as usize] = place;
    }
    position
}

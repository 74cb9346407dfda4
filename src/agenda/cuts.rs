//! Improves an order by moving whole groups of items. Chains of opinions need this: no move of a single item shifts the
//! break in a long cycle to its weakest arc.
//!
//! An arc is broken because paths of followed arcs lead the other way. If the minimum cut of those paths weighs less
//! than the arc, it is cheaper to break the cut and follow the arc.

use rustc_hash::FxHashMap;

use super::Item;
use super::graph::{PreferenceGraph, positions};
use super::pace::Pace;
use crate::model::Result;

/// Trades broken arcs for cheaper cuts, until none is left to trade or about `work` links have been read.
pub(super) fn mend(graph: &PreferenceGraph, order: &mut [Item], work: usize, pace: Pace) -> Result<()> {
    let mut network = Network {
        graph,
        position: positions(order),
        flow: FxHashMap::default(),
        reached_by: vec![None; order.len()],
        reached: Vec::new(),
        spent: 0,
    };
    loop {
        let mut mended = false;
        for (before, after, pull) in graph.broken(order) {
            if network.spent > work || pace.is_over()? {
                return Ok(());
            }
            let (first, last) = (network.position[after as usize], network.position[before as usize]);
            if first < last && network.has_cut_below(pull, after, before, work) {
                let stretch = &mut order[first as usize..=last as usize];
                stretch.sort_by_key(|&item| network.reached_by[item as usize].is_some());
                for (place, &item) in (first..).zip(&*stretch) {
                    network.position[item as usize] = place;
                }
                network.spent += stretch.len();
                mended = true;
            }
        }
        if !mended {
            return Ok(());
        }
    }
}

struct Network<'a> {
    graph: &'a PreferenceGraph,
    position: Vec<u32>,
    /// The flow from one item to another. The reverse direction holds its negative.
    flow: FxHashMap<(Item, Item), i64>,
    /// For each item that the last search reached: its predecessor, and the spare capacity of the path to it.
    reached_by: Vec<Option<(Item, i64)>>,
    reached: Vec<Item>,
    spent: usize,
}

impl Network<'_> {
    /// Whether the minimum cut between `source` and `sink` weighs less than `limit`, found by maximum flow. If so, the
    /// items still marked as reached are the source's side of the cut.
    fn has_cut_below(&mut self, mut limit: i64, source: Item, sink: Item, work: usize) -> bool {
        self.flow.clear();
        while self.spent <= work {
            let Some(amount) = self.search(limit, source, sink) else { return true };
            limit -= amount;
            if limit == 0 {
                break;
            }
            let mut item = sink;
            while let Some((previous, _)) = self.reached_by[item as usize].filter(|_| item != source) {
                *self.flow.entry((previous, item)).or_default() += amount;
                *self.flow.entry((item, previous)).or_default() -= amount;
                item = previous;
            }
        }
        false
    }

    /// Finds a shortest augmenting path, and returns its spare capacity, up to `limit`.
    fn search(&mut self, limit: i64, source: Item, sink: Item) -> Option<i64> {
        for item in self.reached.drain(..) {
            self.reached_by[item as usize] = None;
        }
        self.reached_by[source as usize] = Some((source, limit));
        self.reached.push(source);
        let between = self.position[source as usize]..=self.position[sink as usize];
        let mut next = 0;
        while let Some(&item) = self.reached.get(next) {
            next += 1;
            let (_, so_far) = self.reached_by[item as usize]?;
            self.spent += self.graph.links(item).len();
            for link in self.graph.links(item) {
                let place = self.position[link.other as usize];
                let is_followed = (link.pull > 0) == (self.position[item as usize] < place);
                if !is_followed || !between.contains(&place) || self.reached_by[link.other as usize].is_some() {
                    continue;
                }
                let room = so_far.min(link.pull.max(0) - self.flow.get(&(item, link.other)).unwrap_or(&0));
                if room > 0 {
                    self.reached_by[link.other as usize] = Some((item, room));
                    self.reached.push(link.other);
                    if link.other == sink {
                        return Some(room);
                    }
                }
            }
        }
        None
    }
}

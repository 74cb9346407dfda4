//! Moves of whole groups, which chains of opinions need: no single move shifts the break in a long
//! cycle to its weakest link.
//!
//! A broken arc is opposed by the paths of followed arcs that lead the other way. If their minimum
//! cut weighs less than the arc, it pays to break the cut instead.

use rustc_hash::FxHashMap;

use super::Item;
use super::graph::{PreferenceGraph, positions};
use super::pace::Pace;
use crate::model::Result;

/// Mends broken arcs until none can be, or it has looked at about `work` links.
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
    /// For each item that the last search reached: from where, and how much more can flow that far.
    reached_by: Vec<Option<(Item, i64)>>,
    reached: Vec<Item>,
    spent: usize,
}

impl Network<'_> {
    /// Whether a cut weighs less than `limit`. If so, the items still marked as reached are its source's side.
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

    /// How much, up to `limit`, the shortest path with room left can carry.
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

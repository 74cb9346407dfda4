//! Proves that an order is optimal.
//!
//! Every order breaks at least one arc of every cycle. So a cycle packing, which divides each arc's pull among the
//! cycles through it, gives a lower bound on the cost. If the order costs more than that, a branch-and-bound search
//! over subsets of items finds the optimum.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Item;
use super::graph::{HARD, PreferenceGraph, positions};
use super::pace::Pace;
use crate::model::Result;

/// The most items for which subsets are searched.
pub(super) const MAX_SEARCHED: usize = Set::BITS as usize;

type Set = u128;

/// Tries to prove `order` optimal, improving it if needed, within about `work` links. Returns whether it succeeded.
pub(super) fn prove(graph: &PreferenceGraph, order: &mut [Item], work: usize, pace: Pace) -> Result<bool> {
    let Some(packing) = pack_cycles(graph, order, work, pace)? else { return Ok(false) };
    let cost = graph.cost(order);
    if packing.bound == cost {
        return Ok(true);
    }
    search_subsets(graph, order, cost, &packing, work, pace)
}

#[derive(Default)]
struct Packing {
    bound: i64,
    /// Each cycle's items, and its share of the bound. Kept only if there are few enough items to search subsets.
    cycles: Vec<(Set, i64)>,
}

/// Packs cycles: covers the pull of each broken arc with short cycles that have no other broken arc. `None` if the work
/// runs out, or the bound neither proves the order optimal nor can serve a search.
fn pack_cycles(graph: &PreferenceGraph, order: &[Item], work: usize, pace: Pace) -> Result<Option<Packing>> {
    let is_searchable = graph.len() <= MAX_SEARCHED;
    let position = positions(order);
    let mut left: Vec<i64> = graph.items().flat_map(|item| graph.links(item)).map(|link| link.pull).collect();
    let mut reached_by: Vec<Option<(Item, usize)>> = vec![None; graph.len()];
    let (mut packing, mut queue, mut spent) = (Packing::default(), Vec::new(), 0);
    for (last, first, mut unpaid) in graph.broken(order) {
        while unpaid > 0 {
            if spent > work || pace.is_over()? {
                return Ok(None);
            }
            for item in queue.drain(..) {
                reached_by[item as usize] = None;
            }
            queue.push(first);
            let mut next = 0;
            while let Some(&item) = queue.get(next).filter(|_| reached_by[last as usize].is_none()) {
                next += 1;
                spent += graph.links(item).len();
                let onward = position[item as usize] + 1..=position[last as usize];
                for (number, link) in graph.numbered_links(item) {
                    let other = link.other as usize;
                    if left[number] > 0 && onward.contains(&position[other]) && reached_by[other].is_none() {
                        reached_by[other] = Some((item, number));
                        queue.push(link.other);
                    }
                }
            }
            let path = std::iter::successors(reached_by[last as usize], |&(item, _)| reached_by[item as usize]);
            let Some(room) = path.clone().map(|(_, number)| left[number]).min() else { break };
            let share = room.min(unpaid);
            path.clone().for_each(|(_, number)| left[number] -= share);
            unpaid -= share;
            packing.bound += share;
            if is_searchable {
                packing.cycles.push((path.fold(1 << last, |set, (item, _)| set | 1 << item), share));
            }
        }
        if unpaid > 0 && !is_searchable {
            return Ok(None);
        }
    }
    Ok(Some(packing))
}

/// The cheapest known order of one set of items, placed at the front.
#[derive(Clone, Copy)]
struct Prefix {
    items: Set,
    /// The pull of the arcs that the prefix breaks: those within it, and those from the remaining items.
    cost: i64,
    /// A lower bound on the cost of the remaining items: the shares of the cycles that lie wholly among them.
    bound: i64,
    last: Item,
    /// The index of the prefix that this one extends by `last`.
    shorter: usize,
}

/// Replaces `order` with an optimal one, if some order costs less than `cost`. Returns whether the search was
/// exhaustive.
fn search_subsets(
    graph: &PreferenceGraph,
    order: &mut [Item],
    cost: i64,
    packing: &Packing,
    work: usize,
    pace: Pace,
) -> Result<bool> {
    let size = graph.len();
    let mut pulls = vec![0; size * size];
    for (before, after, pull) in graph.arcs() {
        pulls[before as usize * size + after as usize] = pull;
        pulls[after as usize * size + before as usize] = -pull;
    }
    let cycles_through: Vec<Vec<(Set, i64)>> = graph
        .items()
        .map(|item| packing.cycles.iter().copied().filter(|(cycle, _)| cycle >> item & 1 == 1).collect())
        .collect();
    let mut prefixes = vec![Prefix { items: 0, cost: 0, bound: packing.bound, last: 0, shorter: 0 }];
    let mut numbers = FxHashMap::<Set, usize>::default();
    let (mut placed, mut rest, mut spent) = (Vec::new(), Vec::new(), 0);
    // Prefixes are queued by length, so each is final by the time it is extended.
    let mut number = 0;
    while let Some(&prefix) = prefixes.get(number) {
        if spent > work || number % 256 == 255 && pace.is_over()? {
            return Ok(false);
        }
        placed.clear();
        let chain = std::iter::successors(Some(prefix), |prefix| Some(prefixes[prefix.shorter]));
        placed.extend(chain.take(prefix.items.count_ones() as usize).map(|prefix| prefix.last));
        rest.clear();
        rest.extend(graph.items().filter(|item| prefix.items >> item & 1 == 0));
        if rest.is_empty() {
            placed.reverse();
            order.copy_from_slice(&placed);
        }
        spent += size * rest.len() / 2;
        for &item in &rest {
            let Some(added) = cost_as_next(&pulls[item as usize * size..][..size], &placed, &rest) else { continue };
            let cycles = &cycles_through[item as usize];
            spent += cycles.len() + 50;
            let closed: i64 =
                cycles.iter().map(|&(cycle, share)| if cycle & prefix.items == 0 { share } else { 0 }).sum();
            let longer = Prefix {
                items: prefix.items | 1 << item,
                cost: prefix.cost + added,
                bound: prefix.bound - closed,
                last: item,
                shorter: number,
            };
            if longer.cost + longer.bound >= cost {
                continue;
            }
            match numbers.entry(longer.items) {
                Entry::Occupied(known) if longer.cost < prefixes[*known.get()].cost => prefixes[*known.get()] = longer,
                Entry::Occupied(_) => {}
                Entry::Vacant(unknown) => {
                    unknown.insert(prefixes.len());
                    prefixes.push(longer);
                }
            }
        }
        number += 1;
    }
    Ok(true)
}

/// The cost of placing next the item whose row of the matrix is `pulls`. `placed` lists the prefix backwards.
///
/// `None` if no optimal order does so: a hard arc forbids it, or the item would cost less at the end or earlier in the
/// prefix.
fn cost_as_next(pulls: &[i64], placed: &[Item], rest: &[Item]) -> Option<i64> {
    let mut gain = 0;
    for &other in placed {
        gain += pulls[other as usize];
        if gain > 0 {
            return None;
        }
        if gain <= -HARD / 2 {
            break;
        }
    }
    let (mut broken, mut followed) = (0_i64, 0_i64);
    for &other in rest {
        broken = broken.saturating_sub(pulls[other as usize].min(0));
        followed = followed.saturating_add(pulls[other as usize].max(0));
    }
    (broken < HARD && broken <= followed).then_some(broken)
}

//! Local search for a sparse graph, which moves one item at a time. Items are points on a line, so the work of a move
//! depends on the item's number of neighbours, and not on how far it goes.

use fastrand::Rng;

use super::Item;
use super::graph::{HARD, PreferenceGraph};
use super::pace::Pace;
use crate::model::Result;

/// Barnett's FIND-AGENDA, from step 2: moves each item to its best place, in sweeps of alternating direction, until no
/// move lowers the cost. Returns whether any item moved.
pub(super) fn descend(graph: &PreferenceGraph, order: &mut [Item], pace: Pace) -> Result<bool> {
    let mut line = LinearOrder::new(graph, order);
    let mut unsettled = vec![true; order.len()];
    let mut any_moved = false;
    for leftward in [false, true].into_iter().cycle() {
        let mut moved = false;
        for step in 0..order.len() {
            let item = order[if leftward { order.len() - 1 - step } else { step }];
            if step % 256 == 255 && pace.is_over()? {
                break;
            }
            if !std::mem::take(&mut unsettled[item as usize]) {
                continue;
            }
            let (low, high) = line.best_gap(item, || 0);
            if !(low..high).contains(&line.points[item as usize]) {
                line.put(item, low, high, u32::MAX / 2);
                moved = true;
                unsettled[item as usize] = high - low < 2;
                graph.links(item).iter().for_each(|link| unsettled[link.other as usize] = true);
            }
        }
        line.spread(order);
        any_moved |= moved;
        if !moved || pace.is_over()? {
            break;
        }
    }
    Ok(any_moved)
}

/// Simulated annealing: the sweeps of [`descend`], with a random bonus for each place. The bonus starts at about `heat`
/// times the mean pull, and fades as the time or the `sweeps` run out.
pub(super) fn anneal(
    graph: &PreferenceGraph,
    order: &mut [Item],
    heat: f64,
    sweeps: Option<usize>,
    rng: &mut Rng,
    pace: Pace,
) -> Result<()> {
    let mean = graph.mean_pull();
    let mut line = LinearOrder::new(graph, order);
    for sweep in 0.. {
        let left = 1.0 - pace.progress(sweep, sweeps)?;
        if left <= 0.0 {
            break;
        }
        let temperature = heat * mean * left;
        for (step, &item) in order.iter().enumerate() {
            if step % 1024 == 1023 && pace.is_over()? {
                break;
            }
            let (low, high) = line.best_gap(item, || (temperature * exponential(rng)) as i64);
            line.put(item, low, high, rng.u32(..));
        }
        line.spread(order);
        pace.budget.advance(1);
    }
    Ok(())
}

/// Invariant: no two neighbours share a point, and the points follow every hard arc.
struct LinearOrder<'a> {
    graph: &'a PreferenceGraph,
    points: Vec<u64>,
    neighbours: Vec<(u64, i64)>,
}

impl<'a> LinearOrder<'a> {
    const SPACING: u64 = 1 << 31;

    fn new(graph: &'a PreferenceGraph, order: &[Item]) -> LinearOrder<'a> {
        let mut line = LinearOrder { graph, points: vec![0; order.len()], neighbours: Vec::new() };
        line.space_evenly(order);
        line
    }

    /// The two ends of the gap between neighbours in which `item` costs least. On a tie, its present gap wins.
    fn best_gap(&mut self, item: Item, mut bonus: impl FnMut() -> i64) -> (u64, u64) {
        let (mut first, mut last) = (0, (self.points.len() as u64 + 1) * LinearOrder::SPACING);
        self.neighbours.clear();
        for link in self.graph.links(item) {
            let point = self.points[link.other as usize];
            match link.pull {
                HARD => last = last.min(point),
                pull if pull == -HARD => first = first.max(point),
                pull => self.neighbours.push((point, pull)),
            }
        }
        self.neighbours.retain(|&(point, _)| first < point && point < last);
        self.neighbours.sort_unstable_by_key(|&(point, _)| point);
        self.neighbours.push((last, 0));
        let here = self.points[item as usize];
        let (mut low, mut cost) = (first, 0);
        let (mut least, mut best) = (i64::MAX, (first, last));
        for &(high, pull) in &self.neighbours {
            let score = 2 * (cost - bonus()) - i64::from(low < here && here < high);
            if score < least && low < high {
                (least, best) = (score, (low, high));
            }
            (low, cost) = (high, cost + pull);
        }
        best
    }

    /// Puts `item` between `low` and `high`, at the fraction `part` / 2³² of the way. Does nothing if the gap has no
    /// room.
    fn put(&mut self, item: Item, low: u64, high: u64, part: u32) {
        if high - low >= 2 {
            self.points[item as usize] = low + 1 + ((u128::from(high - low - 1) * u128::from(part)) >> 32) as u64;
        }
    }

    /// Sorts `order` by the items' points, and then spaces the points evenly again.
    fn spread(&mut self, order: &mut [Item]) {
        order.sort_by_key(|&item| self.points[item as usize]);
        self.space_evenly(order);
    }

    fn space_evenly(&mut self, order: &[Item]) {
        for (place, &item) in (1..).zip(order) {
            self.points[item as usize] = place * LinearOrder::SPACING;
        }
    }
}

/// An exponentially distributed sample: roughly -log2 of a uniform one. It is read from the bits of a float, so that it
/// is the same on every machine.
pub(super) fn exponential(rng: &mut Rng) -> f64 {
    let uniform = (rng.u32(..) | 1) as f32;
    f64::from(4_294_967_296_f32.to_bits() - uniform.to_bits()) / f64::from(1 << 23)
}

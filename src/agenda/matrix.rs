//! FIND-AGENDA for a dense graph, with SIMD.
//!
//! Barnett's algorithm scans the order once for each item. Here one scan serves 32 items, each in its own lane. The
//! sums are integers, so every instruction set gives the same result.

use std::ops::Range;

use fastrand::Rng;

use super::Item;
use super::graph::{HARD, PreferenceGraph};
use super::line::exponential;
use super::pace::Pace;

/// The most items that a matrix can have.
pub(super) const MAX_ITEMS: usize = 1 << 13;

const LANES: usize = 32;
/// A sweep's random bonuses repeat after this many gaps, so that they fit in the L1 cache.
const NOISE_ROWS: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([i32; LANES]);

type Noise = [Lanes; NOISE_ROWS];

pub(super) struct Matrix {
    /// Row `a` holds, for each `b`, the cost saved by putting `a` before `b`, scaled to an even number. The diagonal
    /// holds 1, so that an item stays in its place on a tie.
    cells: Vec<Lanes>,
    /// The length of a row, in [`Lanes`].
    blocks: usize,
    hard: Option<PreferenceGraph>,
    /// The temperature for a heat of 1: roughly what one move gains in a random order.
    unit: f64,
    /// Random samples from an exponential distribution, multiplied by 64.
    samples: Vec<i32>,
}

/// Sweeps in which each gap gets a random bonus, so that items can leave a local optimum.
#[derive(Clone)]
pub(super) struct Annealing {
    /// The range of positions that is annealed. Items outside it stay in place.
    pub window: Range<usize>,
    pub sweeps: usize,
    /// The size of the bonuses in the first sweep. They shrink with each sweep.
    pub heat: f64,
}

impl Matrix {
    pub fn new(graph: &PreferenceGraph, rng: &mut Rng) -> Matrix {
        let heaviest = graph.arcs().map(|(.., pull)| pull).filter(|&pull| pull != HARD).max().unwrap_or(1);
        let row_sum = |item| graph.links(item).iter().map(|link| link.pull.abs().min(heaviest) as f64).sum::<f64>();
        let room = f64::from(1 << 28) / graph.items().map(row_sum).fold(1.0, f64::max);
        let scale = if room < 1.0 { room } else { room.floor() };
        let blocks = graph.len().div_ceil(LANES);
        let mut cells = vec![Lanes([0; LANES]); graph.len() * blocks];
        for item in graph.items() {
            let mut set = |other: Item, value| {
                cells[item as usize * blocks + other as usize / LANES].0[other as usize % LANES] = value;
            };
            set(item, 1);
            for link in graph.links(item) {
                set(link.other, 2 * (link.pull.clamp(-heaviest, heaviest) as f64 * scale).round() as i32);
            }
        }
        let degree = 2.0 * graph.arc_count() as f64 / graph.len() as f64;
        Matrix {
            cells,
            blocks,
            hard: Some(graph.hard_arcs()).filter(|hard| hard.arc_count() > 0),
            unit: 2.0 * scale * graph.mean_pull() * degree.sqrt(),
            samples: (0..2 * NOISE_ROWS * LANES).map(|_| (64.0 * exponential(rng).min(15.0)) as i32).collect(),
        }
    }

    /// Sorts `order` to follow the hard arcs, anneals it, and then moves items until no move helps. Returns a score
    /// that is higher for a cheaper order.
    pub fn improve(&self, order: &mut Vec<Item>, annealing: Annealing, rng: &mut Rng, pace: Pace) -> i64 {
        #[cfg(target_arch = "x86_64")]
        {
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the processor has the feature.
                return unsafe { self.improve_with_avx512(order, annealing, rng, pace) };
            }
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the processor has the feature.
                return unsafe { self.improve_with_avx2(order, annealing, rng, pace) };
            }
        }
        self.improve_portably(order, annealing, rng, pace)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    fn improve_with_avx512(&self, order: &mut Vec<Item>, annealing: Annealing, rng: &mut Rng, pace: Pace) -> i64 {
        self.improve_portably(order, annealing, rng, pace)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn improve_with_avx2(&self, order: &mut Vec<Item>, annealing: Annealing, rng: &mut Rng, pace: Pace) -> i64 {
        self.improve_portably(order, annealing, rng, pace)
    }

    #[inline(always)]
    pub fn improve_portably(&self, order: &mut Vec<Item>, annealing: Annealing, rng: &mut Rng, pace: Pace) -> i64 {
        if let Some(hard) = &self.hard {
            *order = hard.sorted(order, |_, _| true);
        }
        // Only a large matrix is slow enough to need a check of the clock. The caller reports any error.
        let is_late = || self.blocks > 16 && pace.is_over().unwrap_or(true);
        let mut sweeper = Sweeper::new(self, order, annealing.window);
        let mut noise = [Lanes([0; LANES]); NOISE_ROWS];
        for sweep in (0..annealing.sweeps).take_while(|_| !is_late()) {
            let left = 1.0 - sweep as f64 / annealing.sweeps as f64;
            let cooling = 0.9 * left * left + 0.1;
            let factor = (annealing.heat * self.unit * cooling / 128.0).min(f64::from(1 << 19)) as i32 * 2;
            let samples = self.samples[rng.u32(..(NOISE_ROWS * LANES) as u32) as usize..].as_chunks::<LANES>().0;
            for (bonuses, samples) in noise.iter_mut().zip(samples) {
                for (bonus, sample) in bonuses.0.iter_mut().zip(samples) {
                    *bonus = sample * factor;
                }
            }
            sweeper.sweep(Some(&noise));
        }
        while sweeper.sweep(None) && !is_late() {}
        let whole = 0..order.len();
        let mut sweeper = Sweeper::new(self, order, whole);
        while sweeper.sweep(None) && !is_late() {}
        let mut score = 0;
        for &item in sweeper.order.iter() {
            score += i64::from(sweeper.pull_from(item, sweeper.keys[item as usize] + 1, i32::MAX));
        }
        score
    }

    #[inline(always)]
    fn row(&self, item: Item) -> &[Lanes] {
        &self.cells[item as usize * self.blocks..][..self.blocks]
    }
}

/// Runs sweeps. A sweep finds every item's best gap, and then makes each move that still helps after the earlier ones.
/// A move only gives the item a new [`key`]; the order is sorted by key when the sweep ends.
struct Sweeper<'a> {
    matrix: &'a Matrix,
    order: &'a mut [Item],
    /// For each item, its best gap, as the number of items of `order` that lie before that gap. For an item that should
    /// stay, this is its position plus 1.
    gaps: Vec<i32>,
    keys: Vec<i32>,
    leftward: bool,
    places: Vec<u32>,
    sorted: Vec<Item>,
}

impl<'a> Sweeper<'a> {
    fn new(matrix: &'a Matrix, order: &'a mut [Item], window: Range<usize>) -> Sweeper<'a> {
        let (gaps, mut keys) = (vec![0; matrix.blocks * LANES], vec![-1; matrix.blocks * LANES]);
        order[window.end..].iter().for_each(|&item| keys[item as usize] = key(MAX_ITEMS, 0));
        let order = &mut order[window];
        let (places, sorted) = (vec![0; order.len()], vec![0; order.len()]);
        Sweeper { matrix, order, gaps, keys, leftward: false, places, sorted }
    }

    /// Returns whether any item had a better gap.
    #[inline(always)]
    fn sweep(&mut self, noise: Option<&Noise>) -> bool {
        self.find_best_gaps(noise);
        let mut movers = 0;
        for (place, &item) in self.order.iter().enumerate() {
            self.keys[item as usize] = key(place, place);
            self.places[movers] = place as u32;
            movers += usize::from(self.gaps[item as usize] as usize != place + 1);
        }
        if let Some(hard) = &self.matrix.hard {
            movers = self.confine(hard, movers, noise);
        }
        for step in 0..movers {
            let place = self.places[if self.leftward { movers - 1 - step } else { step }] as usize;
            let item = self.order[place];
            let gap = self.gaps[item as usize] as usize;
            let (here, there) = (key(place, place), key(gap - usize::from(gap > place), place));
            let passed = self.pull_from(item, here.min(there) + 1, here.max(there));
            let gain = if there < here { passed } else { -passed };
            let gains = gain + bonus(noise, item, gap) - bonus(noise, item, place + 1) > 0;
            if gains && self.allows(item, there) {
                self.keys[item as usize] = there;
            }
        }
        self.leftward = !self.leftward;
        self.sort_by_key();
        movers > 0
    }

    #[inline(always)]
    fn find_best_gaps(&mut self, noise: Option<&Noise>) {
        let Matrix { cells, blocks, .. } = self.matrix;
        for (block, gaps) in self.gaps.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let bonuses = |gap: i32| noise.map_or([0; LANES], |noise| noise[noise_row(block, gap as usize)].0);
            let (mut saved, mut most, mut best) = ([0_i32; LANES], bonuses(0), [0_i32; LANES]);
            for (gap, &item) in (1..).zip(self.order.iter()) {
                let (cells, bonuses) = (&cells[item as usize * blocks + block].0, bonuses(gap));
                for lane in 0..LANES {
                    saved[lane] += cells[lane];
                    let value = saved[lane] + bonuses[lane];
                    best[lane] = if value > most[lane] { gap } else { best[lane] };
                    most[lane] = most[lane].max(value);
                }
            }
            *gaps = best;
        }
    }

    /// Replaces each best gap that would break a hard arc with the best one that would not. Returns how many of the
    /// `movers` still move.
    fn confine(&mut self, hard: &PreferenceGraph, movers: usize, noise: Option<&Noise>) -> usize {
        let mut still_moving = 0;
        for mover in 0..movers {
            let place = self.places[mover];
            let item = self.order[place as usize];
            let (mut first, mut last) = (0, self.order.len());
            for link in hard.links(item) {
                let other = self.keys[link.other as usize].div_euclid(MAX_ITEMS as i32);
                if link.pull > 0 { last = last.min(other as usize) } else { first = first.max((other + 1) as usize) }
            }
            if !(first..=last).contains(&(self.gaps[item as usize] as usize)) {
                let (mut saved, mut most, mut best) = (0, bonus(noise, item, first), first);
                for (gap, &other) in (first + 1..).zip(&self.order[first..last]) {
                    saved += self.matrix.row(other)[item as usize / LANES].0[item as usize % LANES];
                    if saved + bonus(noise, item, gap) > most {
                        (most, best) = (saved + bonus(noise, item, gap), gap);
                    }
                }
                self.gaps[item as usize] = best as i32;
            }
            self.places[still_moving] = place;
            still_moving += usize::from(self.gaps[item as usize] as u32 != place + 1);
        }
        still_moving
    }

    /// The cost saved by putting `item` before all the items whose keys are in `low..high`.
    #[inline(always)]
    fn pull_from(&self, item: Item, low: i32, high: i32) -> i32 {
        let mut sums = [0_i32; LANES];
        let width = (high - low) as u32;
        for (cells, keys) in self.matrix.row(item).iter().zip(self.keys.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                sums[lane] += cells.0[lane] & -i32::from(((keys[lane] - low) as u32) < width);
            }
        }
        sums.iter().sum()
    }

    #[inline(always)]
    fn allows(&self, item: Item, key: i32) -> bool {
        let links = self.matrix.hard.as_ref().map_or(&[][..], |hard| hard.links(item));
        links.iter().all(|link| (link.pull > 0) == (key < self.keys[link.other as usize]))
    }

    /// A counting sort.
    #[inline(always)]
    fn sort_by_key(&mut self) {
        self.places.fill(0);
        for &item in self.order.iter() {
            self.places[self.keys[item as usize] as usize / MAX_ITEMS] += 1;
        }
        let mut end = 0;
        for place in &mut self.places {
            end += *place;
            *place = end;
        }
        for &item in self.order.iter() {
            let place = &mut self.places[self.keys[item as usize] as usize / MAX_ITEMS];
            *place -= 1;
            self.sorted[*place as usize] = item;
        }
        self.order.copy_from_slice(&self.sorted);
    }
}

/// The key of an item that moves from place `from` to just beyond the item at place `to`.
#[inline(always)]
fn key(to: usize, from: usize) -> i32 {
    (to * MAX_ITEMS + (MAX_ITEMS - 1 - from)) as i32
}

#[inline(always)]
fn noise_row(block: usize, gap: usize) -> usize {
    (gap + 23 * block) % NOISE_ROWS
}

#[inline(always)]
fn bonus(noise: Option<&Noise>, item: Item, gap: usize) -> i32 {
    noise.map_or(0, |noise| noise[noise_row(item as usize / LANES, gap)].0[item as usize % LANES])
}

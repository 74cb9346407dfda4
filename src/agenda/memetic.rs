//! A memetic algorithm for dense graphs: it recombines a population of locally optimal orders, and improves each child
//! with FIND-AGENDA. As in Lugo, Segura and Miranda's MA-EDM, survivors must keep a minimum distance from each other,
//! which shrinks to zero as the time or work runs out.

use std::cmp::Reverse;

use fastrand::Rng;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::Item;
use super::graph::PreferenceGraph;
use super::matrix::{Annealing, Matrix};
use super::pace::Pace;
use crate::model::Result;

/// A founder (a member of the initial population) takes about as much work to make as this many children.
const FOUNDER_WORK: usize = 8;
const POPULATIONS: std::ops::RangeInclusive<usize> = 4..=400;
/// The initial minimum distance between survivors, as a fraction of the mean distance between founders.
const FIRST_DISTANCE: f64 = 0.45;

/// The best order found from `start`. The search ends when the time is up, or after the work of making `children`
/// children.
pub(super) fn evolve(
    graph: &PreferenceGraph,
    start: &[Item],
    children: Option<usize>,
    rng: &mut Rng,
    pace: Pace,
) -> Result<Vec<Item>> {
    let matrix = Matrix::new(graph, rng);
    let unchanged = Annealing { window: 0..0, sweeps: 0, heat: 0.0 };
    let mut population = vec![Member::new(&matrix, (start.to_vec(), unchanged), rng, pace)];
    let (mut done, mut progress) = (0, pace.progress(0, children)?);
    while progress < 1.0 && population.len() < population_size(done, progress) {
        let count = population.len().next_multiple_of(16) / 4;
        population.extend(breed(&matrix, count, rng, pace, |rng| founder(start, rng))?);
        done += count * FOUNDER_WORK;
        progress = pace.progress(done, children)?;
    }
    let distances = population.windows(2).map(|pair| f64::from(pair[0].distance(&pair[1])));
    let apart = FIRST_DISTANCE * distances.sum::<f64>() / population.len() as f64;
    population.sort_by_key(|member| Reverse(member.score));
    while progress < 1.0 {
        let size = population.len();
        population.extend(breed(&matrix, size, rng, pace, |rng| {
            let mut parent = || &population[below(size, rng).min(below(size, rng))];
            child(parent(), parent(), rng)
        })?);
        done += size;
        progress = pace.progress(done, children)?;
        population = survivors(population, population_size(done, progress), (apart * (1.0 - progress)) as u32);
    }
    Ok(population.swap_remove(0).order)
}

/// More work allows a larger population. It shrinks over time, so that the best orders are refined the most.
fn population_size(done: usize, progress: f64) -> usize {
    let all_work = done as f64 / progress.max(f64::MIN_POSITIVE);
    ((0.5 * all_work.sqrt() * (1.0 - 0.75 * progress)) as usize).clamp(*POPULATIONS.start(), *POPULATIONS.end())
}

struct Member {
    order: Vec<Item>,
    position: Vec<i16>,
    score: i64,
}

/// A starting order, and the annealing to apply to it.
type StartingPoint = (Vec<Item>, Annealing);

impl Member {
    fn new(matrix: &Matrix, (mut order, annealing): StartingPoint, rng: &mut Rng, pace: Pace) -> Member {
        let score = matrix.improve(&mut order, annealing, rng, pace);
        let mut position = vec![0; order.len()];
        for (place, &item) in (0..).zip(&order) {
            position[item as usize] = place;
        }
        Member { order, position, score }
    }

    /// Spearman's footrule: the sum of the distances between each item's positions in the two orders.
    fn distance(&self, other: &Member) -> u32 {
        self.position.iter().zip(&other.position).map(|(a, b)| u32::from((a - b).abs().cast_unsigned())).sum()
    }
}

/// Makes up to `count` members in parallel. Each has its own seed, so the result does not depend on the number of
/// cores.
fn breed(
    matrix: &Matrix,
    count: usize,
    rng: &mut Rng,
    pace: Pace,
    starting_point: impl Fn(&mut Rng) -> StartingPoint + Sync,
) -> Result<Vec<Member>> {
    pace.budget.advance(count as u64);
    let seeds: Vec<Rng> = (0..count).map(|_| rng.fork()).collect();
    let grow = |mut rng| Ok((!pace.is_over()?).then(|| Member::new(matrix, starting_point(&mut rng), &mut rng, pace)));
    seeds.into_par_iter().filter_map(|rng| grow(rng).transpose()).collect()
}

fn founder(start: &[Item], rng: &mut Rng) -> StartingPoint {
    let mut order = start.to_vec();
    for place in 1..order.len() {
        order.swap(place, below(place + 1, rng));
    }
    (order, Annealing { window: 0..start.len(), sweeps: 100, heat: 0.3 })
}

/// Crossover: copies the mother's order, and re-sorts a random window by the father's positions, or by a mixture of
/// both parents'.
fn child(mother: &Member, father: &Member, rng: &mut Rng) -> StartingPoint {
    let size = mother.order.len();
    let width = size / 4 + below(size / 2, rng);
    let middle = below(size, rng);
    let window = middle.saturating_sub(width / 2)..size.min(middle + width / 2 + 1);
    let mut order = mother.order.clone();
    let mixes = rng.bool();
    order[window.clone()].sort_by_cached_key(|&item| {
        std::hint::select_unpredictable(mixes && rng.bool(), mother, father).position[item as usize]
    });
    (order, Annealing { window, sweeps: 5, heat: 0.05 })
}

/// Selects `size` members: the best that are more than `apart` from each other, best first. If those are too few, the
/// most distant of the others fill the rest.
fn survivors(mut members: Vec<Member>, size: usize, apart: u32) -> Vec<Member> {
    members.sort_by_key(|member| Reverse(member.score));
    let (mut kept, mut crowded) = (Vec::<Member>::with_capacity(2 * size), Vec::new());
    for member in members {
        if kept.len() == size {
            break;
        }
        match kept.iter().map(|other| member.distance(other)).find(|&distance| distance <= apart) {
            Some(distance) => crowded.push((distance, member)),
            None => kept.push(member),
        }
    }
    crowded.sort_by_key(|&(distance, _)| Reverse(distance));
    kept.extend(crowded.into_iter().map(|(_, member)| member).take(size - kept.len()));
    kept
}

/// A random number below `bound`. fastrand's own `usize` and `shuffle` differ between 32-bit and 64-bit machines.
fn below(bound: usize, rng: &mut Rng) -> usize {
    rng.u32(..bound as u32) as usize
}

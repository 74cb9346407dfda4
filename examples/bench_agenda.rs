//! The agenda solver beside plain FIND-AGENDA with restarts, each on all cores for the same time:
//! `cargo run --release --example bench_agenda [MILLISECONDS [FILE[=BEST]...]]`.
//!
//! `BEST` is the best known weight of opinions followed. Without files it generates its own inputs,
//! and also measures replanning, sparse opinions and trivial inputs.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use prentice::agenda::{Effort, Item, Opinions, Weight};
use prentice::exchange::read_preferences;
use prentice::model::Budget;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let time = Duration::from_millis(arguments.next().map_or(Ok(1000), |time| time.parse())?);
    let files: Vec<String> = arguments.collect();
    if !files.is_empty() {
        return compare_files(&files, time);
    }
    for (kind, items, power) in [("skewed", 150, 12), ("skewed", 250, 12), ("even", 500, 1)] {
        let opinions = dense(items, power)?;
        compare(&format!("{kind} {items}"), &opinions, None, time)?;
        replan(&opinions)?;
    }
    let sparse = sparse(10_000, 50_000)?;
    let once = find_agenda_with_restarts(&sparse, Duration::ZERO);
    let agenda = sparse.plan(Effort { time: Some(time), seed: 0 }, &Budget::default())?;
    println!("sparse 10000: penalty {:.0}, against {once:.0} for one run of FIND-AGENDA", agenda.penalty);
    replan(&sparse)?;

    let (three, budget) = (dense(3, 1)?, Budget::default());
    let start = Instant::now();
    (0..10_000).try_for_each(|_| black_box(&three).plan(Effort::default(), &budget).map(drop))?;
    println!("three items: {:.1?} each", start.elapsed() / 10_000);
    Ok(())
}

fn compare_files(files: &[String], time: Duration) -> Result<()> {
    let mut sums = [0.0; 2];
    for file in files {
        let (path, best) = file.split_once('=').map_or((file.as_str(), None), |(path, best)| (path, Some(best)));
        let opinions = read_preferences(&std::fs::read(path)?, path, None, &Budget::default())?.opinions;
        let gaps = compare(path, &opinions, best.map(str::parse).transpose()?, time)?;
        sums = [sums[0] + gaps[0], sums[1] + gaps[1]];
    }
    let [ours, plain] = sums.map(|sum| sum / files.len() as f64);
    println!("mean gap {ours:.3}%, against {plain:.3}% for FIND-AGENDA");
    Ok(())
}

/// Both gaps in percent: to `best`, or else to the better of the two.
fn compare(name: &str, opinions: &Opinions, best: Option<f64>, time: Duration) -> Result<[f64; 2]> {
    let start = Instant::now();
    let agenda = opinions.plan(Effort { time: Some(time), seed: 0 }, &Budget::default())?;
    let (took, proved) = (start.elapsed(), if agenda.optimal { ", proved" } else { "" });
    let total: f64 = opinions.primitives().iter().map(|opinion| opinion.weight.penalty()).sum();
    let followed = [agenda.penalty, find_agenda_with_restarts(opinions, time)].map(|penalty| total - penalty);
    let [ours, plain] = followed.map(|weight| 100.0 * (1.0 - weight / best.unwrap_or(followed[0].max(followed[1]))));
    println!("{name}: gap {ours:.3}% in {took:.0?}{proved}, against {plain:.3}% for FIND-AGENDA");
    Ok([ours, plain])
}

/// Plans with the fixed work, adds one opinion against the agenda, and replans.
fn replan(opinions: &Opinions) -> Result<()> {
    let start = Instant::now();
    let agenda = opinions.plan(Effort::default(), &Budget::default())?;
    let planning = start.elapsed();
    let mut position = vec![0; opinions.items()];
    (0..).zip(&agenda.order).for_each(|(place, &item)| position[item as usize] = place);
    let mut tail = Opinions::new(opinions.items());
    for opinion in opinions.primitives() {
        tail.add(position[opinion.before as usize], position[opinion.after as usize], opinion.weight)?;
    }
    let heaviest = opinions.primitives().iter().map(|opinion| opinion.weight.penalty()).fold(0.0, f64::max);
    tail.add(2 * tail.items() as Item / 3, tail.items() as Item / 3, Weight::additive(heaviest)?)?;
    let start = Instant::now();
    let searched = tail.replan(agenda.penalty, Effort::default(), &Budget::default())?.searched;
    let (replanning, how) = (start.elapsed(), if searched { " with a full search" } else { "" });
    println!("  plan {planning:.0?}, replan {replanning:.1?}{how}: 1/{:.0}", planning.div_duration_f64(replanning));
    Ok(())
}

/// The paper's Figure 3, from new random orders until the time is up. Gives the least penalty.
fn find_agenda_with_restarts(opinions: &Opinions, time: Duration) -> f64 {
    let (size, start) = (opinions.items(), Instant::now());
    let mut pulls = vec![0_i32; size * size];
    for opinion in opinions.primitives() {
        let (before, after) = (opinion.before as usize, opinion.after as usize);
        pulls[before * size + after] += opinion.weight.penalty() as i32;
        pulls[after * size + before] -= opinion.weight.penalty() as i32;
    }
    let restarts = |seed| {
        let (mut rng, mut order) = (Rng::with_seed(seed), Vec::from_iter(0..size as Item));
        let mut least = f64::INFINITY;
        while least.is_infinite() || start.elapsed() < time {
            rng.shuffle(&mut order);
            let mut leftward = false;
            while sweep(&mut order, &pulls, leftward) {
                leftward = !leftward;
            }
            least = least.min(opinions.penalty(&order));
        }
        least
    };
    (0..rayon::current_num_threads() as u64).into_par_iter().map(restarts).reduce(|| f64::INFINITY, f64::min)
}

fn sweep(order: &mut Vec<Item>, pulls: &[i32], leftward: bool) -> bool {
    let (mut visits, mut moved) = (order.clone(), false);
    if leftward {
        visits.reverse();
    }
    for item in visits {
        let row = &pulls[item as usize * order.len()..][..order.len()];
        let (mut cost, mut least, mut best, mut here) = (0_i64, 0, 0, (0, 0));
        for (place, &other) in order.iter().enumerate() {
            if other == item {
                here = (place, cost);
            }
            cost += i64::from(row[other as usize]);
            if cost < least {
                (least, best) = (cost, place + 1);
            }
        }
        if least < here.1 {
            order.remove(here.0);
            order.insert(best - usize::from(best > here.0), item);
            moved = true;
        }
    }
    moved
}

/// A weight on every pair. The higher the `power`, the fewer are heavy, as in economic tables.
fn dense(items: Item, power: i32) -> Result<Opinions> {
    let (mut opinions, mut rng) = (Opinions::default(), Rng::with_seed(1));
    for (before, after) in (0..items).flat_map(|a| (0..items).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        opinions.add(before, after, Weight::additive((10_000.0 * rng.f64().powi(power)).floor())?)?;
    }
    Ok(opinions)
}

/// Random pairs, which make nearly all the items one component.
fn sparse(items: Item, count: usize) -> Result<Opinions> {
    let (mut opinions, mut rng) = (Opinions::default(), Rng::with_seed(1));
    for _ in 0..count {
        let before = rng.u32(..items);
        opinions.add(before, (before + rng.u32(1..items)) % items, Weight::additive(rng.u32(1..100).into())?)?;
    }
    Ok(opinions)
}

//! The smallest set of candidates that could clear every exception.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::Candidate;

/// How many partial plans are tried before the best one so far is taken.
const MAX_TRIES: usize = 20_000;

/// Solves the set cover: the fewest candidates that together eliminate the exceptions, preferring earlier candidates
/// among covers of equal size. Candidates that the known facts all but rule out are not used.
///
/// Returns positions in `candidates`, the most plausible first, which is the order in which to ask.
pub fn smallest_cover(candidates: &[Candidate]) -> Vec<usize> {
    const RULED_OUT: f64 = 0.03;
    let mut numbers = BTreeMap::new();
    let mut sets: Vec<(usize, BTreeSet<usize>)> = Vec::new();
    for (position, candidate) in candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| candidate.impacts.iter().any(|impact| impact.ln_odds > RULED_OUT.ln()))
    {
        let mut number = |exception| {
            let next = numbers.len();
            *numbers.entry(exception).or_insert(next)
        };
        let set = candidate.eliminates().into_iter().map(&mut number).collect();
        if !sets.iter().any(|(_, earlier)| earlier.is_superset(&set)) {
            sets.push((position, set));
        }
    }
    let open: BTreeSet<usize> = (0..numbers.len()).collect();
    let mut search = CoverSearch { best: greedy(&sets, open.clone()), sets: &sets, tries: 0 };
    search.best.sort_unstable();
    search.extend(&mut Vec::new(), &open);
    search.best
}

fn greedy(sets: &[(usize, BTreeSet<usize>)], mut open: BTreeSet<usize>) -> Vec<usize> {
    let mut plan = Vec::new();
    while let Some((position, set)) =
        sets.iter().rev().max_by_key(|(_, set)| set.intersection(&open).count()).filter(|_| !open.is_empty())
    {
        plan.push(*position);
        open = &open - set;
    }
    plan
}

struct CoverSearch<'a> {
    sets: &'a [(usize, BTreeSet<usize>)],
    best: Vec<usize>,
    tries: usize,
}

impl CoverSearch<'_> {
    fn extend(&mut self, plan: &mut Vec<usize>, open: &BTreeSet<usize>) {
        let cost = |plan: &[usize]| (plan.len(), plan.iter().sum::<usize>());
        let Some(first) = open.first() else {
            if cost(plan) < cost(&self.best) {
                self.best.clone_from(plan);
                self.best.sort_unstable();
            }
            return;
        };
        for (position, set) in self.sets.iter().filter(|(_, set)| set.contains(first)) {
            plan.push(*position);
            self.tries += 1 + open.len() / 16;
            if self.tries < MAX_TRIES && cost(plan) < cost(&self.best) {
                self.extend(plan, &(open - set));
            }
            plan.pop();
        }
    }
}

//! Keeps a list from memorising linked objects.
//!
//! The applicants of one employer may share their outcome for a reason that no feature records. They are then one piece of
//! evidence about employers, not five. Counted as five, almost any test that singles out their employer would look good,
//! and it would say nothing about the next one. So a path through such a link must hold up with each employer counted once.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::paths::PathEnds;
use super::pool::Batch;
use crate::learn::induction::evidence::probe::{End, Hop};
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows};
use crate::model::Value;

/// With fewer linked objects than this they are categories, and new cases will have the same ones.
const MANY_CLUSTERS: usize = 30;
/// So is one that this many examples share.
const CATEGORY: usize = 20;
/// Outcomes cluster if they vary between the clusters by this many standard deviations more than chance would have it.
const OVERDISPERSED: f32 = 3.0;
/// How many paths may be found to explain the clusters, and how many of the commonest outcomes are looked at.
const MOST_CAUSES: usize = 6;
const MOST_OUTCOMES: usize = 4;
/// The exponents that are tried for Chernoff's bound, in units of one over the standard deviation.
const TILTS: [f32; 14] = [-6.0, -3.0, -1.5, -0.8, -0.4, -0.2, -0.1, 0.1, 0.2, 0.4, 0.8, 1.5, 3.0, 6.0];

/// The examples, grouped by the object that a link leads to.
struct Clusters {
    /// The bits of each cluster's examples.
    members: BTreeMap<Value, Vec<usize>>,
    /// For each outcome and cluster: the share of its examples with that outcome, less what is explained so far.
    residuals: Vec<Vec<f32>>,
    /// For each outcome, the variance of one example around its cluster's share.
    within: Vec<f32>,
    sizes: Vec<f32>,
}

/// Removes the tests that only tell linked objects apart. `batches` has the tests on each of `reaches`.
pub fn drop_coincidences(reaches: &[PathEnds], batches: &mut [Vec<Batch>], rows: &ExampleRows) {
    for (own, link) in reaches.iter().enumerate() {
        let Some(mut clusters) = Clusters::of(link, rows).filter(Clusters::are_overdispersed) else { continue };
        for batch in &mut batches[own] {
            let is_category = |object: &Value| clusters.members[object].len() >= CATEGORY;
            batch.tests.retain(|(probe, ..)| !matches!(&probe.end, End::OneOf(all) if !all.iter().all(is_category)));
        }
        let is_onward = |&at: &usize| at != own && reaches[at].path.starts_with(&link.path);
        let onward = Vec::from_iter((0..reaches.len()).filter(is_onward));
        let mut unproven = onward.clone();
        for _ in 0..MOST_CAUSES {
            let Some((at, cause)) = clusters.best_cause(&onward, batches) else { break };
            unproven.retain(|&other| other != at);
            clusters.explain_by(cause);
        }
        if clusters.are_overdispersed() {
            unproven.into_iter().for_each(|at| batches[at].clear());
        }
    }
}

impl Clusters {
    /// `None` unless the path leads each example to at most one of many objects, which examples share.
    fn of(link: &PathEnds, rows: &ExampleRows) -> Option<Clusters> {
        if !link.at_objects || link.path.len() > 2 || !link.path.iter().all(|hop| matches!(hop, Hop::Forward(_))) {
            return None;
        }
        let mut members: BTreeMap<Value, Vec<usize>> = BTreeMap::new();
        for (row, &(_, bit)) in rows.labelled().iter().enumerate() {
            match *link.ends(row) {
                [] => {}
                [object] => members.entry(object).or_default().push(bit),
                _ => return None,
            }
        }
        let sizes = Vec::from_iter(members.values().map(|bits| bits.len() as f32));
        let (count, examples) = (sizes.len() as f32, sizes.iter().sum::<f32>());
        if members.len() < MANY_CLUSTERS || examples < 2.0 * count {
            return None;
        }
        let (mut residuals, mut within) = (Vec::new(), Vec::new());
        for outcome in 0..(rows.outcomes.len() - 1).min(MOST_OUTCOMES) {
            let having = |bits: &Vec<usize>| bits.iter().filter(|&&bit| rows.outcome_at(bit) == outcome).count();
            let shares = Vec::from_iter(members.values().map(|bits| having(bits) as f32 / bits.len() as f32));
            let squares: f32 = shares.iter().zip(&sizes).map(|(share, size)| size * share * (1.0 - share)).sum();
            within.push((squares + 1.0) / (examples - count));
            residuals.push(shares);
        }
        let mut clusters = Clusters { members, residuals, within, sizes };
        clusters.explain_by(&rows.none());
        Some(clusters)
    }

    /// The F test of a one-way analysis of variance, for any outcome.
    fn are_overdispersed(&self) -> bool {
        let (count, examples) = (self.sizes.len() as f32, self.sizes.iter().sum::<f32>());
        let deviation = (2.0 / count + 2.0 / (examples - count)).sqrt();
        self.residuals.iter().zip(&self.within).any(|(residuals, within)| {
            let between: f32 = residuals.iter().zip(&self.sizes).map(|(residual, size)| size * residual.powi(2)).sum();
            between / count / within > 1.0 + OVERDISPERSED * deviation
        })
    }

    /// The test whose evidence most exceeds its description length, if any does, with the position of its path.
    fn best_cause<'b>(&self, paths: &[usize], batches: &'b [Vec<Batch>]) -> Option<(usize, &'b Bits)> {
        let bounds = Vec::from_iter(self.residuals.iter().map(|residuals| ChernoffBound::of(residuals, &self.sizes)));
        let firsts = Vec::from_iter(self.members.values().map(|bits| bits[0]));
        let tests = paths.par_iter().flat_map_iter(|&at| {
            let (bounds, firsts) = (&bounds, &firsts);
            batches[at].iter().flat_map(|batch| &batch.tests).map(move |(_, cost, bits)| {
                let passing = Vec::from_iter((0..firsts.len()).filter(|&nth| rows::contains(bits, firsts[nth])));
                (bounds.iter().map(|bound| bound.evidence(&passing)).fold(0.0, f32::max) - cost, at, bits)
            })
        });
        let best = tests.filter(|test| test.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        best.map(|(_, at, bits)| (at, bits))
    }

    /// Takes out of the residuals their mean on each side of the test.
    fn explain_by(&mut self, test: &Bits) {
        let sides = Vec::from_iter(self.members.values().map(|bits| usize::from(rows::contains(test, bits[0]))));
        for residuals in &mut self.residuals {
            let (mut sums, mut sizes) = ([0.0; 2], [0.0; 2]);
            for ((&side, residual), size) in sides.iter().zip(&*residuals).zip(&self.sizes) {
                sums[side] += residual * size;
                sizes[side] += size;
            }
            residuals.iter_mut().zip(&sides).for_each(|(residual, &side)| *residual -= sums[side] / sizes[side]);
        }
    }
}

/// Bounds the chance that clusters which are drawn at random have residuals with so large a sum.
struct ChernoffBound {
    /// Each cluster's residual, standardised. One of few examples counts for less.
    scores: Vec<f32>,
    /// The cumulant-generating function of the scores, at each of the [`TILTS`].
    cumulants: [f32; TILTS.len()],
}

impl ChernoffBound {
    fn of(residuals: &[f32], sizes: &[f32]) -> ChernoffBound {
        let count = sizes.len() as f32;
        let usual = sizes.iter().sum::<f32>() / count;
        let mut scores = Vec::from_iter(residuals.iter().zip(sizes).map(|(residual, size)| residual * size.min(usual)));
        let mean = scores.iter().sum::<f32>() / count;
        let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f32>() / count).sqrt().max(1e-3);
        scores.iter_mut().for_each(|score| *score = (*score - mean) / deviation);
        let cumulant =
            |tilt: f32| scores.iter().map(|score| f64::from(tilt * score).exp()).sum::<f64>() / f64::from(count);
        ChernoffBound { cumulants: TILTS.map(|tilt| cumulant(tilt).ln() as f32), scores }
    }

    /// Minus the logarithm of that chance, in nats.
    fn evidence(&self, clusters: &[usize]) -> f32 {
        let sum: f32 = clusters.iter().map(|&nth| self.scores[nth]).sum();
        let each =
            TILTS.iter().zip(self.cumulants).map(|(tilt, cumulant)| tilt * sum - clusters.len() as f32 * cumulant);
        each.fold(0.0, f32::max)
    }
}

//! Whether the exceptions cluster on some objects, as when all the applicants of a few employers were refused. If they
//! do, the missing feature is probably one of those objects'.

use std::collections::BTreeMap;

use super::contrast::{Contrast, Identity, Side};
use crate::model::Var;

/// The concentrations of the beta distributions that are tried for an object's own rate of exceptions. The lower, the
/// more the object alone decides.
const CONCENTRATIONS: [f64; 2] = [0.2, 2.0];

#[derive(Clone, Copy, Debug, Default)]
pub struct Clustering {
    /// The log likelihood ratio of "each object has its own rate of exceptions" (beta-binomial) to "all have the same".
    pub ln_ratio: f64,
    /// How many objects have more exceptions than examples, and at least two; and how many exceptions those have.
    pub objects: usize,
    pub exceptions: usize,
}

/// How the contrasts' exceptions cluster on the objects of `var`.
pub fn clustering(contrasts: &[&Contrast], var: Var) -> Clustering {
    let mut all = Clustering::default();
    let mut ln_ratios = CONCENTRATIONS.map(|_| 0.0);
    for contrast in contrasts {
        let mut counts: BTreeMap<Identity, [usize; 2]> = BTreeMap::new();
        for (side, contrast_case) in contrast.contrast_cases() {
            if let Some(Some(identity)) = contrast_case.identities(&[var]).next() {
                counts.entry(identity).or_default()[usize::from(side == Side::Exception)] += 1;
            }
        }
        let total = |side: usize| counts.values().map(|counts| counts[side]).sum::<usize>() as f64 + 0.5;
        let shares = [0, 1].map(|side| total(side) / (total(0) + total(1)));
        for counts in counts.values() {
            for (ln_ratio, concentration) in ln_ratios.iter_mut().zip(CONCENTRATIONS) {
                // The chance of each next case, by Pólya's urn, against its chance if the objects do not matter.
                let draws =
                    [0, 1].into_iter().flat_map(|side| (0..counts[side]).map(move |alike| (shares[side], alike)));
                for (earlier, (share, alike)) in draws.enumerate() {
                    *ln_ratio +=
                        ((concentration * share + alike as f64) / (concentration + earlier as f64) / share).ln();
                }
            }
            if counts[1] > counts[0].max(1) {
                (all.objects, all.exceptions) = (all.objects + 1, all.exceptions + counts[1]);
            }
        }
    }
    let most = ln_ratios.into_iter().fold(f64::MIN, f64::max);
    let mean = ln_ratios.iter().map(|one| (one - most).exp()).sum::<f64>() / ln_ratios.len() as f64;
    Clustering { ln_ratio: most + mean.ln(), ..all }
}

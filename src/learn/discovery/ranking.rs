//! Orders candidates, weighing each rule's evidence in the light of all the rest.

use std::collections::BTreeMap;

use super::candidate::{Candidate, CandidateReason, RuleImpact};
use super::value_patterns::ValuePattern;
use crate::model::Value;

/// If one feature explains the exceptions of two rules, the probability that the same value does so in both.
const SAME_VALUE: f64 = 0.6;
/// Smoothing: this many imaginary candidates with a likelihood ratio of 1 are averaged in with a rule's real ones.
const UNSEEN_RIVALS: f64 = 10.0;

/// The most plausible first. Ties go by the paper's criteria: most exceptions eliminated, then
/// fewest questions.
pub fn rank(candidates: &mut [Candidate]) {
    discount_by_rivals(candidates);
    candidates.iter_mut().for_each(reward_agreement);
    // Rounded, so that noise in the last digits is a tie.
    let rounded = |candidate: &Candidate| -(candidate.plausibility().ln() * 1e6) as i64;
    candidates
        .sort_by_cached_key(|one| (rounded(one), std::cmp::Reverse(one.eliminates().len()), one.ask().len(), one.kind));
}

/// Discounts each candidate's odds by those of the rule's other candidates. A rule's exceptions are assumed to have one
/// cause, so the candidates compete to explain them.
fn discount_by_rivals(candidates: &mut [Candidate]) {
    let mut rivals = BTreeMap::<Value, Vec<f64>>::new();
    for impact in candidates.iter().flat_map(|candidate| &candidate.impacts) {
        rivals.entry(impact.rule).or_default().push(impact.ln_odds);
    }
    let ln_mean = |ln_odds: &[f64]| {
        let most = ln_odds.iter().copied().fold(0.0, f64::max);
        let sum = ln_odds.iter().map(|one| (one - most).exp()).sum::<f64>() + UNSEEN_RIVALS * (-most).exp();
        most + (sum / (ln_odds.len() as f64 + UNSEEN_RIVALS)).ln()
    };
    let ln_means: BTreeMap<Value, f64> = rivals.iter().map(|(&rule, ln_odds)| (rule, ln_mean(ln_odds))).collect();
    for impact in candidates.iter_mut().flat_map(|candidate| &mut candidate.impacts) {
        impact.ln_context -= ln_means[&impact.rule];
    }
}

/// Raises a candidate whose rules' cases point to the same value, which would seldom happen by chance.
fn reward_agreement(candidate: &mut Candidate) {
    let pointed_at = |impact: &RuleImpact| match impact.reason {
        CandidateReason::Evidence { cause: ValuePattern::Has(value), required, frequency, support, .. } => {
            (if required { support.0 } else { support.1 } > 0).then_some((value, frequency))
        }
        _ => None,
    };
    let mut pointing: Vec<_> =
        candidate.impacts.iter_mut().filter_map(|impact| Some((pointed_at(impact)?, impact))).collect();
    pointing.sort_by(|(_, a), (_, b)| b.ln_odds.total_cmp(&a.ln_odds));
    let Some((((strongest, _), _), others)) = pointing.split_first_mut() else { return };
    for ((value, frequency), impact) in others {
        let same = if value == strongest { SAME_VALUE / *frequency } else { 0.0 };
        impact.ln_context += (1.0 - SAME_VALUE + same).ln();
    }
}

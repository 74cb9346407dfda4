//! Pairs of known features that block a rule only together: some examples have the first, others have the second, and
//! only exceptions have both.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::candidate::{CandidateReason, MOST_ASKED, RuleImpact, subjects};
use super::contrast::Contrast;
use super::likelihood::REQUIRED;
use super::survey::Survey;
use super::value_patterns::{PatternCases, marks};
use crate::model::{Offer, Predicate, Result, Value, Var};

/// How many marks are paired, and how many pairs are offered for a condition.
const MOST_MARKS: usize = 200;
const MOST_PAIRS: usize = 3;

/// The best pairs of `places` (a variable and a feature of it) for the unexplained exceptions, whose positions are in
/// `open`. Each impact comes with its two features, sorted.
pub fn pair_impacts(
    survey: &Survey,
    contrast: &Contrast,
    places: &[(Var, Predicate)],
    open: &[usize],
) -> Result<Vec<([Value; 2], RuleImpact)>> {
    let mut found = Vec::new();
    for &(var, predicate) in places {
        survey.reasoner.budget.check()?;
        let useful = |mark: &PatternCases| open.iter().any(|&exception| mark.exceptions[exception]);
        found.extend(marks(survey, contrast, var, predicate)?.into_iter().filter(useful));
    }
    found.sort_by_cached_key(|mark| (Reverse(count(&mark.exceptions)), count(&mark.examples)));
    found.truncate(MOST_MARKS);
    found.sort_by_key(|mark| mark.feature);

    // There are about n²/2 pairs of n features, so a pair's prior is about n/2 times smaller than a single feature's.
    let ln_prior = ((1.0 - REQUIRED) * 2.0 / places.len().max(2) as f64).ln();
    let mut best = BTreeMap::<[Value; 2], (f64, [&PatternCases; 2])>::new();
    for (nth, a) in found.iter().enumerate() {
        survey.reasoner.budget.check()?;
        for b in found[nth + 1..].iter().filter(|b| b.feature != a.feature) {
            if both(&a.examples, &b.examples).next().is_some()
                || !open.iter().any(|&exception| a.exceptions[exception] && b.exceptions[exception])
            {
                continue;
            }
            let chance = (a.frequency * b.frequency).clamp(1e-6, 1.0 - 1e-6);
            let ln_ratio = -(both(&a.exceptions, &b.exceptions).count() as f64) * chance.ln()
                - contrast.examples.len() as f64 * (1.0 - chance).ln();
            let ln_odds = ln_prior + (a.prior * b.prior).ln() + ln_ratio;
            let entry = best.entry([a.feature, b.feature]).or_insert((ln_odds, [a, b]));
            if ln_odds > entry.0 {
                *entry = (ln_odds, [a, b]);
            }
        }
    }

    let (rule, teachings) = (contrast.rule.name, &survey.reasoner.knowledge.teachings);
    let mut best = Vec::from_iter(best);
    best.retain(|&(names, (_, [a, b]))| {
        let exceptions = Vec::from_iter(both(&a.exceptions, &b.exceptions).map(|at| contrast.exceptions[at].key()));
        !teachings.is_dismissed(&Offer::Pair { rule, names }, &exceptions)
    });
    best.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    let impact = |(names, (ln_odds, [a, b])): ([Value; 2], (f64, [&PatternCases; 2]))| {
        let exceptions = Vec::from_iter(both(&a.exceptions, &b.exceptions).map(|at| &contrast.exceptions[at]));
        let reason = CandidateReason::Together { causes: [a.cause, b.cause], examples: contrast.examples.len() };
        let impact = RuleImpact {
            vars: vec![a.var, b.var],
            eliminates: exceptions.iter().map(|contrast_case| contrast_case.key()).collect(),
            subjects: subjects(contrast, &exceptions, &[a.var], MOST_ASKED, |_, _| Ok(false))?,
            ..RuleImpact::new(rule, ln_odds, reason)
        };
        Ok((names, impact))
    };
    best.into_iter().take(MOST_PAIRS).map(impact).collect()
}

fn count(cases: &[bool]) -> usize {
    cases.iter().filter(|&&has| has).count()
}

fn both<'a>(one: &'a [bool], other: &'a [bool]) -> impl Iterator<Item = usize> + 'a {
    (0..one.len()).filter(|&case| one[case] && other[case])
}

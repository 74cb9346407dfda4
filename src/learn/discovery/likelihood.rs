//! How well one feature of one variable would account for a rule's exceptions.
//!
//! The evidence is a likelihood ratio: P(known values | the feature causes the exceptions) divided by P(known values |
//! the feature is irrelevant). It is averaged over the value patterns that could be the cause.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contrast::{Contrast, Side};
use super::survey::Survey;
use super::value_patterns::{ValuePattern, Witness, patterns, witnesses};
use crate::model::{Predicate, Result, Value, Var};

/// The prior probability that the cause is something the examples have and the exceptions lack, rather than the
/// reverse.
pub const REQUIRED: f64 = 0.8;
/// The chance that an exception has some other cause.
const OTHER_CAUSE: f64 = 0.05;
/// The chance that an example's fact or verdict is wrong.
const MISTAKE: f64 = 0.01;
/// The factor on the prior if the feature is an identifier, whose values separate any cases without explaining them.
const IDENTIFIER: f64 = 0.01;
/// The weight, in pseudo-counts, of a pattern's frequency among all objects. It is limited because a rule's cases are
/// not a random sample of the objects.
const GENERAL_WEIGHT: f64 = 30.0;

pub struct Likelihood {
    pub ln_ratio: f64,
    /// The likeliest way in which the feature is the cause.
    pub cause: ValuePattern,
    /// True if the examples have the pattern and the exceptions lack it; false for the reverse.
    pub required: bool,
    /// The share of all objects that have it.
    pub frequency: f64,
    /// The positions, among the contrast's exceptions, of those that the feature could eliminate.
    pub eliminates: Vec<usize>,
    /// How many objects of examples, and how many of exceptions, are known to agree with the pattern.
    pub support: (usize, usize),
    /// How many examples are known to fall on the exceptions' side of the pattern.
    pub contradicted: usize,
    pub is_identifier: bool,
}

/// Weighs the evidence that `predicate`, applied to `var`, explains the exceptions. `None` if it could eliminate none.
pub fn weigh(survey: &Survey, contrast: &Contrast, var: Var, predicate: Predicate) -> Result<Option<Likelihood>> {
    let witnesses = witnesses(survey, contrast, var, predicate)?;
    let profile = survey.profile(contrast.exceptions[0].case.scenario, predicate)?;
    let (mut weighed, mut standings) = (Vec::new(), FxHashMap::default());
    for (cause, prior, frequency) in patterns(survey, contrast, var, predicate, &witnesses, &profile)? {
        let other = if let ValuePattern::Equals(other) = cause { Some(other) } else { None };
        let standings = standings.entry(other).or_insert_with(|| standings_of(&witnesses, other));
        for (required, share) in [(true, REQUIRED), (false, 1.0 - REQUIRED)] {
            let is_identifier = profile.is_identifier && matches!(cause, ValuePattern::Has(_) | ValuePattern::Unseen);
            let ln_prior = (share * prior * if is_identifier { IDENTIFIER } else { 1.0 }).ln();
            if let Some(evidence) = test(&witnesses, standings, contrast.exceptions.len(), cause, required, frequency) {
                weighed.push(Likelihood { ln_ratio: evidence.ln_ratio + ln_prior, is_identifier, ..evidence });
            }
        }
    }
    let Some(most) = weighed.iter().map(|evidence| evidence.ln_ratio).max_by(f64::total_cmp) else { return Ok(None) };
    let ln_ratio = most + weighed.iter().map(|evidence| (evidence.ln_ratio - most).exp()).sum::<f64>().ln();
    Ok(weighed.into_iter().find(|evidence| evidence.ln_ratio == most).map(|best| Likelihood { ln_ratio, ..best }))
}

/// What the witnesses before it say about a witness's object.
struct Standing {
    /// An object is evidence once, however many cases it is in.
    is_first: bool,
    is_in_example: bool,
}

/// If the pattern compares with the variable `other`, a witness is about the pair of objects.
fn standings_of(witnesses: &[Witness], other: Option<Var>) -> Vec<Standing> {
    let (mut examples, mut exceptions) = (FxHashSet::default(), FxHashSet::default());
    let standing = |witness: &Witness| {
        let identity = (witness.scenario, witness.object, other.and_then(|other| witness.binding.get(&other).copied()));
        let is_first = if witness.side == Side::Example { &mut examples } else { &mut exceptions }.insert(identity);
        Standing { is_first, is_in_example: examples.contains(&identity) }
    };
    witnesses.iter().map(standing).collect()
}

/// The likelihood ratio if the examples have the pattern and the exceptions lack it, or the reverse.
fn test(
    witnesses: &[Witness],
    standings: &[Standing],
    exceptions: usize,
    cause: ValuePattern,
    required: bool,
    frequency: f64,
) -> Option<Likelihood> {
    let in_general = if required { frequency } else { 1.0 - frequency }.clamp(1e-6, 1.0 - 1e-6);
    let (mut ln_ratio, mut support, mut contradicted) = (0.0, (0, 0), 0);
    let mut eliminable = vec![true; exceptions];
    for (witness, &Standing { is_first, is_in_example }) in witnesses.iter().zip(standings) {
        let mut like_example = witness.shows(cause).map(|shows| shows == required);
        if witness.side != Side::Example {
            // An object that also occurs in an example is on the examples' side, even while its value is missing.
            like_example = like_example.or(is_in_example.then_some(true));
            eliminable[witness.contrast_case] &= like_example != Some(true) && witness.object != Value::UNKNOWN;
        }
        // The chance of looking like an example, if the feature is irrelevant.
        let chance =
            (GENERAL_WEIGHT * in_general + support.0 as f64) / (GENERAL_WEIGHT + (support.0 + support.1) as f64);
        match (witness.side, like_example) {
            (Side::Example, Some(false)) => {
                contradicted += 1;
                ln_ratio += MISTAKE.ln();
            }
            (Side::Example, Some(true)) if is_first => {
                support.0 += 1;
                ln_ratio -= chance.ln();
            }
            (Side::Exception, Some(false)) if is_first => {
                support.1 += 1;
                ln_ratio += ((1.0 - OTHER_CAUSE) / (1.0 - chance) + OTHER_CAUSE).ln();
            }
            (Side::Exception, Some(true)) if is_first => ln_ratio += OTHER_CAUSE.ln(),
            _ => {}
        }
    }
    let eliminates: Vec<usize> = (0..exceptions).filter(|&contrast_case| eliminable[contrast_case]).collect();
    // A rule may require what a few of its examples lack, but no except-when condition may block one.
    let outweighs = required && support.0 > 0 && support.1.min(eliminates.len()) > 2 * contradicted;
    let worthwhile = !eliminates.is_empty() && (contradicted == 0 || outweighs);
    worthwhile.then_some(Likelihood {
        ln_ratio,
        cause,
        required,
        frequency,
        eliminates,
        support,
        contradicted,
        is_identifier: false,
    })
}

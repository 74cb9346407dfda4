//! How well one feature of one variable would account for a rule's exceptions.
//!
//! The evidence is a likelihood ratio: of the values that are known, if the feature is the cause
//! against if it is irrelevant. It is averaged over the ways in which it could be the cause.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::contrast::{Contrast, Identity, Party, Side};
use super::profile::{Held, Profile, Survey};
use crate::model::{Binding, Predicate, Range, Result, Scenario, Value, Var};

/// The prior that a cause is something that the examples need, not something that blocks the exceptions.
pub const REQUIRED: f64 = 0.8;
/// The chance that an exception has some other cause.
const OTHER_CAUSE: f64 = 0.05;
/// The chance that an example's fact or verdict is wrong.
const MISTAKE: f64 = 0.01;
/// What is left of the prior when a value merely names its subject.
const IDENTIFIER: f64 = 0.01;
/// A rule's cases are no fair sample of all objects, so a trait's general frequency counts for only so many of them.
const GENERAL_WEIGHT: f64 = 30.0;
/// How many of the cases' values and concepts are tried as the cause.
const MAX_TRAITS: usize = 48;

/// Something that an object's values may or may not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trait {
    /// Its value is the case's object for another variable.
    Equals(Var),
    Has(Value),
    /// Its value is an instance of this concept.
    Within(Value),
    Between(Option<Value>, Option<Value>),
    /// It has any value, or is an instance of the concept in question.
    Any,
    /// It has a value that none of the cases is known to have.
    Unseen,
}

pub struct Evidence {
    pub ln_ratio: f64,
    /// The likeliest way in which the feature is the cause.
    pub cause: Trait,
    /// Whether the examples have that trait, or else the exceptions do.
    pub required: bool,
    /// The share of all objects that have it.
    pub frequency: f64,
    /// Of the contrast's exceptions, those that it could eliminate.
    pub eliminates: Vec<usize>,
    /// How many examples' and exceptions' objects are known to bear it out.
    pub support: (usize, usize),
    /// How many examples are known to be like the exceptions in it.
    pub contradicted: usize,
    pub is_identifier: bool,
}

/// A trait of one variable's feature, and the cases that have it.
pub struct Mark {
    pub feature: Value,
    pub var: Var,
    pub cause: Trait,
    pub prior: f64,
    pub frequency: f64,
    /// For each example, whether it might have it.
    pub examples: Vec<bool>,
    /// For each exception, whether it is known to, under every binding.
    pub exceptions: Vec<bool>,
}

/// One binding of one case, and what its object is known to have.
struct Witness<'a> {
    party: usize,
    side: Side,
    scenario: Scenario,
    object: Value,
    binding: &'a Binding,
    held: Held,
    /// The concepts of each of its values.
    concepts: Vec<Rc<Vec<Value>>>,
}

/// `None` if the feature could eliminate nothing.
pub fn weigh(survey: &Survey, contrast: &Contrast, var: Var, predicate: Predicate) -> Result<Option<Evidence>> {
    let witnesses = witnesses(survey, contrast, var, predicate)?;
    let profile = survey.profile(contrast.exceptions[0].case.scenario, predicate)?;
    let mut weighed = Vec::new();
    for (cause, prior, frequency) in traits(survey, contrast, var, predicate, &witnesses, &profile)? {
        for (required, share) in [(true, REQUIRED), (false, 1.0 - REQUIRED)] {
            let is_identifier = profile.is_identifier && matches!(cause, Trait::Has(_) | Trait::Unseen);
            let ln_prior = (share * prior * if is_identifier { IDENTIFIER } else { 1.0 }).ln();
            if let Some(evidence) = test(&witnesses, contrast.exceptions.len(), cause, required, frequency) {
                weighed.push(Evidence { ln_ratio: evidence.ln_ratio + ln_prior, is_identifier, ..evidence });
            }
        }
    }
    let Some(most) = weighed.iter().map(|evidence| evidence.ln_ratio).max_by(f64::total_cmp) else { return Ok(None) };
    let ln_ratio = most + weighed.iter().map(|evidence| (evidence.ln_ratio - most).exp()).sum::<f64>().ln();
    Ok(weighed.into_iter().find(|evidence| evidence.ln_ratio == most).map(|best| Evidence { ln_ratio, ..best }))
}

/// The traits that some exception and some example are both known to have.
pub fn marks(survey: &Survey, contrast: &Contrast, var: Var, predicate: Predicate) -> Result<Vec<Mark>> {
    let witnesses = witnesses(survey, contrast, var, predicate)?;
    let profile = survey.profile(contrast.exceptions[0].case.scenario, predicate)?;
    let mut marks = Vec::new();
    for (cause, prior, frequency) in traits(survey, contrast, var, predicate, &witnesses, &profile)? {
        let (mut examples, mut exceptions) =
            (vec![false; contrast.examples.len()], vec![true; contrast.exceptions.len()]);
        let mut is_shared = false;
        for witness in &witnesses {
            let shows = witness.shows(cause);
            if witness.side == Side::Example {
                examples[witness.party] |= shows != Some(false);
                is_shared |= shows == Some(true);
            } else {
                exceptions[witness.party] &= shows == Some(true);
            }
        }
        if is_shared && exceptions.contains(&true) {
            marks.push(Mark { feature: predicate.name, var, cause, prior, frequency, examples, exceptions });
        }
    }
    Ok(marks)
}

/// The examples' come first.
fn witnesses<'a>(survey: &Survey, contrast: &'a Contrast, var: Var, predicate: Predicate) -> Result<Vec<Witness<'a>>> {
    let mut witnesses = Vec::new();
    let numbered = |side, parties| <[Party]>::iter(parties).enumerate().map(move |(index, party)| (side, index, party));
    for (side, index, party) in
        numbered(Side::Example, &contrast.examples).chain(numbered(Side::Exception, &contrast.exceptions))
    {
        let scenario = party.case.scenario;
        for binding in &party.bindings {
            let object = binding.get(&var).copied().unwrap_or(Value::UNKNOWN);
            let held =
                if object == Value::UNKNOWN { Held::Missing } else { survey.held(scenario, predicate, object)? };
            let values = if let Held::Values(values) = &held { values.as_slice() } else { &[] };
            let concepts =
                values.iter().take(MAX_TRAITS).map(|&value| survey.concepts(scenario, value)).collect::<Result<_>>()?;
            witnesses.push(Witness { party: index, side, scenario, object, binding, held, concepts });
        }
    }
    Ok(witnesses)
}

/// Each trait with its prior, and the share of all objects that have it.
fn traits(
    survey: &Survey,
    contrast: &Contrast,
    var: Var,
    predicate: Predicate,
    witnesses: &[Witness],
    profile: &Profile,
) -> Result<Vec<(Trait, f64, f64)>> {
    let share = |count: usize, of: usize| (count as f64 + 0.5) / (of as f64 + 1.0);
    let values = |side: Option<Side>| {
        let witnesses = witnesses.iter().filter(move |witness| side.is_none_or(|side| witness.side == side));
        witnesses
            .flat_map(|witness| if let Held::Values(values) = &witness.held { values.as_slice() } else { &[] })
            .copied()
    };
    let mut traits = Vec::new();

    let seen = commonest(values(None).filter(|value| !value.is_ordered()));
    let mut unseen = 1.0;
    for &value in &seen {
        let frequency = share(profile.counts.get(&value).copied().unwrap_or(0), profile.subjects);
        traits.push((Trait::Has(value), frequency, frequency));
        unseen -= frequency;
    }
    let others = profile.counts.len().saturating_sub(seen.len());
    let unseen = unseen.max(share(0, profile.subjects));
    traits.push((Trait::Unseen, unseen, (unseen / others.max(1) as f64).min(0.5)));

    let concepts =
        commonest(witnesses.iter().flat_map(|witness| &witness.concepts).flat_map(|concepts| concepts.iter().copied()));
    for &concept in &concepts {
        let having = profile.value_concepts.iter().filter(|concepts| concepts.contains(&concept)).count();
        let frequency = share(having, profile.value_concepts.len());
        traits.push((Trait::Within(concept), (1.0 - frequency) / concepts.len() as f64, frequency));
    }

    for side in [Side::Example, Side::Exception] {
        let ordered = || values(Some(side)).filter(|value| value.is_ordered());
        let (Some(least), Some(most)) = (ordered().min(), ordered().max()) else { continue };
        // These limits are read off the cases, so each has the prior of falling in one gap between them.
        let gap = 1.0 / (values(None).count() + 1) as f64;
        for (low, high, prior) in
            [(Some(least), None, gap), (None, Some(most), gap), (Some(least), Some(most), gap * gap)]
        {
            let below = low.map_or(0, |low| profile.scale.partition_point(|&value| value < low));
            let up_to = high.map_or(profile.scale.len(), |high| profile.scale.partition_point(|&value| value <= high));
            traits.push((
                Trait::Between(low, high),
                prior / 2.0,
                share(up_to.saturating_sub(below), profile.scale.len()),
            ));
        }
    }

    if witnesses.iter().any(|witness| witness.held == Held::Absent) {
        traits.push((Trait::Any, 0.5, 0.5));
    }

    let ranges =
        if predicate.arity == 2 { survey.reasoner.knowledge.ontology().range(predicate.name) } else { Vec::new() };
    for other in contrast.vars().into_iter().filter(|&other| other != var) {
        let first = &contrast.exceptions[0];
        let concepts =
            first.bindings[0].get(&other).map(|&object| survey.concepts(first.case.scenario, object)).transpose()?;
        let fits = |range: &Range| matches!((range, &concepts), (Range::Concept(concept), Some(concepts)) if concepts.contains(concept));
        let observed = witnesses.iter().any(|witness| witness.shows(Trait::Equals(other)) == Some(true));
        if observed || !ranges.is_empty() && ranges.iter().all(fits) {
            traits.push((Trait::Equals(other), 0.5, 0.3));
        }
    }
    Ok(traits)
}

fn commonest(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut counts = BTreeMap::<Value, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut values = Vec::from_iter(counts);
    values.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    values.into_iter().take(MAX_TRAITS).map(|(value, _)| value).collect()
}

/// The likelihood ratio if the examples have the trait and the exceptions lack it, or the reverse.
fn test(witnesses: &[Witness], exceptions: usize, cause: Trait, required: bool, frequency: f64) -> Option<Evidence> {
    let in_general = if required { frequency } else { 1.0 - frequency }.clamp(1e-6, 1.0 - 1e-6);
    let identity = |witness: &Witness| -> Identity {
        let other = if let Trait::Equals(other) = cause { witness.binding.get(&other).copied() } else { None };
        (witness.scenario, std::iter::once(witness.object).chain(other).collect())
    };
    let (mut examples, mut counted) = (BTreeSet::new(), BTreeSet::new());
    let (mut ln_ratio, mut support, mut contradicted) = (0.0, (0, 0), 0);
    let mut eliminable = vec![true; exceptions];
    for witness in witnesses {
        let mut like_example = witness.shows(cause).map(|shows| shows == required);
        if witness.side == Side::Example {
            examples.insert(identity(witness));
        } else {
            // Whatever value an example's own object turns out to have, it is like an example.
            like_example = like_example.or(examples.contains(&identity(witness)).then_some(true));
            eliminable[witness.party] &= like_example != Some(true) && witness.object != Value::UNKNOWN;
        }
        // An object is evidence once, however many cases it is in.
        let first = counted.insert((witness.side, identity(witness)));
        // The chance of looking like an example, if the feature is irrelevant.
        let chance =
            (GENERAL_WEIGHT * in_general + support.0 as f64) / (GENERAL_WEIGHT + (support.0 + support.1) as f64);
        match (witness.side, like_example) {
            (Side::Example, Some(false)) => {
                contradicted += 1;
                ln_ratio += MISTAKE.ln();
            }
            (Side::Example, Some(true)) if first => {
                support.0 += 1;
                ln_ratio -= chance.ln();
            }
            (Side::Exception, Some(false)) if first => {
                support.1 += 1;
                ln_ratio += ((1.0 - OTHER_CAUSE) / (1.0 - chance) + OTHER_CAUSE).ln();
            }
            (Side::Exception, Some(true)) if first => ln_ratio += OTHER_CAUSE.ln(),
            _ => {}
        }
    }
    let eliminates: Vec<usize> = (0..exceptions).filter(|&party| eliminable[party]).collect();
    // A rule may require what a few of its examples lack, but no except-when condition may block one.
    let outweighs = required && support.0 > 0 && support.1.min(eliminates.len()) > 2 * contradicted;
    let worthwhile = !eliminates.is_empty() && (contradicted == 0 || outweighs);
    worthwhile.then_some(Evidence {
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

impl Witness<'_> {
    /// `None` if its value is missing.
    fn shows(&self, cause: Trait) -> Option<bool> {
        let values = match &self.held {
            Held::Values(values) => values,
            Held::Absent => return Some(false),
            Held::Missing => return None,
        };
        Some(match cause {
            Trait::Equals(other) => self.binding.get(&other).is_some_and(|object| values.contains(object)),
            Trait::Has(value) => values.contains(&value),
            Trait::Within(concept) => self.concepts.iter().any(|concepts| concepts.contains(&concept)),
            Trait::Between(low, high) => values.iter().any(|&value| {
                value.is_ordered() && low.is_none_or(|low| value >= low) && high.is_none_or(|high| value <= high)
            }),
            Trait::Any => true,
            Trait::Unseen => false,
        })
    }
}

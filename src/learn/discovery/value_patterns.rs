//! Patterns in the values that the objects of a rule's cases have for one feature.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::contrast::{Contrast, ContrastCase, Side};
use super::survey::{KnownValues, Profile, Survey};
use crate::model::{Binding, Predicate, Range, Result, Scenario, Value, Var};

/// How many of the cases' values and concepts are tried as the cause.
const MAX_TRAITS: usize = 48;

/// A test on an object's values for one feature, which may separate examples from exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValuePattern {
    /// The value is the object that the case binds to this other variable.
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

/// A pattern of one variable's feature, and the cases that have it.
pub struct PatternCases {
    pub feature: Value,
    pub var: Var,
    pub cause: ValuePattern,
    pub prior: f64,
    pub frequency: f64,
    /// For each example, whether it possibly matches the pattern.
    pub examples: Vec<bool>,
    /// For each exception, whether it certainly matches the pattern under every binding.
    pub exceptions: Vec<bool>,
}

/// One binding of one case, and what its object is known to have.
pub struct Witness<'a> {
    pub contrast_case: usize,
    pub side: Side,
    pub scenario: Scenario,
    pub object: Value,
    pub binding: &'a Binding,
    held: KnownValues,
    /// The concepts of each of its values.
    concepts: Vec<Rc<Vec<Value>>>,
}

/// The patterns that at least one exception and one example are both known to match.
pub fn marks(survey: &Survey, contrast: &Contrast, var: Var, predicate: Predicate) -> Result<Vec<PatternCases>> {
    let witnesses = witnesses(survey, contrast, var, predicate)?;
    let profile = survey.profile(contrast.exceptions[0].case.scenario, predicate)?;
    let mut marks = Vec::new();
    for (cause, prior, frequency) in patterns(survey, contrast, var, predicate, &witnesses, &profile)? {
        let (mut examples, mut exceptions) =
            (vec![false; contrast.examples.len()], vec![true; contrast.exceptions.len()]);
        let mut is_shared = false;
        for witness in &witnesses {
            let shows = witness.shows(cause);
            if witness.side == Side::Example {
                examples[witness.contrast_case] |= shows != Some(false);
                is_shared |= shows == Some(true);
            } else {
                exceptions[witness.contrast_case] &= shows == Some(true);
            }
        }
        if is_shared && exceptions.contains(&true) {
            marks.push(PatternCases { feature: predicate.name, var, cause, prior, frequency, examples, exceptions });
        }
    }
    Ok(marks)
}

/// A witness for each binding of each case, the examples first.
pub fn witnesses<'a>(
    survey: &Survey,
    contrast: &'a Contrast,
    var: Var,
    predicate: Predicate,
) -> Result<Vec<Witness<'a>>> {
    let mut witnesses = Vec::new();
    let numbered = |side, contrast_cases| {
        <[ContrastCase]>::iter(contrast_cases)
            .enumerate()
            .map(move |(index, contrast_case)| (side, index, contrast_case))
    };
    for (side, index, contrast_case) in
        numbered(Side::Example, &contrast.examples).chain(numbered(Side::Exception, &contrast.exceptions))
    {
        let scenario = contrast_case.case.scenario;
        for binding in &contrast_case.bindings {
            let object = binding.get(&var).copied().unwrap_or(Value::UNKNOWN);
            let held = if object == Value::UNKNOWN {
                KnownValues::Missing
            } else {
                survey.held(scenario, predicate, object)?
            };
            let values = held.values();
            let concepts =
                values.iter().take(MAX_TRAITS).map(|&value| survey.concepts(scenario, value)).collect::<Result<_>>()?;
            witnesses.push(Witness { contrast_case: index, side, scenario, object, binding, held, concepts });
        }
    }
    Ok(witnesses)
}

/// Each pattern with its prior, and the share of all objects that have it.
pub fn patterns(
    survey: &Survey,
    contrast: &Contrast,
    var: Var,
    predicate: Predicate,
    witnesses: &[Witness],
    profile: &Profile,
) -> Result<Vec<(ValuePattern, f64, f64)>> {
    let share = |count: usize, of: usize| (count as f64 + 0.5) / (of as f64 + 1.0);
    let values = |side: Option<Side>| {
        let witnesses = witnesses.iter().filter(move |witness| side.is_none_or(|side| witness.side == side));
        witnesses.flat_map(|witness| witness.held.values()).copied()
    };
    let mut patterns = Vec::new();

    let seen = most_telling(witnesses, |witness| {
        witness.held.values().iter().copied().filter(|value| !value.is_ordered()).collect()
    });
    // Where objects have many values each, every one of those is the less likely to be the cause.
    let facts = profile.counts.values().sum();
    let mut unseen = 1.0;
    for &value in &seen {
        let count = profile.counts.get(&value).copied().unwrap_or(0);
        patterns.push((ValuePattern::Has(value), share(count, facts), share(count, profile.subjects)));
        unseen -= share(count, profile.subjects);
    }
    let others = profile.counts.len().saturating_sub(seen.len());
    let unseen = unseen.max(share(0, profile.subjects));
    patterns.push((ValuePattern::Unseen, unseen, (unseen / others.max(1) as f64).min(0.5)));

    let concepts = most_telling(witnesses, |witness| {
        witness.concepts.iter().flat_map(|concepts| concepts.iter().copied()).collect()
    });
    for &concept in &concepts {
        let having = profile.value_concepts.iter().filter(|concepts| concepts.contains(&concept)).count();
        let frequency = share(having, profile.value_concepts.len());
        patterns.push((ValuePattern::Within(concept), (1.0 - frequency) / concepts.len() as f64, frequency));
    }

    for side in [Side::Example, Side::Exception] {
        let ordered = || values(Some(side)).filter(|value| value.is_ordered());
        let (Some(least), Some(most)) = (ordered().min(), ordered().max()) else { continue };
        let Some(valued) = witnesses.iter().find(|it| matches!(it.held, KnownValues::Values(_))) else { continue };
        let scale = survey.scale(valued.scenario, predicate, valued.object)?;
        // These limits come from the cases themselves, so each gets the prior of picking one gap between the cases'
        // values.
        let gap = 1.0 / (values(None).count() + 1) as f64;
        for (low, high, prior) in
            [(Some(least), None, gap), (None, Some(most), gap), (Some(least), Some(most), gap * gap)]
        {
            let below = low.map_or(0, |low| scale.partition_point(|&value| value < low));
            let up_to = high.map_or(scale.len(), |high| scale.partition_point(|&value| value <= high));
            patterns.push((
                ValuePattern::Between(low, high),
                prior / 2.0,
                share(up_to.saturating_sub(below), scale.len()),
            ));
        }
    }

    if witnesses.iter().any(|witness| witness.held == KnownValues::Absent) {
        patterns.push((ValuePattern::Any, 0.5, 0.5));
    }

    let ranges =
        if predicate.arity == 2 { survey.reasoner.knowledge.ontology().range(predicate.name) } else { Vec::new() };
    for other in contrast.own_vars().into_iter().filter(|&other| other != var) {
        let first = &contrast.exceptions[0];
        let concepts =
            first.bindings[0].get(&other).map(|&object| survey.concepts(first.case.scenario, object)).transpose()?;
        let fits = |range: &Range| matches!((range, &concepts), (Range::Concept(concept), Some(concepts)) if concepts.contains(concept));
        let observed = witnesses.iter().any(|witness| witness.shows(ValuePattern::Equals(other)) == Some(true));
        if observed || !ranges.is_empty() && ranges.iter().all(fits) {
            patterns.push((ValuePattern::Equals(other), 0.5, 0.3));
        }
    }
    Ok(patterns)
}

/// The traits whose share differs most between the examples and the exceptions.
fn most_telling(witnesses: &[Witness], traits: impl Fn(&Witness) -> BTreeSet<Value>) -> Vec<Value> {
    let examples = witnesses.iter().filter(|witness| witness.side == Side::Example).count() as i64;
    let exceptions = witnesses.len() as i64 - examples;
    let mut differences = BTreeMap::<Value, i64>::new();
    for witness in witnesses {
        let weight = if witness.side == Side::Example { exceptions } else { -examples };
        traits(witness).into_iter().for_each(|value| *differences.entry(value).or_default() += weight);
    }
    let mut values = Vec::from_iter(differences);
    values.sort_by_key(|&(_, difference)| std::cmp::Reverse(difference.abs()));
    values.into_iter().take(MAX_TRAITS).map(|(value, _)| value).collect()
}

impl Witness<'_> {
    /// Whether the object's values match the pattern; `None` if they are missing.
    pub fn shows(&self, cause: ValuePattern) -> Option<bool> {
        let values = match &self.held {
            KnownValues::Values(values) => values,
            KnownValues::Absent => return Some(false),
            KnownValues::Missing => return None,
        };
        Some(match cause {
            ValuePattern::Equals(other) => self.binding.get(&other).is_some_and(|object| values.contains(object)),
            ValuePattern::Has(value) => values.contains(&value),
            ValuePattern::Within(concept) => self.concepts.iter().any(|concepts| concepts.contains(&concept)),
            ValuePattern::Between(low, high) => values.iter().any(|&value| {
                value.is_ordered() && low.is_none_or(|low| value >= low) && high.is_none_or(|high| value <= high)
            }),
            ValuePattern::Any => true,
            ValuePattern::Unseen => false,
        })
    }
}

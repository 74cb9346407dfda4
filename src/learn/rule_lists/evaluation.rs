//! `evaluate`: decisions beside the right ones, and the columns that tell what an ignored one would.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::{Predicate, Result, Scenario, Value};
use crate::reduce::Reasoner;

/// A column stands in for another from this strength on, which is usually called a medium one.
const LEAST_STRENGTH: f64 = 0.3;
/// Numbers and dates are compared in so many ranges of about equal size.
const RANGES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub object: Value,
    pub actual: Value,
    /// `None` if the decision is unknown, or no rule applies.
    pub decided: Option<Value>,
}

/// What the rules give for objects whose outcomes are known. Verdicts on those objects play no part.
pub fn trials(reasoner: &Reasoner, scenario: Scenario, outcome: Value, known: &[(Value, Value)]) -> Result<Vec<Trial>> {
    let decisions = reasoner.apply_rules(scenario, outcome, &Vec::from_iter(known.iter().map(|known| known.0)))?;
    let trials = known.iter().zip(decisions);
    Ok(trials.map(|(&(object, actual), decision)| Trial { object, actual, decided: decision.value }).collect())
}

/// The `columns` whose values go together with those of `ignored` among the objects. Each has its strength, from 0 to
/// 1, and the strongest comes first.
pub fn stand_ins(
    reasoner: &Reasoner,
    scenario: Scenario,
    objects: &[Value],
    ignored: Value,
    columns: impl IntoIterator<Item = Value>,
) -> Result<Vec<(Value, f64)>> {
    let (hidden, mut found) = (classes(reasoner, scenario, objects, ignored)?, Vec::new());
    for column in columns {
        reasoner.budget.check()?;
        let pairs = hidden.iter().zip(classes(reasoner, scenario, objects, column)?);
        let strength = association(pairs.filter(|pair| pair.0.is_some()).map(|(&one, other)| [one, other]));
        found.extend((strength >= LEAST_STRENGTH).then_some((column, strength)));
    }
    found.sort_by(|one, other| other.1.total_cmp(&one.1));
    Ok(found)
}

/// Each object's value of a feature, or its membership of a concept. A number or date gives way to the start of its
/// range.
fn classes(reasoner: &Reasoner, scenario: Scenario, objects: &[Value], name: Value) -> Result<Vec<Option<Value>>> {
    let evaluator = reasoner.evaluator(scenario);
    let is_concept = !reasoner.knowledge.ontology().knows(Predicate::feature(name));
    let mut rows = match is_concept {
        true => evaluator.lookup(Predicate::concept(name), &[None])?,
        false => evaluator.lookup(Predicate::feature(name), &[None, None])?,
    };
    rows.sort();
    let values = FxHashMap::from_iter(rows.iter().map(|row| (row[0], row.get(1).copied().unwrap_or(name))));
    let values = objects.iter().map(|object| values.get(object).copied().or(is_concept.then_some(Value::OBJECT)));
    let mut scale = Vec::from_iter(values.clone().flatten().filter(|value| value.is_ordered()));
    scale.sort_unstable();
    let mut starts = scale.clone();
    starts.dedup();
    if starts.len() > RANGES {
        starts = (0..RANGES).map(|nth| scale[nth * scale.len() / RANGES]).collect();
    }
    let start_of = |value: Value| starts[starts.partition_point(|&start| start <= value) - 1];
    Ok(values.map(|value| value.map(|value| if value.is_ordered() { start_of(value) } else { value })).collect())
}

/// Cramér's V with Bergsma's correction for bias, so that a column of many values gains nothing by them. It is 0 if
/// chance would explain the counts.
fn association<T: Copy + Ord>(pairs: impl Iterator<Item = [T; 2]>) -> f64 {
    let (mut cells, mut sides) = (BTreeMap::<[T; 2], f64>::new(), [BTreeMap::<T, f64>::new(), BTreeMap::new()]);
    for pair in pairs {
        *cells.entry(pair).or_default() += 1.0;
        sides.iter_mut().zip(pair).for_each(|(side, value)| *side.entry(value).or_default() += 1.0);
    }
    let (count, [rows, columns]) = (cells.values().sum::<f64>(), sides.each_ref().map(|side| side.len() as f64 - 1.0));
    let shares = cells.iter().map(|([row, column], cell)| cell * cell / (sides[0][row] * sides[1][column]));
    let (phi_squared, freedom) = (shares.sum::<f64>() - 1.0, rows * columns);
    // By chance, chi-squared is near its degrees of freedom, with twice that for its variance.
    if count < 3.0 || freedom == 0.0 || phi_squared * count < freedom + 5.0 * (2.0 * freedom).sqrt() {
        return 0.0;
    }
    let corrected = |size: f64| size - size * size / (count - 1.0);
    ((phi_squared - freedom / (count - 1.0)) / corrected(rows).min(corrected(columns))).sqrt().min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_columns_that_go_together_are_associated() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (rows, values) in [(30, 2), (30, 30), (200, 5), (200, 100_000), (2000, 50)] {
            let chance = association((0..rows).map(|_| [rng.u32(..2), rng.u32(..values)]));
            assert!(chance < LEAST_STRENGTH, "{chance} for {rows} rows of {values} values");
        }
        assert!(association((0..100).map(|row| [row % 2, row % 4])) > 0.98);
        let mostly = association((0..1000).map(|row| [row % 2, if row % 10 < 2 { 1 - row % 2 } else { row % 2 }]));
        assert!((mostly - 0.6).abs() < 0.01, "{mostly}");
    }
}

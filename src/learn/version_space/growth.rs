//! How far a rule would have to grow to take in one binding of a case.

use super::case_evaluator::Judge;
use crate::model::{Check, Rule, Sighting, Value};

/// What accepting the sighting would cost, least first: being an exception, waiting for a value,
/// leaving the upper bound, and how far the lower bound must move.
pub fn growth(judge: &Judge, rule: &Rule, sighting: &Sighting) -> impl Ord + use<> {
    let objects = &sighting.objects;
    let bounds = rule.main.bounds.clone().unwrap_or_default();
    let outside_upper = bounds.upper.iter().any(|clause| clause.iter().all(|test| judge.fails(test, objects)));
    let (mut tests_lost, mut distance) = (0, 0.0);
    for test in bounds.lower.iter().filter(|test| judge.fails(test, objects)) {
        let seen = &objects[&test.var];
        match test.check {
            Check::Is(concept) => {
                tests_lost += judge.ontology.with_ancestors([concept]).difference(&judge.concepts(seen)).count();
            }
            Check::Compares(_, limit) => {
                tests_lost += 1;
                distance += gap(limit, seen.value);
            }
            Check::OneOf(_) => tests_lost += 1,
        }
    }
    let unsupported = rule.main.bounds.is_none();
    // The bits of a float that is not negative sort as it does.
    (
        judge.is_blocked(rule, sighting),
        !sighting.waiting.is_empty(),
        unsupported,
        outside_upper,
        tests_lost,
        distance.to_bits(),
    )
}

fn gap(a: Value, b: Value) -> f64 {
    let number = |value: Value| f64::try_from(value.as_number()?).ok();
    let days = a.as_date().zip(b.as_date()).map(|(a, b)| a.duration_since(b).as_hours() as f64 / 24.0);
    days.or_else(|| Some(number(a)? - number(b)?)).map_or(f64::INFINITY, f64::abs)
}

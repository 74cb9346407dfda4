//! How far a rule would have to grow to take in one binding of a case.

use super::case_evaluator::CaseEvaluator;
use crate::model::{Check, RecordedBinding, Rule, Value};

/// A sort key for the cost of accepting the binding; lower is cheaper. It compares first whether the case would be an
/// exception, then whether it waits for a value, then whether it leaves the upper bound, and last how far the lower
/// bound must move.
pub fn growth(case_evaluator: &CaseEvaluator, rule: &Rule, recorded: &RecordedBinding) -> impl Ord + use<> {
    let objects = &recorded.objects;
    let bounds = rule.main.bounds.clone().unwrap_or_default();
    let outside_upper = bounds.upper.iter().any(|clause| clause.iter().all(|test| case_evaluator.fails(test, objects)));
    let (mut tests_lost, mut distance) = (0, 0.0);
    for test in bounds.lower.iter().filter(|test| case_evaluator.fails(test, objects)) {
        let seen = &objects[&test.var];
        match test.check {
            Check::Is(concept) => {
                tests_lost += case_evaluator
                    .ontology
                    .with_ancestors([concept])
                    .difference(&case_evaluator.concepts(seen))
                    .count();
            }
            Check::Compares(_, limit) => {
                tests_lost += 1;
                distance += gap(limit, seen.value);
            }
            Check::OneOf(_) => tests_lost += 1,
        }
    }
    let unsupported = rule.main.bounds.is_none();
    // Non-negative floats sort in the same order as their bits.
    (
        case_evaluator.is_blocked(rule, recorded),
        !recorded.waiting.is_empty(),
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

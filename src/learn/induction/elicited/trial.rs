//! How well some evidence explains each example, by teachers that have not seen that example.

use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::learn::induction::Evidence;
use crate::learn::induction::bins::problem::Problem;
use crate::learn::induction::teachers::blend::{Teachers, TeachingEffort};
use crate::learn::induction::teachers::validation::{self, USUAL_BLEND};
use crate::model::{Budget, Result, Value};

const EFFORT: TeachingEffort = TeachingEffort { searches: 3, trees: 20, synthetic: 0 };

pub struct Forecast {
    /// The chance that it gave the outcome that the example had.
    pub chance: f32,
    /// The chance that two draws from it differ (Gini's impurity).
    pub impurity: f32,
}

impl Forecast {
    pub fn brier_score(&self) -> f32 {
        2.0 * (1.0 - self.chance) - self.impurity
    }
}

/// By example. It is empty if there are too few examples to hold any out.
pub fn forecasts(evidence: &Evidence, budget: &Budget) -> Result<FxHashMap<Value, Forecast>> {
    let problem = Problem::new(evidence, &[], 0..=0, validation::folds, budget)?;
    let of_fold = |fold| -> Result<Vec<(Value, Forecast)>> {
        let (examples, held_out) = problem.examples(fold);
        let others = Vec::from_iter(held_out.iter().map(|&(object, _)| object));
        let probabilities = Teachers::new(&problem, fold, &examples, &others, EFFORT)?.blended(USUAL_BLEND);
        let forecasts = held_out.iter().zip(examples.len()..).map(|(&(object, outcome), row)| {
            let chances = probabilities.of(row);
            let impurity = 1.0 - chances.iter().map(|chance| chance * chance).sum::<f32>();
            (problem.objects[object], Forecast { chance: chances[outcome], impurity })
        });
        Ok(forecasts.collect())
    };
    let folds: Vec<_> = (1..problem.folds.len()).into_par_iter().map(of_fold).collect::<Result<_>>()?;
    Ok(folds.into_iter().flatten().collect())
}

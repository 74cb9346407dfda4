//! Comparisons between a row's own values, worked out without the engine's joins.
//!
//! A calculation does not decide. It only tells rows apart: those for which all its comparisons come out alike pass the
//! same conditions.

use crate::engine::apply_function;
use crate::model::{Function, Schedule, Value, Values};

#[derive(Default)]
pub struct Calculation {
    /// The features that it reads.
    pub features: Vec<Value>,
    /// Each refers to earlier ones by their positions.
    steps: Vec<Step>,
    compared: Vec<[usize; 2]>,
}

pub(super) enum Step {
    /// By its position in [`Calculation::features`].
    Cell(usize),
    Constant(Value),
    Apply(Function, Vec<usize>),
    Parameter(Value, Schedule, usize),
}

impl Calculation {
    /// The size of what [`Calculation::sign`] notes for a comparison, and a number of that size that it never notes.
    pub const OUTCOME_BITS: u32 = 4;
    pub const NO_OUTCOME: u32 = 8;

    /// Gives the step's position, which may be that of an equal one.
    pub(super) fn add(&mut self, step: Step) -> usize {
        let is_same = |other: &Step| match (&step, other) {
            (Step::Cell(one), Step::Cell(other)) => one == other,
            (Step::Constant(one), Step::Constant(other)) => one == other,
            (Step::Apply(function, of), Step::Apply(other, of_other)) => (function, of) == (other, of_other),
            (Step::Parameter(name, _, date), Step::Parameter(other, _, its_date)) => (name, date) == (other, its_date),
            _ => false,
        };
        self.steps.iter().position(is_same).unwrap_or_else(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    pub(super) fn add_cell(&mut self, feature: Value) -> usize {
        let position = self.features.iter().position(|&known| known == feature).unwrap_or(self.features.len());
        self.features.extend((position == self.features.len()).then_some(feature));
        self.add(Step::Cell(position))
    }

    pub(super) fn compare(&mut self, pair: [usize; 2]) {
        let are_constant = pair.iter().all(|&step| matches!(self.steps[step], Step::Constant(_)));
        if pair[0] != pair[1] && !are_constant && !self.compared.contains(&pair) {
            self.compared.push(pair);
        }
    }

    /// Notes how each comparison comes out, given the value of each feature. False if a step fails or has no result.
    /// `results` is only room to work in.
    #[inline]
    pub fn sign(
        &self,
        cell: impl Fn(usize) -> Option<Value>,
        results: &mut Vec<Value>,
        mut note: impl FnMut(u32),
    ) -> bool {
        results.clear();
        for step in &self.steps {
            let result = match step {
                Step::Cell(position) => cell(*position),
                Step::Constant(value) => Some(*value),
                Step::Apply(function, arguments) => {
                    apply_function(*function, &Values::from_iter(arguments.iter().map(|&at| results[at])))
                        .ok()
                        .flatten()
                }
                Step::Parameter(name, schedule, date) => schedule.call(*name, results[*date]).ok().flatten(),
            };
            let Some(result) = result else { return false };
            results.push(result);
        }
        for &[left, right] in &self.compared {
            let (left, right) = (results[left], results[right]);
            // Two values may compare as equal and yet not be the same, as an instant and its day do.
            note(left.compare(right).map_or(0, |order| (order as i32 + 2) as u32) + 4 * u32::from(left == right));
        }
        true
    }
}

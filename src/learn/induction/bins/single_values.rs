//! The values of a feature that has at most one for each object, looked up once for all the folds.

use super::column::BLANK;
use crate::learn::induction::Feature;
use crate::learn::induction::evidence::cuts::position;
use crate::model::{Comparator, Value};

pub struct SingleValues {
    pub name: Value,
    /// Whether the values are plain (numbers, dates, categories) rather than links to objects.
    pub is_plain: bool,
    /// One for each object.
    pub cells: Vec<SingleValue>,
}

#[derive(Clone, Copy)]
pub enum SingleValue {
    /// A value, and its position if it lies on a scale.
    Known(Value, Option<f64>),
    Absent,
    Missing,
}

impl SingleValues {
    /// `None` if an object has several values.
    pub fn new(feature: &Feature, is_plain: bool, objects: &[Value]) -> Option<SingleValues> {
        let reading = |object: &Value| match *feature.of(*object) {
            [] if feature.missing.contains(object) => Some(SingleValue::Missing),
            [] => Some(SingleValue::Absent),
            [value] => Some(SingleValue::Known(value, position(value))),
            _ => None,
        };
        Some(SingleValues { name: feature.name, is_plain, cells: objects.iter().map(reading).collect::<Option<_>>()? })
    }
}

impl SingleValue {
    /// The bin of a [`super::column::BinnedColumn::Flag`] that compares the two.
    pub fn versus(self, comparator: Comparator, other: SingleValue) -> u8 {
        match (self, other) {
            (SingleValue::Known(_, Some(left)), SingleValue::Known(_, Some(right))) => {
                comparator.admits(left.total_cmp(&right)).into()
            }
            (SingleValue::Known(left, _), SingleValue::Known(right, _)) => comparator.admits(left.cmp(&right)).into(),
            _ => BLANK,
        }
    }
}

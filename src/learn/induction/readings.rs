//! The values of a feature that has at most one for each object, looked up once for all the folds.

use super::Feature;
use super::column::BLANK;
use super::cuts::position;
use super::probe::admits;
use crate::model::{Comparator, Value};

pub struct Readings {
    pub name: Value,
    /// Whether its values are no objects.
    pub is_plain: bool,
    /// One for each object.
    pub cells: Vec<Reading>,
}

#[derive(Clone, Copy)]
pub enum Reading {
    /// A value, and its position if it lies on a scale.
    Known(Value, Option<f64>),
    Absent,
    Missing,
}

impl Readings {
    /// `None` if an object has several values.
    pub fn new(feature: &Feature, is_plain: bool, objects: &[Value]) -> Option<Readings> {
        let reading = |object: &Value| match *feature.of(*object) {
            [] if feature.missing.contains(object) => Some(Reading::Missing),
            [] => Some(Reading::Absent),
            [value] => Some(Reading::Known(value, position(value))),
            _ => None,
        };
        Some(Readings { name: feature.name, is_plain, cells: objects.iter().map(reading).collect::<Option<_>>()? })
    }
}

impl Reading {
    /// The bin of a [`super::column::Column::Flag`] that compares the two.
    pub fn versus(self, comparator: Comparator, other: Reading) -> u8 {
        match (self, other) {
            (Reading::Known(_, Some(left)), Reading::Known(_, Some(right))) => {
                admits(comparator, left.total_cmp(&right)).into()
            }
            (Reading::Known(left, _), Reading::Known(right, _)) => admits(comparator, left.cmp(&right)).into(),
            _ => BLANK,
        }
    }
}

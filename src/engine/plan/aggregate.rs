//! An aggregate in a plan, with the results that it has found so far.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::estimate::Estimate;
use super::operations::{Plan, Register};
use crate::model::{Aggregator, Kind, Value, Values};

pub struct Aggregation {
    pub aggregator: Aggregator,
    pub tuples: Plan,
    /// `None` if it reads no open feature, or under the closed reading.
    pub possible: Option<PossibleTuples>,
    pub inputs: Vec<Register>,
    pub result: Register,
    /// Whether it sets `result`, or compares with it.
    pub assigns: bool,
    /// Whether the plan gives the result out, so that bounds on it are not enough.
    pub is_output: bool,
    /// The result for each group so far, by its inputs.
    pub groups: RefCell<FxHashMap<Values, Option<Value>>>,
}

/// The tuples that missing values might add.
pub struct PossibleTuples {
    pub tuples: Plan,
    /// The columns that follow from the others by a single feature. An unknown value in another
    /// column stands for any number of tuples.
    pub determined: Vec<bool>,
    /// The kind that a missing value in the first column would have.
    pub kind: Option<Kind>,
    /// For each group whose result is unknown: its bounds, and whether it is sure to have one.
    pub groups: RefCell<FxHashMap<Values, (Estimate, bool)>>,
    /// For the comparisons that follow: the bounds of the group in hand.
    pub latest: Rc<Cell<Estimate>>,
}

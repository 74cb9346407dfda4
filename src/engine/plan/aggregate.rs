//! An aggregate in a plan, with the results that it has found so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::estimate::Estimate;
use super::operations::{JoinPlan, Register};
use crate::engine::rules::accumulator::Accumulator;
use crate::model::{Aggregator, Kind, Value, Values};

pub struct Aggregation {
    pub aggregator: Aggregator,
    pub tuples: JoinPlan,
    /// `None` if the aggregate reads no open feature, or is under the closed reading.
    pub possible: Option<PossibleTuples>,
    pub inputs: Vec<Register>,
    pub result: Register,
    /// True if the aggregate sets `result`, and false if it compares its result with that register.
    pub assigns: bool,
    /// Whether the result is an output of the plan. Then it must be known exactly, not only within bounds.
    pub is_output: bool,
    /// The result for each group so far, by its inputs.
    pub groups: RefCell<FxHashMap<Values, Option<Value>>>,
    /// `Some` if all groups are to be gathered at once, in one pass over the relation that the body reads.
    pub all_groups: Option<OnceCell<Groups>>,
}

pub type Groups = FxHashMap<GroupKey, Accumulator>;

/// The handles of up to [`MOST_GROUP_COLUMNS`] values.
pub type GroupKey = u64;
pub const MOST_GROUP_COLUMNS: usize = 2;

/// The tuples that missing values might add.
pub struct PossibleTuples {
    pub tuples: JoinPlan,
    /// For each column, whether it is functionally determined by the others, through a single-valued feature. An
    /// unknown value in a column that is not determined may stand for many tuples.
    pub determined: Vec<bool>,
    /// The kind that a missing value in the first column would have.
    pub kind: Option<Kind>,
    /// For each group whose result is unknown: bounds on the result, and whether a result certainly exists.
    pub groups: RefCell<FxHashMap<Values, (Estimate, bool)>>,
    /// The bounds on the current group's result, for later comparisons to read.
    pub latest: Rc<Cell<Estimate>>,
}

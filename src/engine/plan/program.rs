//! A program: the plans of the rules that derive a few relations together.

use super::operations::{Pattern, Plan};
use crate::engine::rules::mask::Mask;
use crate::model::Value;

pub struct Program {
    pub widths: Vec<usize>,
    /// The plans of the rules that have no local atom.
    pub seeds: Vec<Plan>,
    /// By relation: for each atom of it in a rule, the atom's pattern and the plan of the other goals.
    pub triggers: Vec<Vec<(Pattern, Plan)>>,
    /// By relation: the indexes that plans need. One that needs none is not kept outside crepe.
    pub indexes: Vec<Vec<Mask>>,
    pub registers: Vec<Value>,
    pub lenient: bool,
}

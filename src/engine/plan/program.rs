//! A program: the plans of the rules that derive a few relations together.

use super::operations::{AtomMatcher, JoinPlan};
use crate::engine::rules::mask::Mask;
use crate::model::Value;

pub struct Program {
    pub widths: Vec<usize>,
    /// The plans of the rules that read no local relation. They start the fixpoint.
    pub seeds: Vec<JoinPlan>,
    /// For each local relation, the plans that a new row triggers. Each atom of that relation in a rule has one entry:
    /// the atom's pattern, and a plan for the rest of the body.
    pub triggers: Vec<Vec<(AtomMatcher, JoinPlan)>>,
    /// For each local relation, the indexes that plans need. A relation that needs none is stored only in crepe.
    pub indexes: Vec<Vec<Mask>>,
    pub registers: Vec<Value>,
    pub lenient: bool,
}

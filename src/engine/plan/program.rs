//! A program: the plans of the rules that derive a few relations together.

use std::sync::Arc;

use super::operations::{AtomMatcher, JoinPlan};
use crate::engine::rules::mask::Mask;
use crate::engine::storage::derived_table::DerivedTable;
use crate::model::Value;

pub struct Program {
    pub relations: Vec<RelationPlan>,
    /// The plans of the rules that read no local relation. They start the fixpoint.
    pub seeds: Vec<JoinPlan>,
    pub registers: Vec<Value>,
    pub lenient: bool,
}

/// How a program holds and uses one of its local relations.
pub struct RelationPlan {
    pub width: usize,
    /// Rows that differ only in this column, and there by neighbouring handles, are held as the bits of one word.
    pub packed: usize,
    /// The plans that a new row triggers. Each atom of the relation in a rule has one entry: the atom's pattern, and a
    /// plan for the rest of the body.
    pub triggers: Vec<(AtomMatcher, JoinPlan)>,
    /// The indexes that plans need.
    pub indexes: Vec<Mask>,
    /// Rows that need not be derived again.
    pub known: Option<Arc<DerivedTable>>,
}

impl RelationPlan {
    /// A relation that no rule reads.
    pub fn unread(width: usize) -> RelationPlan {
        RelationPlan { width, packed: width.saturating_sub(1), triggers: Vec::new(), indexes: Vec::new(), known: None }
    }
}

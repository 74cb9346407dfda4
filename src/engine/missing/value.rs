//! Tells whether one object lacks one value.

use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::column_var;
use crate::model::{Binding, Need, Result};

/// Whether the value is unknown: the feature is open for the subject, which has neither a value nor a `no` fact.
pub fn is_missing(evaluator: &Evaluator, need: Need) -> Result<bool> {
    let database = evaluator.database();
    for gap in database.schema().gap_conditions(database.ontology(), need.feature, true) {
        if evaluator.holds(gap, &Binding::from([(column_var(0), need.subject)]), Reading::Closed)? {
            return Ok(true);
        }
    }
    Ok(false)
}

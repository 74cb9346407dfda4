//! An outcome's plan to one decision table, with the hit policy `first`.
//!
//! `rows` multiplies each rule out into rows of cells, over the `columns` that its conditions test. `guards` adds the
//! rows that keep a DMN engine from deciding on a missing value. `feel` spells the cells, for `dmn` and `sheet`.

mod columns;
mod dmn;
mod feel;
mod guards;
mod rows;
mod sheet;

use super::DecisionTableFormat;
use crate::model::{Result, Scenario, Value};
use crate::reduce::Reasoner;

pub struct TableCompilation<'a> {
    pub reasoner: &'a Reasoner,
    pub scenario: Scenario,
    pub outcome: Value,
    pub concept: Value,
    pub format: DecisionTableFormat,
}

pub struct WrittenTable {
    pub bytes: Vec<u8>,
    pub rules: usize,
    pub rows: usize,
    /// The features and concepts that it reads.
    pub inputs: Vec<Value>,
    /// Whether a rule leaves a decision unknown for a category that it has never seen.
    pub doubts_categories: bool,
}

/// Fails, naming the rule and the condition, if a table cannot say what a rule does.
pub fn write_decision_table(job: &TableCompilation) -> Result<WrittenTable> {
    let table = rows::tabulate(job)?;
    let bytes = match job.format {
        DecisionTableFormat::Dmn => dmn::write(&table, job)?,
        DecisionTableFormat::Sheet => sheet::write(&table, job)?,
    };
    Ok(WrittenTable {
        bytes,
        rules: table.rules,
        rows: table.rows.len(),
        inputs: table.inputs().into_iter().map(|input| table.columns[input].name).collect(),
        doubts_categories: table.rows.iter().any(|row| !row.seen.is_empty()),
    })
}

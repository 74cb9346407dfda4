//! A file's decision tables to clauses.
//!
//! `dmn`, on top of `xml`, and `sheet` find the cells of each `table`. `feel` parses them, with `names` for the features
//! that they name. `conditions` turns the tests of a rule into a body, and `clauses` applies the hit policy.

mod clauses;
mod conditions;
mod dmn;
mod feel;
mod names;
mod sheet;
mod table;
mod xml;

use super::DecisionTableFormat;
use crate::engine::Database;
use crate::exchange::Context;
use crate::exchange::import::ImportJob;
use crate::model::{Budget, Declaration, ImportOptions, Message, Result, Scenario, Source, Value, message};

const MAX_FILE_BYTES: usize = 64 << 20;

pub struct TableLoad<'a> {
    pub source: Source,
    pub format: DecisionTableFormat,
    /// The concept whose instances the tables decide.
    pub concept: Value,
    pub database: &'a Database,
    pub context: &'a dyn Context,
    pub budget: &'a Budget,
}

#[derive(Default)]
pub struct LoadedTables {
    /// Each with its line or row.
    pub declarations: Vec<(Declaration, u32)>,
    pub outputs: Vec<Value>,
    /// The features that the tables read and do not give.
    pub inputs: Vec<Value>,
    pub rules: usize,
    pub notes: Vec<Message>,
}

pub fn read_decision_tables(bytes: &[u8], load: &TableLoad) -> Result<LoadedTables> {
    let job = ImportJob {
        path: load.source.path().unwrap_or_default(),
        source: load.source,
        scenario: Scenario::SHARED,
        options: &ImportOptions::default(),
        context: load.context,
        encoding_option: "",
        budget: load.budget,
    };
    let model = match load.format {
        _ if bytes.len() > MAX_FILE_BYTES => {
            Err(job.over_limit(0, message!(import_too_large, megabytes = MAX_FILE_BYTES >> 20)))
        }
        DecisionTableFormat::Dmn => dmn::read(bytes, &job),
        DecisionTableFormat::Sheet => sheet::read(bytes, &job),
    };
    model.and_then(|model| clauses::declare(&model, load, &job)).map_err(|error| error.at(job.place(0)))
}

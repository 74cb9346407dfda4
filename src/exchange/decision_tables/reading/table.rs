//! Decision tables as a file has them, with their cells still as text.

use std::collections::BTreeMap;

use crate::model::{Aggregator, Kind};

pub const MAX_RULES: usize = 5000;

#[derive(Default)]
pub struct DecisionModel {
    pub tables: Vec<DecisionTable>,
    /// The names that the file declares, which may have spaces and signs in them.
    pub names: Vec<String>,
    /// For a name that stands for a feature of another spelling, that spelling.
    pub features: BTreeMap<String, String>,
    /// The types of its input data.
    pub types: BTreeMap<String, ColumnType>,
}

#[derive(Default)]
pub struct DecisionTable {
    /// The decision's name.
    pub name: String,
    /// What other tables may call it, and the positions of the tables that this one requires.
    pub aliases: Vec<String>,
    pub requires: Vec<usize>,
    pub sheet: Option<String>,
    pub line: u32,
    /// A line after all its rules.
    pub last_line: u32,
    pub policy: HitPolicy,
    pub inputs: Vec<InputColumn>,
    pub outputs: Vec<OutputColumn>,
    pub rules: Vec<TableRule>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HitPolicy {
    /// `unique` and `any`: the rules that apply must agree.
    Agreeing,
    #[default]
    First,
    Priority,
    Collect(Aggregator),
}

#[derive(Clone, Default)]
pub struct ColumnType {
    pub kind: Option<Kind>,
    /// The values that it may have, as a cell would list them.
    pub values: Option<Entry>,
}

pub struct InputColumn {
    pub expression: Entry,
    pub of_type: ColumnType,
}

pub struct OutputColumn {
    pub name: String,
    /// From the highest priority to the lowest.
    pub values: Option<Entry>,
    pub default: Option<Entry>,
}

pub struct TableRule {
    pub line: u32,
    /// One for each input, and one for each output.
    pub tests: Vec<Entry>,
    pub results: Vec<Entry>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub text: String,
    pub line: u32,
}

impl HitPolicy {
    /// By words such as `first` or `collect sum`, in any case.
    pub fn named(words: &str) -> Option<HitPolicy> {
        Some(match Vec::from_iter(words.to_lowercase().split_whitespace())[..] {
            ["unique" | "any"] => HitPolicy::Agreeing,
            ["first"] => HitPolicy::First,
            ["priority"] => HitPolicy::Priority,
            ["collect", "sum"] => HitPolicy::Collect(Aggregator::Sum),
            ["collect", "min"] => HitPolicy::Collect(Aggregator::Min),
            ["collect", "max"] => HitPolicy::Collect(Aggregator::Max),
            ["collect", "count"] => HitPolicy::Collect(Aggregator::Count),
            _ => return None,
        })
    }
}

//! The features that a file's names stand for, each with the variable that holds its value in a clause.

use std::collections::BTreeMap;

use super::table::{DecisionModel, DecisionTable};
use crate::engine::Database;
use crate::exchange::decision_tables::words::identifier;
use crate::exchange::import::ImportJob;
use crate::exchange::{Naming, column_name};
use crate::model::{Kind, Outcome, Result, Value, Var, message};

/// The variables for a result, for the number of a rule and for a term of an aggregate.
pub const OWN_VARS: [&str; 3] = ["result", "rule", "term"];

pub struct TableNames<'n> {
    pub model: &'n DecisionModel,
    pub database: &'n Database,
    job: &'n ImportJob<'n>,
    /// The features that each table gives.
    pub outputs: Vec<Vec<Value>>,
    /// What the table being read calls the outputs of the tables that it requires.
    required: BTreeMap<String, Value>,
    /// The features that have been read, in order, with the kind that the file gives them.
    pub read: Vec<ReadFeature>,
}

pub struct ReadFeature {
    pub feature: Value,
    pub var: Var,
    pub kind: Option<Kind>,
    pub line: u32,
    /// The positions of the tables that read it.
    pub readers: Vec<usize>,
}

impl<'n> TableNames<'n> {
    pub fn new(model: &'n DecisionModel, database: &'n Database, job: &'n ImportJob) -> Result<TableNames<'n>> {
        let (outputs, required, read) = Default::default();
        let mut names = TableNames { model, database, job, outputs, required, read };
        for table in &model.tables {
            job.budget.check()?;
            let spellings = match &table.outputs[..] {
                [_] => vec![&table.name],
                several => several.iter().map(|output| &output.name).collect(),
            };
            if spellings.is_empty() || spellings.iter().any(|name| name.is_empty()) {
                return Err(job.error(table.line, message!(decision_output_unnamed)));
            }
            names.outputs.push(Vec::new());
            for spelling in spellings {
                let feature = names.feature(spelling)?;
                if names.outputs.iter().any(|given| given.contains(&feature)) {
                    return Err(job.error(table.line, message!(decision_output_twice, feature)));
                }
                names.outputs.last_mut().into_iter().for_each(|own| own.push(feature));
            }
        }
        Ok(names)
    }

    /// From now on, names mean what they do in this table.
    pub fn enter(&mut self, table: &DecisionTable) {
        self.required.clear();
        for &position in &table.requires {
            let other = &self.model.tables[position];
            for (output, &feature) in other.outputs.iter().zip(&self.outputs[position]) {
                let paths = other.aliases.iter().map(|alias| format!("{alias}.{}", output.name));
                let whole = other.aliases.iter().filter(|_| other.outputs.len() == 1).cloned();
                self.required.extend(paths.chain(whole).chain([output.name.clone()]).map(|name| (name, feature)));
            }
        }
    }

    /// The variable for a name that the table at `reader` reads.
    pub fn var(&mut self, name: &str, reader: usize, line: u32) -> Result<Var> {
        let feature = self.required.get(name).map_or_else(|| self.feature(name), |&feature| Ok(feature))?;
        let position = self.read.iter().position(|read| read.feature == feature).unwrap_or(self.read.len());
        if position == self.read.len() {
            let is_taken = |word: &str| {
                word == Outcome::subject().name()
                    || OWN_VARS.contains(&word)
                    || self.read.iter().any(|read| read.var.name() == word)
            };
            let var = Var::named(&identifier(feature.local_name().unwrap_or(&feature.to_string()), is_taken));
            let kind = self.model.types.get(name).and_then(|of_type| of_type.kind);
            self.read.push(ReadFeature { feature, var, kind, line, readers: Vec::new() });
        }
        let read = &mut self.read[position];
        read.readers.extend((read.readers.last() != Some(&reader)).then_some(reader));
        Ok(read.var)
    }

    pub fn feature_of(&self, var: Var) -> Value {
        self.read.iter().find(|read| read.var == var).map_or(Value::UNKNOWN, |read| read.feature)
    }

    /// A string is a name, unless it is for a feature that holds text.
    pub fn string(&self, text: &str, feature: Option<Value>) -> Result<Value> {
        match feature.and_then(|feature| self.database.feature_schema(feature).kind) {
            Some(Kind::Text) => Ok(Value::text(text)),
            _ => self.job.context.resolve(text, Naming::Thing),
        }
    }

    fn feature(&self, name: &str) -> Result<Value> {
        let spelling = self.model.features.get(name).map_or(name, String::as_str);
        if self.database.ontology().is_concept(Value::name(spelling)) {
            return Ok(Value::name(spelling));
        }
        self.job.context.resolve(&column_name(spelling), Naming::Column)
    }
}

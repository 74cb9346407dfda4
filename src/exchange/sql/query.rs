//! Puts the query together: cells, verdicts, the rows of the outcome's plan, and the decision.

use std::collections::{BTreeMap, BTreeSet};

use super::Dialect;
use super::rules::Rules;
use super::select::{Select, SelectColumn};
use super::table::{Readings, SourceTable};
use super::translation::Translator;
use super::verdicts::Verdicts;
use crate::model::{Field, Kind, Predicate, Result, Scenario, Value, error};
use crate::reduce::Reasoner;
use crate::syntax::Printer;

pub struct Compilation<'a> {
    pub reasoner: &'a Reasoner,
    pub scenario: Scenario,
    pub outcome: Value,
    /// The concept of the table to use, where several tables have the outcome.
    pub concept: Option<Value>,
    pub dialect: Dialect,
    pub readings: Readings<'a>,
    pub printer: &'a Printer<'a>,
    /// The last commit, and whether the running transaction has changed anything since.
    pub commit: u64,
    pub has_changes: bool,
}

pub struct Compiled {
    pub sql: String,
    pub table: Value,
    pub rules: usize,
    pub verdicts: usize,
    /// Whether the table has a column for the outcome. If not, all its rows are decided.
    pub has_outcome: bool,
    /// The columns with values that were stated outside the table, which the query cannot see.
    pub amended: Vec<Value>,
}

/// Each value that the outcome can have, in SQL.
pub(super) type OutcomeLiterals = BTreeMap<Value, String>;

/// Fails, naming the rule and the cause, where the query could not decide as `decide` does.
pub fn compile(job: &Compilation) -> Result<Compiled> {
    let Compilation { reasoner, scenario, outcome, dialect, printer, .. } = *job;
    let database = &reasoner.knowledge.database;
    let scope = job.concept.map_or_else(|| Vec::from_iter(reasoner.subject_concepts(outcome)), |concept| vec![concept]);
    let mut translator = Translator {
        table: SourceTable::of(database, scenario, outcome, &scope, dialect, job.readings)?,
        dialect,
        evaluator: reasoner.evaluator(scenario),
        printer,
        ontology: database.ontology(),
        budget: &reasoner.budget,
        calls: Vec::new(),
    };
    let rules = Rules::new(job, &mut translator)?;
    let verdicts = Verdicts::new(job, &mut translator)?;
    let values = values(rules.constants().chain(verdicts.values()).collect(), rules.gives_cells(), dialect)?;

    let table = &translator.table;
    let named =
        |columns: Vec<(String, String)>| columns.into_iter().map(|(sql, name)| SelectColumn::new(name, sql)).collect();
    let mut select = Select::new(dialect, &table.concept.to_string(), table.rows(outcome)?);
    select.step("cells", "The rows to decide, with their cells as Prentice reads them.", named(table.cells()?))?;
    select.step("amounts", "As whole numbers, so that calculations are exact.", named(table.scaled_cells()?))?;
    verdicts.add_steps(&mut select)?;
    rules.add_steps(&mut select, &translator, &verdicts, &values)?;
    let [value, confidence] = verdicts.above_rules(&values);

    let mut version = format!("commit {}", job.commit);
    if job.has_changes {
        version += " and the changes of the transaction after it";
    }
    if scenario != Scenario::SHARED {
        version += &format!(", in the scenario {}", printer.value(scenario.0));
    }
    let mut heading = vec![
        format!("Decides {:?} for the rows of {:?} that lack it.", outcome.to_string(), table.concept.to_string()),
        format!("Compiled by Prentice {} for {}, from {version}.", env!("CARGO_PKG_VERSION"), dialect.title()),
        "To change it, teach Prentice and compile again.".to_owned(),
    ];
    heading.extend(dialect.advice().map(str::to_owned));
    let columns = [
        SelectColumn::new("object", "object"),
        SelectColumn::new("value", value),
        SelectColumn::new("confidence", confidence),
    ];
    Ok(Compiled {
        sql: select.finish(&heading, &columns),
        table: table.concept,
        rules: rules.len(),
        verdicts: verdicts.len(),
        has_outcome: table.column(Predicate::feature(outcome)).is_some(),
        amended: table.amended(),
    })
}

/// The SQL for each of the outcome's values. A column has one type: numbers if all the values are, and otherwise text.
fn values(constants: BTreeSet<Value>, has_names: bool, dialect: Dialect) -> Result<OutcomeLiterals> {
    let are_numbers = !has_names && constants.iter().all(|value| value.kind() == Kind::Number);
    let (mut values, mut spellings) = (OutcomeLiterals::new(), BTreeSet::new());
    for value in constants {
        if !spellings.insert(value.to_string()) {
            return Err(error!(sql_outcomes_alike, value = Field::text(value)));
        }
        values.insert(value, if are_numbers { dialect.constant(value) } else { dialect.string(&value.to_string()) }?);
    }
    Ok(values)
}

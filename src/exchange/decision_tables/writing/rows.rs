//! The rows of the table. A rule takes several where it has alternatives, or reads a parameter.

use std::collections::{BTreeMap, BTreeSet};

use super::TableCompilation;
use super::columns::{Argument, Cells, Column, ColumnMaker};
use crate::engine::Evaluator;
use crate::model::{Confidence, Error, Literal, Result, Value, error, message};
use crate::reduce::{Formula, FormulaMaker, Operand, PlanRow, RowSource, split_tests};

pub struct Tabulated {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub rules: usize,
}

pub struct Row {
    pub cells: Cells,
    /// For the columns in which the rule doubts a category that it has never seen, the categories that it has.
    pub seen: Cells,
    pub result: Argument,
    pub source: RowSource,
    /// The least that the rule has.
    pub confidence: Confidence,
}

/// A row of the plan as formulas.
struct RuleFormulas<'r> {
    row: &'r PlanRow,
    /// Where it gives each result.
    cases: Vec<(Formula, Operand)>,
    /// Each holds where a column has a category that was never seen.
    unseen: Vec<Formula>,
}

pub fn tabulate(job: &TableCompilation) -> Result<Tabulated> {
    let (evaluator, plan) = (job.reasoner.evaluator(job.scenario), job.reasoner.plan(job.outcome, job.concept));
    let mut maker = FormulaMaker::for_table(&evaluator, job.concept);
    let rules = plan.rows.iter().map(|row| formulas(row, &mut maker, &evaluator).map_err(|it| in_rule(it, row.source)));
    let rules = rules.collect::<Result<Vec<_>>>()?;

    let mut constants = BTreeMap::<Value, BTreeSet<Value>>::new();
    for formula in rules.iter().flat_map(|rule| rule.cases.iter().map(|case| &case.0).chain(&rule.unseen)) {
        formula.visit_tests(&mut |test| {
            if let Formula::Compares(feature, _, limit) = *test {
                constants.entry(feature).or_default().insert(limit);
            }
        });
    }
    let (calculations, tested_for_absence) = (&maker.calculations.unwrap_or_default(), &maker.tested_for_absence);
    let mut columns =
        ColumnMaker { job, evaluator: &evaluator, calculations, tested_for_absence, constants, columns: Vec::new() };
    let mut rows = Vec::new();
    for rule in &rules {
        rows.extend(rows_of(rule, &mut columns).map_err(|error| in_rule(error, rule.row.source))?);
    }
    let sources = BTreeSet::from_iter(plan.rows.iter().map(|row| format!("{:?}", row.source)));
    Ok(Tabulated { columns: columns.columns, rows, rules: sources.len() })
}

fn formulas<'r>(row: &'r PlanRow, maker: &mut FormulaMaker, evaluator: &Evaluator) -> Result<RuleFormulas<'r>> {
    let (mut cases, mut unseen) =
        (Vec::from_iter(row.constant().map(|it| (Formula::TRUE, Operand::Constant(it)))), Vec::new());
    let is_judged = |cases: &[(Formula, Operand)]| cases.iter().all(|case| case.0.is_judged());
    for test in &row.when {
        let own = maker.results(&test.body, row.then)?;
        if !is_judged(&own) || own.iter().any(|case| matches!(case.1, Operand::Subject | Operand::Other)) {
            let mut parts = split_tests(evaluator.database().ontology(), &test.body).into_iter();
            let culprit = parts.find(|part| maker.results(part, row.then).is_ok_and(|own| !is_judged(&own)));
            let conditions: &[Literal] = culprit.as_ref().unwrap_or(&test.body);
            return Err(error!(condition_fits_no_table, conditions));
        }
        let so_far =
            if row.constant().is_some() { cases.pop().map_or(Formula::FALSE, |it| it.0) } else { Formula::TRUE };
        cases = own.into_iter().map(|(formula, result)| (Formula::all([so_far.clone(), formula]), result)).collect();
        if let Some(read) = &test.unseen {
            unseen.extend(maker.results(&read.body, row.then)?.into_iter().map(|case| case.0));
        }
    }
    Ok(RuleFormulas { row, cases, unseen })
}

fn rows_of(rule: &RuleFormulas, columns: &mut ColumnMaker) -> Result<Vec<Row>> {
    let (source, mut rows, mut seen) = (rule.row.source, Vec::new(), Cells::new());
    let confidence = rule.row.sure_alternatives().map_or(Confidence::Sure, |_| rule.row.otherwise);
    for (formula, result) in &rule.cases {
        let own = columns.rows(formula, true)?;
        rows.extend(
            columns.argument(*result).into_iter().flat_map(|result| own.iter().map(move |it| (it.clone(), result))),
        );
    }
    for formula in &rule.unseen {
        if let [only] = &columns.rows(formula, false)?[..]
            && only.len() == 1
        {
            seen.extend(only.clone().into_iter().filter(|(column, cell)| *cell != columns.columns[*column].domain));
        }
    }
    Ok(rows.into_iter().map(|(cells, result)| Row { cells, seen: seen.clone(), result, source, confidence }).collect())
}

fn in_rule(error: Error, source: RowSource) -> Error {
    error.about(message!(rule_fits_no_table, rule = source))
}

impl Tabulated {
    /// The positions of the features and concepts that the rows read.
    pub fn inputs(&self) -> BTreeSet<usize> {
        let result = |row: &Row| if let Argument::Column(column) = row.result { Some(column) } else { None };
        let used = self.rows.iter().flat_map(|row| row.cells.keys().copied().chain(result(row)));
        used.flat_map(|column| self.columns[column].inputs.iter().copied()).collect()
    }
}

impl Row {
    pub fn note(&self) -> String {
        match self.confidence {
            Confidence::Sure => self.source.to_string(),
            doubtful => format!("{} ({})", self.source, doubtful.keyword()),
        }
    }
}

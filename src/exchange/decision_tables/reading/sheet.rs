//! The decision tables of a workbook: one on each sheet that has a column `then …`.

use super::table::{ColumnType, DecisionModel, DecisionTable, Entry, HitPolicy, InputColumn, OutputColumn, TableRule};
use crate::exchange::decision_tables::words::sheet::{DEFAULT, INPUT, NOTE, OUTPUT, POLICY, PRIORITY, RULE};
use crate::exchange::import::ImportJob;
use crate::exchange::tables::formats::workbook;
use crate::exchange::tables::grid::{CellForm, Grid, GridCell, GridRow};
use crate::model::{ImportOptions, Result, message};

/// The sheet's columns, by what they hold.
#[derive(Default)]
struct Columns {
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    rule: Option<usize>,
    notes: Vec<usize>,
}

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<DecisionModel> {
    let mut model = DecisionModel::default();
    for sheet in workbook::worksheet_names(bytes, job.budget)? {
        let options = ImportOptions { sheet: Some(sheet.clone()), ..ImportOptions::default() };
        let table = workbook::read(bytes, &ImportJob { options: &options, ..*job }).and_then(|grid| table(&grid, job));
        model.tables.extend(table.map_err(|error| error.about(message!(in_sheet, sheet)))?);
    }
    if model.tables.is_empty() { Err(job.error(0, message!(sheet_without_table))) } else { Ok(model) }
}

fn table(grid: &Grid, job: &ImportJob) -> Result<Option<DecisionTable>> {
    let is_header = |row: &GridRow| grid.cells(row).any(|cell| after(OUTPUT, cell.text).is_some());
    let Some(top) = grid.rows.iter().position(is_header) else { return Ok(None) };
    let (line, last_line) = (grid.rows[top].number, grid.rows[grid.rows.len() - 1].number);
    let mut table = DecisionTable { sheet: grid.sheet.clone(), line, last_line, ..DecisionTable::default() };

    for row in &grid.rows[..top] {
        let words = Vec::from_iter(grid.cells(row).map(|cell| cell.text)).join(" ");
        if let Some(policy) = after(POLICY, &words).map(|rest| rest.trim_start_matches([':', ' '])) {
            table.policy =
                HitPolicy::named(policy).ok_or_else(|| job.error(row.number, message!(hit_policy_not_read, policy)))?;
        }
    }
    let mut columns = Columns::default();
    for (text, column) in grid.cells(&grid.rows[top]).map(|cell| (cell.text, cell.column())) {
        if let Some(expression) = after(INPUT, text) {
            let expression = Entry { text: expression.to_owned(), line };
            table.inputs.push(InputColumn { expression, of_type: ColumnType::default() });
            columns.inputs.push(column);
        } else if let Some(name) = after(OUTPUT, text) {
            table.outputs.push(OutputColumn { name: name.to_owned(), values: None, default: None });
            columns.outputs.push(column);
        } else if text.eq_ignore_ascii_case(RULE) {
            columns.notes.extend(columns.rule.replace(column));
        } else if after(NOTE, text).is_some() {
            columns.notes.push(column);
        } else {
            return Err(job.error(line, message!(sheet_header_unknown, header = text)));
        }
    }
    table.name = table.outputs[0].name.clone();
    for row in &grid.rows[top + 1..] {
        add_row(&mut table, &columns, &Vec::from_iter(grid.cells(row)), job)?;
    }
    Ok(Some(table))
}

fn add_row(table: &mut DecisionTable, columns: &Columns, cells: &[GridCell], job: &ImportJob) -> Result<()> {
    let line = cells[0].row;
    for cell in
        cells.iter().filter(|cell| columns.rule != Some(cell.column()) && !columns.notes.contains(&cell.column()))
    {
        if !columns.inputs.contains(&cell.column()) && !columns.outputs.contains(&cell.column()) {
            return Err(job.error(line, message!(sheet_cell_without_header, text = cell.text)));
        }
        if cell.form == CellForm::Formula {
            return Err(job.error(line, message!(sheet_formula_without_result)));
        }
    }
    let text = |column| cells.iter().find(|cell| cell.column() == column).map_or("", |cell| cell.text);
    let [tests, results] = [&columns.inputs, &columns.outputs]
        .map(|own| Vec::from_iter(own.iter().map(|&column| Entry { text: text(column).to_owned(), line })));
    let label = columns.rule.map(text).unwrap_or_default().to_lowercase();
    let is_blank = |entry: &Entry| entry.text.is_empty();

    if [DEFAULT, PRIORITY].contains(&&*label) && tests.iter().all(|test| is_blank(test) || test.text == "-") {
        for (output, entry) in table.outputs.iter_mut().zip(results).filter(|(_, entry)| !is_blank(entry)) {
            *if label == DEFAULT { &mut output.default } else { &mut output.values } = Some(entry);
        }
    } else if !tests.iter().chain(&results).all(is_blank) {
        if let Some(blank) = results.iter().position(is_blank) {
            return Err(job.error(line, message!(sheet_result_blank, output = &table.outputs[blank].name)));
        }
        table.rules.push(TableRule { line, tests, results });
    }
    Ok(())
}

/// The rest of the text, if it starts with the heading in any case.
fn after<'t>(heading: &str, text: &'t str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(heading.len())?;
    start.eq_ignore_ascii_case(heading).then(|| rest.trim())
}

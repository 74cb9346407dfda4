//! The table as a sheet to edit.

use std::collections::BTreeSet;

use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::TableCompilation;
use super::columns::{Argument, Cells};
use super::feel::{FeelWriter, is_truth, spelling};
use super::rows::{Row, Tabulated};
use crate::exchange::decision_tables::words::sheet::{INPUT, NOTE, OUTPUT, POLICY};
use crate::exchange::decision_tables::words::{is_bare, is_name_part};
use crate::model::{Result, error};

const HEADER_ROW: u32 = 3;
const GUIDE: &str = "The first row that matches decides. A cell may be: -   owner, tenant   not(owner)   <= 21000   \
                     [18..67)   >= 2024-03-01";

pub fn write(table: &Tabulated, job: &TableCompilation) -> Result<Vec<u8>> {
    let name = |text: String| if is_bare(&text) && text.chars().all(is_name_part) { text } else { format!("`{text}`") };
    let names = table.columns.iter().map(|column| name(spelling(column.name))).collect();
    let writer = FeelWriter { format: job.format, columns: &table.columns, names };

    let cells = Vec::from_iter(table.rows.iter().map(|row| telling_cells(row, table)));
    let shown = BTreeSet::from_iter(cells.iter().flat_map(|cells| cells.keys().copied()));
    let heading = |&column: &usize| match spelling(table.columns[column].name) {
        plain if table.columns[column].is_input() && is_bare(&plain) => format!("{INPUT}{plain}"),
        _ => format!("{INPUT}{}", writer.expression(column)),
    };
    let last = [format!("{OUTPUT}{}", spelling(job.outcome)), NOTE.to_owned()];
    let mut lines = vec![Vec::from_iter(shown.iter().map(heading).chain(last))];
    for (row, cells) in table.rows.iter().zip(&cells) {
        let result = match row.result {
            Argument::Constant(value) => writer.value(value, is_truth(value)),
            // Without its backticks, the name of a feature would be read as a value.
            Argument::Column(column) if table.columns[column].is_input() => {
                format!("`{}`", spelling(table.columns[column].name))
            }
            Argument::Column(column) => writer.expression(column),
        };
        lines.push(
            shown.iter().map(|column| writer.test(*column, cells.get(column))).chain([result, row.note()]).collect(),
        );
    }
    fill(&lines).map_err(|cause| error!(result_not_written, cause = cause.to_string()))
}

/// Leaves out that an input has a value, where the row calculates with it anyway.
fn telling_cells(row: &Row, table: &Tabulated) -> Cells {
    let result = if let Argument::Column(column) = row.result { Some(column) } else { None };
    let calculated = row.cells.keys().copied().filter(|&column| !table.columns[column].is_input()).chain(result);
    let mut cells = row.cells.clone();
    for input in calculated.flat_map(|column| &table.columns[column].inputs) {
        let domain = &table.columns[*input].domain;
        cells.retain(|column, cell| column != input || cell != domain);
    }
    cells
}

/// Every cell is text, so that a spreadsheet takes nothing that is typed there for a formula or a date.
fn fill(lines: &[Vec<String>]) -> Result<Vec<u8>, XlsxError> {
    let text = Format::new().set_num_format("@").set_align(FormatAlign::Left);
    let heading = |color| text.clone().set_bold().set_border_bottom(FormatBorder::Thin).set_background_color(color);
    let (mut workbook, width) = (Workbook::new(), lines[0].len());
    let sheet = workbook.add_worksheet().set_name("rules")?;
    for (row, cells) in (HEADER_ROW..).zip(lines) {
        for (column, cell) in (0..).zip(cells) {
            let format = match width - usize::from(column) {
                _ if row > HEADER_ROW => &text,
                1 => &heading(Color::RGB(0xEEEEEE)),
                2 => &heading(Color::RGB(0xDDEEDD)),
                _ => &heading(Color::RGB(0xDDE6F5)),
            };
            sheet.write_string_with_format(row, column, cell, format)?;
        }
    }
    for column in 0..width {
        let longest = lines.iter().map(|cells| cells[column].chars().count()).max().unwrap_or_default();
        sheet
            .set_column_format(column as u16, &text)?
            .set_column_width(column as u16, longest.clamp(12, 60) as f64 + 2.0)?;
    }
    sheet.write_string_with_format(0, 0, POLICY, &text.clone().set_bold())?.write_string(0, 1, "first")?;
    sheet.write_string_with_format(1, 0, GUIDE, &text.set_italic())?.set_freeze_panes(HEADER_ROW + 1, 0)?;
    workbook.save_to_buffer()
}

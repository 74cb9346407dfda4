//! Rows as a table, or as blocks of labelled lines.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width};

use super::style::{DIM, PLAIN, STRONG};
use super::{Screen, printable};
use crate::model::{Cell, Table};

/// On a terminal, a cell is cut after this many characters.
const LONGEST_CELL: usize = 400;
const GAP: u16 = 2;

impl Screen {
    /// Falls back to records where the screen is too narrow to keep each word whole.
    pub(super) fn table(self, table: &Table, rows: &[Vec<Cell>], only: Option<&[&str]>) -> String {
        let position = |name: &&str| table.columns.iter().position(|column| column == name);
        let is_used = |&column: &usize| rows.iter().any(|row| !is_empty(&row[column]));
        let shown: Vec<usize> = match only {
            Some(names) => names.iter().filter_map(position).filter(is_used).collect(),
            None => (0..table.columns.len()).collect(),
        };
        let headers: Vec<String> = shown.iter().map(|&column| printable(&table.columns[column]).into()).collect();
        let texts: Vec<Vec<String>> =
            rows.iter().map(|row| shown.iter().map(|&column| self.cell(&row[column])).collect()).collect();
        let longest_word = |nth: usize| {
            let words = texts.iter().chain([&headers]).flat_map(|row| row[nth].split(' '));
            words.map(|word| word.chars().count()).max().unwrap_or(0) + usize::from(GAP)
        };
        let least: Vec<usize> = (0..shown.len()).map(longest_word).collect();
        if self.width.is_some_and(|width| least.iter().sum::<usize>() > width) {
            let cells = |row: &Vec<Cell>| shown.iter().map(|&column| row[column].clone()).collect();
            let narrow = Table { columns: headers, rows: rows.iter().map(cells).collect() };
            return self.records(&narrow, &narrow.rows);
        }

        let mut grid = comfy_table::Table::new();
        grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─'))).force_no_tty();
        grid.set_header(headers).add_rows(texts);
        if let Some(width) = self.width {
            grid.set_content_arrangement(ContentArrangement::Dynamic).set_width(width as u16);
        }
        for ((column, &source), least) in grid.column_iter_mut().zip(&shown).zip(least) {
            column.set_padding((0, GAP));
            if self.is_terminal() {
                column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(least as u16)));
            }
            if rows.iter().all(|row| matches!(row[source], Cell::Number(_) | Cell::Float(_) | Cell::Null)) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        let mut in_header = true;
        let styled = |line: String| {
            let rule = line.strip_suffix("──").filter(|_| in_header);
            in_header &= rule.is_none();
            let plain = if in_header { STRONG } else { PLAIN };
            rule.map_or_else(|| self.paint(plain, line.trim_end()), |rule| self.paint(DIM, rule)) + "\n"
        };
        grid.lines().map(styled).collect()
    }

    pub(super) fn records(self, table: &Table, rows: &[Vec<Cell>]) -> String {
        let labels: Vec<String> = table.columns.iter().map(|column| printable(column).into()).collect();
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(60) + usize::from(GAP);
        let blank = " ".repeat(width);
        let record = |row: &Vec<Cell>| {
            let filled = labels.iter().zip(row).filter(|(_, cell)| !is_empty(cell));
            let line = |(label, cell): (&String, &Cell)| {
                self.hanging(&format!("{:width$}", format!("{label}  ")), &blank, PLAIN, &self.cell(cell))
            };
            filled.map(line).collect::<String>()
        };
        rows.iter().map(record).collect::<Vec<_>>().join("\n")
    }

    fn cell(self, cell: &Cell) -> String {
        let mut text = match cell {
            Cell::Bool(truth) => (if *truth { "yes" } else { "no" }).to_owned(),
            Cell::Float(number) if *number != 0.0 && number.abs() < 0.001 => format!("{number:.3e}"),
            Cell::Float(number) => ((number * 1e4).round() / 1e4).to_string(),
            _ => cell.to_string(),
        };
        if let Some((end, _)) = text.char_indices().nth(LONGEST_CELL).filter(|_| self.is_terminal()) {
            text.replace_range(end.., "…");
        }
        printable(&text).into_owned()
    }
}

fn is_empty(cell: &Cell) -> bool {
    matches!(cell, Cell::Null) || matches!(cell, Cell::List(items) if items.is_empty())
}

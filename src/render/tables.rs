//! Rows as a table, or as blocks of labelled lines.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width};

use super::style::{DIM, PLAIN, STRONG};
use super::{Screen, printable};
use crate::model::{Cell, Table};

/// On a terminal, a cell is cut after this many characters.
const LONGEST_CELL: usize = 1000;
/// Text is not wrapped into a column narrower than this.
const NARROWEST: usize = 24;
const GAP: u16 = 2;

struct ColumnLayout {
    header: String,
    texts: Vec<String>,
    is_numeric: bool,
}

impl Screen {
    /// Where the screen is too narrow even for wrapped cells, the widest columns go below each row.
    pub(super) fn table(self, table: &Table, rows: &[Vec<Cell>], only: Option<&[&str]>) -> String {
        let position = |name: &&str| table.columns.iter().position(|column| column == name);
        let is_used = |&column: &usize| rows.iter().any(|row| !is_empty(&row[column]));
        let shown: Vec<usize> = match only {
            Some(names) => names.iter().filter_map(position).filter(is_used).collect(),
            None => (0..table.columns.len()).collect(),
        };
        let column = |source: usize| ColumnLayout {
            header: printable(&table.columns[source]).into(),
            texts: rows.iter().map(|row| self.cell(&row[source]).replace('\n', "\\n")).collect(),
            is_numeric: rows.iter().all(|row| matches!(row[source], Cell::Number(_) | Cell::Float(_) | Cell::Null)),
        };
        let columns: Vec<ColumnLayout> = shown.into_iter().map(column).collect();
        let Some(width) =
            self.width.filter(|&width| columns.iter().map(ColumnLayout::least_width).sum::<usize>() > width)
        else {
            return self.grid(&columns.iter().collect::<Vec<_>>()).concat();
        };

        let mut by_width: Vec<usize> = (1..columns.len()).collect();
        by_width.sort_by_cached_key(|&nth| columns[nth].width());
        let mut room = width.saturating_sub(columns[0].width());
        by_width.retain(|&nth| room.checked_sub(columns[nth].width()).map(|left| room = left).is_none());
        let (below, beside): (Vec<_>, Vec<_>) = columns.iter().enumerate().partition(|(nth, _)| by_width.contains(nth));
        let mut lines =
            Screen { width: None, ..self }.grid(&beside.into_iter().map(|(_, column)| column).collect::<Vec<_>>());
        let first_row = lines.len() - rows.len();
        for (row, line) in lines[first_row..].iter_mut().enumerate() {
            for (_, column) in below.iter().filter(|(_, column)| !column.texts[row].is_empty()) {
                let label = format!("    {}: ", column.header);
                *line += &self.hanging(&label, &" ".repeat(label.chars().count()), PLAIN, &column.texts[row]);
            }
        }
        lines.concat()
    }

    /// The lines of a table, each with its line end.
    fn grid(self, columns: &[&ColumnLayout]) -> Vec<String> {
        let mut grid = comfy_table::Table::new();
        grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─'))).force_no_tty();
        grid.set_header(columns.iter().map(|column| &column.header));
        let rows = columns.first().map_or(0, |column| column.texts.len());
        grid.add_rows((0..rows).map(|row| columns.iter().map(move |column| &column.texts[row])));
        if let Some(width) = self.width {
            grid.set_content_arrangement(ContentArrangement::Dynamic).set_width(width as u16);
        }
        for (laid_out, column) in grid.column_iter_mut().zip(columns) {
            laid_out.set_padding((0, GAP));
            if self.is_terminal() {
                laid_out.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(column.least_width() as u16)));
            }
            if column.is_numeric {
                laid_out.set_cell_alignment(CellAlignment::Right);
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

impl ColumnLayout {
    fn width(&self) -> usize {
        padded_width(self.texts.iter().chain([&self.header]).map(String::as_str))
    }

    /// The width that it can be wrapped to, with every word whole.
    fn least_width(&self) -> usize {
        let words = self.texts.iter().chain([&self.header]).flat_map(|text| text.split(' '));
        padded_width(words).max(self.width().min(NARROWEST))
    }
}

fn padded_width<'t>(texts: impl Iterator<Item = &'t str>) -> usize {
    texts.map(|text| text.chars().count()).max().unwrap_or(0) + usize::from(GAP)
}

fn is_empty(cell: &Cell) -> bool {
    matches!(cell, Cell::Null) || matches!(cell, Cell::List(items) if items.is_empty())
}

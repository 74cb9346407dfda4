//! Whether a row sums up those above it: by its formula, its arithmetic, its label and its place.

use super::body::{TableBody, TableColumn};
use super::grid::{CellForm, Grid, GridCell, GridRow};
use super::{kinds, numbers};
use crate::exchange::import::ImportJob;
use crate::model::{ColumnRole, DecimalMark};

/// A cell with only one of these words marks a total, even if the row does not add up.
const TOTALS: [&str; 11] =
    ["total", "totals", "subtotal", "grand total", "summe", "gesamt", "insgesamt", "totaal", "totale", "итого", "合计"];
/// Words for a total that may also be ordinary names.
const SUMS: [&str; 4] = ["sum", "suma", "somme", "overall"];
/// pandas' label for the last row of a pivot table, which has sums, means or counts.
const MARGIN: &str = "All";
const MEANS: [&str; 3] = ["average", "mean", "avg"];

/// The evidence (see `signs`) needed to take an unlabelled row that adds up for a total.
const ENOUGH_SIGNS: usize = 5;
/// How far a labelled total may be from its sum, through rounding.
const ROUNDING: f64 = 0.01;

/// The spans of rows that a total may cover, as indexes into [`ColumnSums::sums`].
const ALL: usize = 0;
const SINCE_LAST_TOTAL: usize = 1;

/// What is known of the rows so far.
pub struct RowSurvey<'a> {
    grid: &'a Grid,
    /// Each column's sums, by its position in the grid. `None` if it has no data.
    tallies: Vec<Option<ColumnSums<'a>>>,
    /// The first column that has cells.
    pub leading: &'a TableColumn<'a>,
    /// The position of the column that tells the rows apart, if its cells mostly have digits.
    numbered: Option<usize>,
    summing_rows: &'a [u32],
    rows: &'a [u32],
    /// How many rows have been taken for data.
    added: usize,
    /// The first cell of the row above, if that was data.
    above: Option<&'a str>,
}

struct ColumnSums<'a> {
    column: &'a TableColumn<'a>,
    /// The column's decimal mark. `None` for the key, whose numbers are not amounts.
    mark: Option<DecimalMark>,
    filled: usize,
    sums: [Sum; 2],
}

#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    largest: f64,
    count: usize,
    /// How many non-zero numbers were added.
    terms: usize,
}

impl<'a> RowSurvey<'a> {
    pub fn of(grid: &'a Grid, body: &'a TableBody, job: &ImportJob) -> RowSurvey<'a> {
        let mut tallies = Vec::new();
        for (index, column) in body.columns.iter().enumerate().filter(|(_, column)| !column.cells.is_empty()) {
            let shown = || kinds::shown_mark(&column.cells[..column.cells.len().min(200)]).or(body.usual_mark);
            let mark = job.options.decimal.or_else(shown).unwrap_or(DecimalMark::Point);
            let mark = (body.key != Some(index)).then_some(mark);
            tallies.resize_with(column.position, || None);
            tallies.push(Some(ColumnSums { column, mark, filled: 0, sums: Default::default() }));
        }
        let leading = body.columns.iter().find(|column| !column.cells.is_empty()).unwrap_or(&body.columns[0]);
        let labels = &body.key.map_or(leading, |key| &body.columns[key]).cells;
        let is_numbered = labels.iter().filter(|cell| has_digit(cell.text)).count() * 2 > labels.len();
        // If most rows have a summing formula, that is how the column is calculated, and does not mark a total.
        let are_few = grid.summing_rows.len() * 3 <= body.rows.len() * 2;
        RowSurvey {
            grid,
            tallies,
            leading,
            numbered: labels.first().filter(|_| is_numbered).map(|cell| cell.column()),
            summing_rows: if are_few { &grid.summing_rows } else { &[] },
            rows: &body.rows,
            added: 0,
            above: None,
        }
    }

    pub fn cells(&self, row: &'a GridRow) -> impl Iterator<Item = GridCell<'a>> {
        self.grid.cells(row).filter(|cell| self.tallies.get(cell.column()).is_some_and(Option::is_some))
    }

    pub fn column_of(&self, cell: &GridCell) -> &'a TableColumn<'a> {
        self.tally(cell).column
    }

    /// For one of [`RowSurvey::cells`].
    fn tally(&self, cell: &GridCell) -> &ColumnSums<'a> {
        self.tallies[cell.column()].as_ref().expect("the column has data")
    }

    pub fn start_group(&mut self) {
        self.above = None;
        self.tallies.iter_mut().flatten().for_each(|tally| tally.sums[SINCE_LAST_TOTAL] = Sum::default());
    }

    pub fn add(&mut self, cells: &[GridCell<'a>]) {
        self.added += 1;
        self.above = cells.first().map(|cell| cell.text);
        for cell in cells {
            let Some(tally) = &mut self.tallies[cell.column()] else { continue };
            tally.filled += 1;
            let Some(amount) = tally.amount(cell) else { continue };
            tally.sums.iter_mut().for_each(|sum| sum.add(amount));
        }
    }

    /// The cell that labels the row as a total or a mean. If the row has its own name before that cell, the cell is
    /// an ordinary value.
    pub fn label(&self, cells: &[GridCell<'a>]) -> Option<GridCell<'a>> {
        let is_label = |cell: &&GridCell| cell.text == MARGIN && self.is_last(cell) || is_label(cell.text);
        let stands_for_row = |cell: &&GridCell| {
            self.above == Some(cells[0].text) || self.has_gap(cells) || self.is_last(cell) && says_total(cell.text)
        };
        cells.first().filter(is_label).or_else(|| cells.get(1).filter(is_label).filter(stands_for_row)).copied()
    }

    pub fn is_total(&self, cells: &[GridCell], label: Option<GridCell>) -> bool {
        self.summing_rows.binary_search(&cells[0].row).is_ok()
            || label.is_some_and(|label| self.is_lone_total(label, cells))
            || [ALL, SINCE_LAST_TOTAL].into_iter().any(|span| {
                label.is_some_and(|label| self.bears_out(label, cells, span)) || self.is_beyond_chance(cells, span)
            })
    }

    /// Whether the row has a summing formula, or a label and numbers that all bear it out.
    pub fn is_certain_total(&self, cells: &[GridCell], label: Option<GridCell>) -> bool {
        let adds_up = |span| {
            let amounts = Vec::from_iter(self.amounts(cells, span));
            let exact =
                amounts.iter().filter(|(_, amount, sum)| sum.terms > 1 && sum.is_near(*amount, ROUNDING / 10.0));
            exact.count() * 2 > amounts.len()
        };
        let is_label =
            |label: GridCell| says_total(label.text) || label.text == MARGIN || mentions(label.text, &["total"]);
        self.summing_rows.binary_search(&cells[0].row).is_ok()
            || label.is_some_and(is_label) && [ALL, SINCE_LAST_TOTAL].into_iter().any(adds_up)
    }

    fn is_last(&self, cell: &GridCell) -> bool {
        self.rows.last() == Some(&cell.row)
    }

    /// Whether the row is a bare `Total` followed only by numbers, and no other row has that label.
    fn is_lone_total(&self, label: GridCell, cells: &[GridCell]) -> bool {
        let mut alike = self.column_of(&label).cells.iter().filter(|cell| cell.text == label.text);
        (says_total(label.text) || label.text == MARGIN)
            && cells.len() > 1
            && cells[1..].iter().all(|cell| numbers::read(cell.text).is_some())
            && alike.nth(1).is_none()
    }

    /// Whether the numbers confirm the label: `North Total` beside a sum of the rows above, or `Average` beside their
    /// mean.
    fn bears_out(&self, label: GridCell, cells: &[GridCell], span: usize) -> bool {
        let (has_gap, is_mean) = (self.has_gap(cells), mentions(label.text, &MEANS));
        self.amounts(cells, span).any(|(cell, amount, sum)| match is_mean {
            true => sum.has_mean(amount, cell.text),
            false => {
                sum.terms + usize::from(has_gap) > 1 && sum.is_near(amount, ROUNDING)
                    || has_gap && self.is_last(cell) && amount == self.added as f64
            }
        })
    }

    /// Whether each number in the row is the sum or the mean of those above it, with enough other evidence to rule
    /// out chance.
    fn is_beyond_chance(&self, cells: &[GridCell], span: usize) -> bool {
        let name = cells.iter().find(|cell| Some(cell.column()) == self.numbered);
        let is_amount = |cell: &GridCell| self.tally(cell).amount(cell).is_some();
        if name.is_some_and(|name| has_digit(name.text) && !is_amount(name)) {
            return false;
        }
        let (mut sums, mut means, mut signs) = (0, 0, 0);
        for (cell, amount, sum) in self.amounts(cells, span) {
            if sum.is_near(amount, 1e-12) {
                if sum.terms > 1 && amount != 0.0 {
                    (sums, signs) = (sums + 1, signs.max(sum.signs(cell.text)));
                }
            } else if sum.has_mean(amount, cell.text) {
                (means, signs) = (means + 1, signs.max(decimals(amount, cell.text).min(2)));
            } else {
                return false;
            }
        }
        if signs == 0 {
            return false;
        }
        let is_unlabelled = self.leading.cells.first().is_some_and(|top| top.column() < cells[0].column());
        let is_odd = name.is_some_and(|name| !has_digit(name.text)) || self.above.is_none();
        let has_gap = self.has_gap(cells);
        signs += usize::from(sums + means > 1) + usize::from(has_gap) + 3 * usize::from(is_odd);
        // An ordinary row in the middle of the data may equal one sum by chance, so some other sign is needed too.
        is_unlabelled && self.is_last(&cells[0]) && cells.iter().all(is_amount)
            || signs >= ENOUGH_SIGNS && (has_gap || is_odd || sums > 1 || self.ends_data(cells[0].row, span))
    }

    /// Whether what follows the row is nothing, an empty row, or the means of the same rows.
    fn ends_data(&self, row: u32, span: usize) -> bool {
        let next = self.grid.rows.get(self.grid.rows.partition_point(|other| other.number <= row));
        next.filter(|next| next.number == row + 1 && self.rows.binary_search(&next.number).is_ok()).is_none_or(|next| {
            let cells = Vec::from_iter(self.cells(next));
            let mut amounts = self.amounts(&cells, span).peekable();
            amounts.peek().is_some() && amounts.all(|(cell, amount, sum)| sum.has_mean(amount, cell.text))
        })
    }

    /// The row's numbers, each with the sum of its column above it.
    fn amounts<'c>(&self, cells: &'c [GridCell], span: usize) -> impl Iterator<Item = (&'c GridCell<'c>, f64, Sum)> {
        cells.iter().filter_map(move |cell| {
            let tally = self.tally(cell);
            Some((cell, tally.amount(cell)?, tally.sums[span]))
        })
    }

    /// Whether the row leaves a column blank that every row so far has filled.
    fn has_gap(&self, cells: &[GridCell]) -> bool {
        let is_full = |tally: &ColumnSums| tally.filled == self.added && tally.column.role != Some(ColumnRole::Ignored);
        cells.iter().filter(|cell| is_full(self.tally(cell))).count()
            < self.tallies.iter().flatten().filter(|tally| is_full(tally)).count()
    }
}

impl ColumnSums<'_> {
    fn amount(&self, cell: &GridCell) -> Option<f64> {
        let mark = self.mark.filter(|_| !cell.text.starts_with(char::is_alphabetic))?;
        let is_plain = mark == DecimalMark::Point || cell.form == CellForm::Number;
        let whole = numbers::short(cell.text).filter(|&(_, places)| places == 0).map(|(number, _)| number as f64);
        let quickly = whole.or_else(|| is_plain.then(|| cell.text.parse().ok()).flatten());
        quickly.or_else(|| numbers::of_cell(cell)?.value(mark)?.try_into().ok())
    }
}

impl Sum {
    fn add(&mut self, amount: f64) {
        self.total += amount;
        self.largest = self.largest.max(amount.abs());
        self.count += 1;
        self.terms += usize::from(amount != 0.0);
    }

    fn is_near(self, amount: f64, share: f64) -> bool {
        (self.total - amount).abs() <= amount.abs() * share
    }

    /// Whether the number is the mean, to the digits that are shown. A number that only repeats those above it does
    /// not count.
    fn has_mean(self, amount: f64, spelled: &str) -> bool {
        let mean = self.total / self.count as f64;
        let varies = mean.abs() < self.largest * (1.0 - 1e-9);
        let off = (mean - amount).abs() * (1.0 - 1e-9);
        varies && off <= 0.5 && off <= 0.5 * 0.1_f64.powi(decimals(amount, spelled) as i32)
    }

    /// A score for how unlikely it is to match this sum by chance, from its digits, its number of terms, and how far it
    /// exceeds them.
    fn signs(self, spelled: &str) -> usize {
        let digits = String::from_iter(spelled.chars().filter(char::is_ascii_digit));
        let digits = digits.trim_matches('0').len().min(3);
        let terms = [3, 4, 8].into_iter().filter(|&least| self.terms >= least).count();
        digits + terms + usize::from(self.total.abs() > 2.0 * self.largest || digits == 3 && terms > 0)
    }
}

/// How many places behind the point an amount is shown to.
fn decimals(amount: f64, spelled: &str) -> usize {
    let is_shown_by = |places: &usize| {
        let shifted = amount * 10_f64.powi(*places as i32);
        (shifted - shifted.round()).abs() < 1e-6
    };
    (0..6).find(is_shown_by).unwrap_or(6).max(if spelled.contains('%') { 2 } else { 0 })
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a row that starts with this text may be a total or a mean.
pub fn is_label(text: &str) -> bool {
    let has_word = text.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).nth(2).is_some();
    has_word && (mentions_total(text) || mentions(text, &MEANS))
}

/// Whether the text may make a total of the last row, also as its second cell.
pub fn is_last_label(text: &str) -> bool {
    text == MARGIN || says_total(text)
}

fn says_total(text: &str) -> bool {
    TOTALS.contains(&text.trim_end_matches([':', '.']).to_lowercase().as_str())
}

fn mentions(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|own| words.iter().any(|word| word.eq_ignore_ascii_case(own)))
}

/// German joins its words, as in `Gesamtergebnis` and `Zwischensumme`.
fn mentions_total(text: &str) -> bool {
    text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| {
        TOTALS.contains(&word)
            || SUMS.contains(&word)
            || word.starts_with("gesamt")
            || word.ends_with("summe")
            || word.ends_with("ergebnis")
    })
}

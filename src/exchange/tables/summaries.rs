//! Totals and footnotes, which would pass for objects. Such a row is refused, never dropped.

use rustc_hash::FxHashMap;

use super::body::{Body, Column};
use super::grid::{Cell, Form, Grid, Row};
use super::{kinds, numbers};
use crate::exchange::import::{Job, quoted};
use crate::model::{ColumnRole, DecimalMark, Result};

const TOTAL_WORDS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "totaal",
    "totale",
    "somme",
    "suma",
    "итого",
    "合计",
];

/// How many signs it takes to call a row that adds up a total, if its label does not say so.
const ENOUGH_SIGNS: usize = 5;
/// How far a labelled total may be from its sum, through rounding.
const ROUNDING: f64 = 0.01;
const MOST_LISTED: usize = 100;

/// Giving the column of a row's first cell a role says that the row is data.
pub fn check(grid: &Grid, body: &Body, job: &Job) -> Result<()> {
    if body.columns.len() < 2 || body.rows.len() < 2 {
        return Ok(());
    }
    let mut survey = Survey::of(grid, body, job);
    let (mut totals, mut note) = (Vec::new(), None);
    for row in grid.rows.iter().filter(|row| row.number >= body.rows[0]) {
        if body.rows.binary_search(&row.number).is_err() {
            survey.start_group();
            continue;
        }
        let cells = Vec::from_iter(grid.cells(row).filter(|cell| survey.tallies.contains_key(&cell.column)));
        let Some(&first) = cells.first() else { continue };
        let column = match survey.tallies[&first.column].column {
            own if numbers::of_cell(&first).is_none() => own,
            _ => survey.leading,
        };
        if column.role.is_none() && survey.is_total(row, &cells) {
            totals.push((first, column));
            survey.start_group();
            if totals.len() == MOST_LISTED {
                break;
            }
        } else if column.role.is_none() && survey.is_last(row) && row.filled() == 1 && is_footnote(first.text, column) {
            note = Some((first, column));
        } else {
            survey.add(&cells);
        }
    }
    let Some(&(first, column)) = totals.first().or(note.as_ref()) else { return Ok(()) };
    let what = if totals.is_empty() { "a note" } else { "a totals row" };
    let rows = totals.iter().chain(&note).map(|(cell, _)| cell.row).chain(job.options.skip.iter().copied());
    let mut rows = Vec::from_iter(rows);
    rows.sort_unstable();
    let is_key = body.key.is_some_and(|key| body.columns[key].name == column.name);
    let key =
        if is_key && job.options.key.is_none() { format!("`key {}` and ", column.typed()) } else { String::new() };
    let holds_numbers = !is_key && column.cells.iter().all(|cell| numbers::of_cell(cell).is_some());
    let message = format!(
        "row {} ({}) looks like {what}; add `skip {}` to leave {} out, or {key}{} if it is data",
        first.row,
        quoted(first.text),
        Vec::from_iter(rows.iter().map(u32::to_string)).join(", "),
        if rows.len() > 1 { "such rows" } else { "it" },
        column.option(if holds_numbers { "number" } else { "name" })
    );
    Err(job.error(first.row, message))
}

/// What is known of the rows so far.
struct Survey<'a> {
    /// By the position in the grid.
    tallies: FxHashMap<usize, Tally<'a>>,
    /// The first column that has cells.
    leading: &'a Column<'a>,
    /// The position of the column that tells the rows apart, if its cells mostly have digits.
    numbered: Option<usize>,
    summing_rows: &'a [u32],
    rows: &'a [u32],
    /// How many rows have been taken for data.
    added: usize,
}

struct Tally<'a> {
    column: &'a Column<'a>,
    /// `None` for the key, whose numbers are no amounts.
    mark: Option<DecimalMark>,
    filled: usize,
    /// Of all rows, and of those since the last total.
    sums: [Sum; 2],
}

#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    largest: f64,
    /// Zeros do not count.
    terms: usize,
}

impl<'a> Survey<'a> {
    fn of(grid: &'a Grid, body: &'a Body, job: &Job) -> Survey<'a> {
        let tally = |(index, column): (usize, &'a Column)| {
            let shown = || kinds::shown_mark(&column.cells[..column.cells.len().min(200)]).or(body.usual_mark);
            let mark = job.options.decimal.or_else(shown).unwrap_or(DecimalMark::Point);
            let mark = (body.key != Some(index)).then_some(mark);
            Some((column.cells.first()?.column, Tally { column, mark, filled: 0, sums: Default::default() }))
        };
        let leading = body.columns.iter().find(|column| !column.cells.is_empty()).unwrap_or(&body.columns[0]);
        let labels = &body.key.map_or(leading, |key| &body.columns[key]).cells;
        let is_numbered = labels.iter().filter(|cell| has_digit(cell.text)).count() * 2 > labels.len();
        // A formula in most rows is a way to calculate the column.
        let are_few = grid.summing_rows.len() * 3 <= body.rows.len() * 2;
        Survey {
            tallies: body.columns.iter().enumerate().filter_map(tally).collect(),
            leading,
            numbered: labels.first().filter(|_| is_numbered).map(|cell| cell.column),
            summing_rows: if are_few { &grid.summing_rows } else { &[] },
            rows: &body.rows,
            added: 0,
        }
    }

    fn is_last(&self, row: &Row) -> bool {
        self.rows.last() == Some(&row.number)
    }

    fn start_group(&mut self) {
        self.tallies.values_mut().for_each(|tally| tally.sums[1] = Sum::default());
    }

    fn add(&mut self, cells: &[Cell]) {
        self.added += 1;
        for cell in cells {
            let Some(tally) = self.tallies.get_mut(&cell.column) else { continue };
            tally.filled += 1;
            let Some(amount) = tally.amount(cell).filter(|&amount| amount != 0.0) else { continue };
            for sum in &mut tally.sums {
                *sum = Sum { total: sum.total + amount, largest: sum.largest.max(amount.abs()), terms: sum.terms + 1 };
            }
        }
    }

    fn is_total(&self, row: &Row, cells: &[Cell]) -> bool {
        let rest_are_numbers = || cells.len() > 1 && cells[1..].iter().all(|cell| numbers::read(cell.text).is_some());
        self.summing_rows.binary_search(&row.number).is_ok()
            || is_total_label(cells[0].text, self.is_last(row), self.tallies[&cells[0].column].column)
                && rest_are_numbers()
            || (0..2).any(|span| self.is_named_sum(cells, span) || self.is_unlikely_sum(row, cells, span))
    }

    /// Such as `North Total` beside the sum of the rows above.
    fn is_named_sum(&self, cells: &[Cell], span: usize) -> bool {
        let Some(label) = cells.iter().take(2).find(|cell| mentions_total(cell.text)) else { return false };
        let has_gap = self.has_gap(cells);
        let adds_up = |cell: &Cell| {
            let (tally, sum) = (&self.tallies[&cell.column], self.tallies[&cell.column].sums[span]);
            sum.terms + usize::from(has_gap) > 1
                && tally.amount(cell).is_some_and(|amount| sum.is_near(amount, ROUNDING))
        };
        // A word that stands in other full rows too is a category, as in `total loss`.
        let mut alike = self.tallies[&label.column].column.cells.iter().filter(|cell| cell.text == label.text);
        cells.iter().any(adds_up) && (has_gap || alike.nth(1).is_none())
    }

    /// Whether each number in the row is the sum of those above it, with too much else for chance.
    fn is_unlikely_sum(&self, row: &Row, cells: &[Cell], span: usize) -> bool {
        let label = cells.iter().find(|cell| Some(cell.column) == self.numbered);
        let is_amount = |cell: &Cell| self.tallies[&cell.column].amount(cell).is_some();
        if label.is_some_and(|label| has_digit(label.text) && !is_amount(label)) {
            return false;
        }
        let (mut columns, mut signs) = (0, 0);
        for cell in cells {
            let (tally, sum) = (&self.tallies[&cell.column], self.tallies[&cell.column].sums[span]);
            match tally.amount(cell) {
                None => {}
                Some(amount) if !sum.is_near(amount, 1e-12) => return false,
                Some(amount) if sum.terms < 2 || amount == 0.0 => {}
                Some(_) => (columns, signs) = (columns + 1, signs.max(sum.signs(cell.text))),
            }
        }
        let is_unlabelled = self.leading.cells.first().is_some_and(|top| top.column < cells[0].column);
        let has_odd_label = label.is_some_and(|label| !has_digit(label.text));
        columns > 0
            && (is_unlabelled && self.is_last(row) && cells.iter().all(is_amount)
                || signs + (columns - 1).min(1) + usize::from(self.has_gap(cells)) + 3 * usize::from(has_odd_label)
                    >= ENOUGH_SIGNS)
    }

    /// Whether the row leaves a column blank that every row so far has filled.
    fn has_gap(&self, cells: &[Cell]) -> bool {
        let is_full = |tally: &Tally| tally.filled == self.added && tally.column.role != Some(ColumnRole::Ignored);
        cells.iter().filter(|cell| is_full(&self.tallies[&cell.column])).count()
            < self.tallies.values().filter(|tally| is_full(tally)).count()
    }
}

impl Tally<'_> {
    fn amount(&self, cell: &Cell) -> Option<f64> {
        let mark = self.mark.filter(|_| !cell.text.starts_with(char::is_alphabetic))?;
        let is_plain = mark == DecimalMark::Point || cell.form == Form::Number;
        let quickly = is_plain.then(|| cell.text.parse().ok()).flatten();
        quickly.or_else(|| numbers::of_cell(cell)?.value(mark)?.try_into().ok())
    }
}

impl Sum {
    fn is_near(self, amount: f64, share: f64) -> bool {
        (self.total - amount).abs() <= amount.abs() * share
    }

    /// How hard it is to hit this sum by chance: its digits, its terms, and how far it stands out from them.
    fn signs(self, spelled: &str) -> usize {
        let digits = String::from_iter(spelled.chars().filter(char::is_ascii_digit));
        let digits = digits.trim_matches('0').len().min(3);
        let terms = [3, 4, 8].into_iter().filter(|&least| self.terms >= least).count();
        digits + terms + usize::from(self.total.abs() > 2.0 * self.largest || digits == 3 && terms > 0)
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// German joins its words, as in `Gesamtergebnis` and `Zwischensumme`.
fn mentions_total(text: &str) -> bool {
    text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| {
        TOTAL_WORDS.contains(&word)
            || word.starts_with("gesamt")
            || word.ends_with("summe")
            || word.ends_with("ergebnis")
    })
}

fn is_total_label(text: &str, is_last: bool, column: &Column) -> bool {
    let label = text.trim_end_matches([':', '.']).to_lowercase();
    // These are also ordinary names and categories, so they count only in the last row, and if they stand nowhere else.
    let is_lone = || is_last && column.cells.iter().filter(|cell| cell.text == text).count() == 1;
    let first_word = label.split(' ').next().unwrap_or_default();
    TOTAL_WORDS.contains(&label.as_str())
        || ((TOTAL_WORDS.contains(&first_word) || ["average", "mean"].contains(&first_word)) && is_lone())
}

/// A sentence, in a column whose other cells are not like it.
fn is_footnote(text: &str, column: &Column) -> bool {
    let Some((_, others)) = column.cells.split_last() else { return false };
    let alone_has = |mark: &str| text.contains(mark) && !others.iter().any(|cell| cell.text.contains(mark));
    alone_has(": ") || (text.split(' ').count() > 2 && alone_has(" "))
}

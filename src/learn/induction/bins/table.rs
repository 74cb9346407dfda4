//! Real and made-up rows, with a bin for each column.

use std::cmp::Reverse;

use super::column::{BLANK, BinnedColumn, OTHER};
use super::problem::{ExampleIndex, Problem};
use super::synthetic::Crossings;
use crate::learn::induction::Probe;
use crate::learn::induction::evidence::rows::{self, ones};
use crate::learn::induction::rivals::contest::Rival;
use crate::model::Result;

/// If there are more columns than this, those that the rivals test most are kept.
const MOST_COLUMNS: usize = 64;
/// The most flag columns made from the rivals' tests. The tests of the leading list are always included.
const MOST_FLAGS: usize = 100;

/// The rows are the examples, then the other real objects, and then the made-up rows.
pub struct BinnedTable<'a> {
    pub columns: Vec<BinnedColumn<'a>>,
    /// The outcome of each example.
    pub labels: Vec<usize>,
    pub outcomes: usize,
    /// How many rows are real.
    pub real: usize,
    pub len: usize,
    /// Column by column.
    pub cells: Vec<Vec<u8>>,
    /// For each column and bin, the rows in that bin or a later one.
    tails: Vec<Vec<u64>>,
}

/// A test on one column: the row's bin must be in the mask `bins`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BinTest {
    pub column: usize,
    pub bins: u64,
}

impl BinTest {
    /// The same test, but blanks pass too. It gives the rows that possibly pass the original.
    pub fn or_blank(self) -> BinTest {
        BinTest { bins: self.bins | 1 << BLANK, ..self }
    }
}

impl<'a> BinnedTable<'a> {
    pub fn new(
        problem: &'a Problem,
        rivals: &[Rival],
        examples: &[ExampleIndex],
        others: &[usize],
        synthetic: usize,
    ) -> Result<BinnedTable<'a>> {
        let columns = columns(problem, rivals, examples);
        let objects: Vec<usize> = examples.iter().map(|&(object, _)| object).chain(others.iter().copied()).collect();
        let len = objects.len() + synthetic;
        problem.budget.check_memory(len * (columns.len() * 10 + problem.rows.outcomes.len() * 20))?;
        let crossings = Crossings::new(objects.len(), synthetic);
        let mut cells = Vec::new();
        for column in &columns {
            problem.budget.check()?;
            let mut own = column.cells(&objects, problem);
            own.extend(crossings.cells(column, &own, &objects, problem));
            cells.push(own);
        }
        let tails = cells.iter().zip(&columns).map(|(cells, column)| tails(cells, column.bins())).collect();
        let labels = examples.iter().map(|&(_, outcome)| outcome).collect();
        Ok(BinnedTable {
            columns,
            labels,
            outcomes: problem.rows.outcomes.len(),
            real: objects.len(),
            len,
            cells,
            tails,
        })
    }

    pub fn words(&self) -> usize {
        self.len.div_ceil(64)
    }

    pub fn select(&self, passes: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut bits = vec![0; self.words()];
        (0..self.len).filter(|&row| passes(row)).for_each(|row| rows::insert(&mut bits, row));
        bits
    }

    pub fn condition(&self, probe: &Probe) -> Option<BinTest> {
        condition(&self.columns, probe)
    }

    /// The tests as a rule shows them. Several tests on one column of categories become one set.
    pub fn probes(&self, conditions: &[BinTest]) -> Vec<Probe> {
        let mut tests = conditions.to_vec();
        tests.sort();
        tests.dedup_by(|later, kept| {
            let is_same_set =
                later.column == kept.column && matches!(self.columns[kept.column], BinnedColumn::Category { .. });
            if is_same_set {
                kept.bins &= later.bins;
            }
            is_same_set
        });
        let mut probes = Vec::from_iter(tests.iter().map(|test| self.columns[test.column].probe(test.bins)));
        probes.sort();
        probes
    }

    pub fn passes(&self, row: usize, test: BinTest) -> bool {
        test.bins >> self.cells[test.column][row] & 1 == 1
    }

    /// Drops from `rows` those that do not certainly pass.
    pub fn keep(&self, rows: &mut [u64], test: BinTest) {
        let (mut passing, bins) = (vec![0; self.words()], self.columns[test.column].bins());
        for edge in ones(&[test.bins ^ test.bins << 1]) {
            let tail = &self.tails[test.column][place(edge, bins) * self.words()..];
            passing.iter_mut().zip(tail).for_each(|(word, tail)| *word ^= tail);
        }
        rows::keep(rows, &passing);
    }

    pub fn blanks(&self, column: usize) -> &[u64] {
        &self.tails[column][place(BLANK.into(), self.columns[column].bins()) * self.words()..]
    }
}

fn condition(columns: &[BinnedColumn], probe: &Probe) -> Option<BinTest> {
    columns.iter().enumerate().find_map(|(column, own)| Some(BinTest { column, bins: own.passing(probe)? }))
}

fn columns<'a>(problem: &'a Problem, rivals: &[Rival], examples: &[ExampleIndex]) -> Vec<BinnedColumn<'a>> {
    let tests = rivals.iter().flat_map(|rival| &rival.list).flat_map(|rule| &rule.tests);
    let favourites: Vec<&Probe> = tests.map(|&test| &problem.pool.tests[test as usize].probe).collect();
    let mut features = Vec::from_iter(problem.readings.iter().filter(|readings| readings.is_plain));
    features.sort_by_cached_key(|feature| {
        Reverse(favourites.iter().filter(|probe| probe.path[0].name() == feature.name).count())
    });
    let columns = features.into_iter().filter_map(|feature| BinnedColumn::of_feature(feature, examples, &favourites));
    let mut columns: Vec<BinnedColumn> = columns.take(MOST_COLUMNS).collect();
    let most = columns.len() + MOST_FLAGS.max(rivals[0].list.iter().map(|rule| rule.tests.len()).sum());
    for probe in favourites {
        if columns.len() < most && condition(&columns, probe).is_none() {
            columns.push(BinnedColumn::Flag(probe.clone()));
        }
    }
    columns
}

/// The index of a bin's bitset in a column's tails. [`OTHER`] and [`BLANK`] come straight after the column's own
/// `bins`.
fn place(bin: usize, bins: usize) -> usize {
    bin.min(bins) + usize::from(bin > OTHER.into())
}

fn tails(cells: &[u8], bins: usize) -> Vec<u64> {
    let words = cells.len().div_ceil(64);
    let mut tails = vec![0; (bins + 2) * words];
    cells.iter().enumerate().for_each(|(row, &bin)| rows::insert(&mut tails[place(bin.into(), bins) * words..], row));
    (0..(bins + 1) * words).rev().for_each(|word| tails[word] |= tails[word + words]);
    tails
}

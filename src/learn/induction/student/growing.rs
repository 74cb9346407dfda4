//! Grows a rule's conjunction of tests to maximise the gain on the rows that it takes, using histograms over the bins.

use smallvec::SmallVec;

use crate::learn::induction::bins::column::{BINS, BLANK, BinnedColumn, OTHER, below};
use crate::learn::induction::bins::table::{BinTest, BinnedTable};
use crate::learn::induction::rivals::search::MOST_TESTS;

pub type BinTests = SmallVec<[BinTest; MOST_TESTS]>;

/// A row, and what a rule gains by taking it. A loss is negative.
pub type Stake = (u32, f32);

/// The cost of each further digit in a threshold, where a plain test costs 1.
const DIGIT: f32 = 0.15;
/// The extra cost of comparing two columns, following a path or treating a number as a code.
const UNUSUAL: f32 = 0.8;

/// How hard a condition is to read, in plain tests.
pub fn size(table: &BinnedTable, test: BinTest) -> f32 {
    let column = &table.columns[test.column];
    let is_negated = test.bins >> OTHER & 1 == 1;
    1.0 + match (column, column.cut_of(test.bins)) {
        (BinnedColumn::Scale { cuts, .. }, Some(cut)) => DIGIT * (cuts[cut].digits.min(5) as f32 - 1.0),
        (BinnedColumn::Category { .. }, _) => {
            let named = if is_negated { column.negation(test.bins) } else { test.bins };
            member_size(column) * (named.count_ones() as f32 - 1.0) + if is_negated { DIGIT } else { 0.0 }
        }
        (BinnedColumn::Flag(probe), _) if probe.path.len() == 1 && probe.path[0].narrows() => 0.0,
        _ => UNUSUAL,
    }
}

/// The cost of each value in a set after the first. It is higher in a column of many values, where more fit by luck.
fn member_size(column: &BinnedColumn) -> f32 {
    (column.bins() as f32 / 50.0).clamp(0.15, 1.0)
}

/// The gains and losses of some rows.
#[derive(Clone, Copy, Default)]
struct BinTally {
    gains: f32,
    losses: f32,
}

impl BinTally {
    fn of(gain: f32) -> BinTally {
        BinTally { gains: gain.max(0.0), losses: (-gain).max(0.0) }
    }

    fn plus(self, other: BinTally) -> BinTally {
        BinTally { gains: self.gains + other.gains, losses: self.losses + other.losses }
    }

    fn minus(self, other: BinTally) -> BinTally {
        BinTally { gains: self.gains - other.gains, losses: self.losses - other.losses }
    }

    fn net(self) -> f32 {
        self.gains - self.losses
    }

    fn purity(self) -> f32 {
        self.gains / (self.gains + self.losses + 1e-3)
    }
}

pub struct Grower<'a> {
    pub table: &'a BinnedTable<'a>,
    /// The columns that it may test.
    pub columns: Vec<usize>,
    /// What a test must gain.
    pub price: f32,
    /// The share of its stake that a row loses if the test meets a blank in it.
    pub blank_cost: f32,
    /// About how many cells it has read.
    pub work: usize,
}

impl Grower<'_> {
    /// The best conjunction that a greedy search finds, with its gain after the price of its tests. `focus`,
    /// from 0 to 1, leads the search towards small and pure sets of rows.
    pub fn grow(&mut self, stakes: &[Stake], focus: f32) -> Option<(f32, BinTests)> {
        let (mut tests, mut left) = (BinTests::new(), stakes.to_vec());
        let mut best: Option<(f32, BinTests)> = None;
        while tests.len() < MOST_TESTS {
            let all = total(&left);
            let bar = best.as_ref().map_or(0.0, |best| best.0.max(0.0)) + self.price * (tests.len() + 1) as f32;
            if all.gains < bar || all.losses < self.price && !tests.is_empty() {
                break;
            }
            let base = all.purity();
            let merit = |part: BinTally| {
                let purity = part.purity();
                part.gains * (purity - base) * (1.0 - focus + focus * purity * purity)
            };
            let Some((_, test)) = self.best(&left, 0.0, merit) else { break };
            left.retain(|&(row, _)| self.table.passes(row as usize, test));
            tests.push(test);
            let gain = total(&left).net() - self.price * tests.len() as f32;
            if best.as_ref().is_none_or(|best| gain > best.0) {
                best = Some((gain, tests.clone()));
            }
        }
        best.map(|(_, tests)| self.refine(stakes, tests))
    }

    /// Replaces each test in turn by the best one given the others, or drops it.
    fn refine(&mut self, stakes: &[Stake], mut tests: BinTests) -> (f32, BinTests) {
        for slot in (0..tests.len()).rev() {
            tests.remove(slot);
            let among = self.passing(stakes, &tests);
            if let Some((gain, test)) = self.sharpest(&among)
                && (tests.is_empty() || gain > total(&among).net())
            {
                tests.push(test);
            }
        }
        let size: f32 = tests.iter().map(|&test| size(self.table, test)).sum();
        (total(&self.passing(stakes, &tests)).net() - self.price * size, tests)
    }

    /// The one test that gains most, with its gain after its price.
    pub fn sharpest(&mut self, stakes: &[Stake]) -> Option<(f32, BinTest)> {
        self.best(stakes, self.price, BinTally::net)
    }

    fn passing(&mut self, stakes: &[Stake], tests: &[BinTest]) -> Vec<Stake> {
        self.work += stakes.len() * 4;
        stakes
            .iter()
            .copied()
            .filter(|&(row, _)| tests.iter().all(|&test| self.table.passes(row as usize, test)))
            .collect()
    }

    fn best(&mut self, stakes: &[Stake], price: f32, merit: impl Fn(BinTally) -> f32) -> Option<(f32, BinTest)> {
        let table = self.table;
        let tallies: Vec<(u32, BinTally)> = stakes.iter().map(|&(row, gain)| (row, BinTally::of(gain))).collect();
        let (mut best, mut most) = (None, f32::MIN);
        for &column in &self.columns {
            let histogram = histogram(&table.cells[column], &tallies);
            let blank = histogram[usize::from(BLANK)];
            let toll = self.blank_cost * (blank.gains + blank.losses) * f32::from(price > 0.0);
            self.work += stakes.len() + 100 + 8 * table.columns[column].bins();
            splits(&table.columns[column], &histogram, price * member_size(&table.columns[column]), |bins, part| {
                let (gain, test) = (merit(part) - toll, BinTest { column, bins });
                if gain - price > most && gain - price * size(table, test) > most {
                    (best, most) = (Some(test), gain - price * size(table, test));
                }
            });
        }
        best.map(|test| (most, test))
    }
}

fn total(stakes: &[Stake]) -> BinTally {
    stakes.iter().fold(BinTally::default(), |sum, &(_, gain)| sum.plus(BinTally::of(gain)))
}

fn histogram(cells: &[u8], tallies: &[(u32, BinTally)]) -> [BinTally; BINS] {
    // Neighbouring rows often share a bin. Four separate histograms let the CPU do their additions in parallel.
    let mut lanes = [[BinTally::default(); BINS]; 4];
    for chunk in tallies.chunks(4) {
        for (lane, &(row, tally)) in lanes.iter_mut().zip(chunk) {
            let sum = &mut lane[usize::from(cells[row as usize]) % BINS];
            *sum = sum.plus(tally);
        }
    }
    std::array::from_fn(|bin| lanes[0][bin].plus(lanes[1][bin]).plus(lanes[2][bin].plus(lanes[3][bin])))
}

/// Offers each test that the column allows, with the tally of the rows that pass it. A value joins a set
/// only if more than `least` is at stake in its bin.
fn splits(column: &BinnedColumn, histogram: &[BinTally; BINS], least: f32, mut offer: impl FnMut(u64, BinTally)) {
    let count = column.bins();
    let filled = histogram[..count].iter().fold(BinTally::default(), |sum, &tally| sum.plus(tally));
    let other = histogram[usize::from(OTHER)];
    if !matches!(column, BinnedColumn::Category { .. }) {
        let mut low = BinTally::default();
        for bin in 1..count {
            low = low.plus(histogram[bin - 1]);
            offer(below(bin), low);
            offer(below(count) & !below(bin), filled.minus(low));
        }
    }
    let mut either_way = |bins: u64, part: BinTally| {
        offer(bins, part);
        offer(column.negation(bins), filled.plus(other).minus(part));
    };
    match column {
        BinnedColumn::Flag(_) => {}
        BinnedColumn::Scale { codes, .. } => {
            (2..codes.len()).for_each(|next| either_way(1 << (next - 1), histogram[next - 1]))
        }
        &BinnedColumn::Category { common, .. } => {
            (0..common).for_each(|bin| either_way(1 << bin, histogram[bin]));
            let mut order: SmallVec<[usize; BINS]> =
                (0..common).filter(|&bin| histogram[bin].gains + histogram[bin].losses > least).collect();
            order.sort_by(|&a, &b| histogram[a].purity().total_cmp(&histogram[b].purity()));
            for _ in 0..2 {
                let (mut bins, mut part) = (0, BinTally::default());
                for &bin in order.iter().take(count.div_ceil(2)) {
                    (bins, part) = (bins | 1 << bin, part.plus(histogram[bin]));
                    either_way(bins, part);
                }
                order.reverse();
            }
        }
    }
}

//! A column sorts objects into at most 64 bins, so a test on it is a `u64`: the mask of the bins that pass.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::problem::{ExampleIndex, Problem};
use super::single_values::{SingleValue, SingleValues};
use crate::learn::induction::evidence::cuts::{digits, position, roundest};
use crate::learn::induction::probes::tester::MOST_VALUES;
use crate::learn::induction::probes::thresholds::MOST_CODES;
use crate::learn::induction::{End, Hop, Probe};
use crate::model::{Comparator, Kind, Value};

pub const BINS: usize = 64;
/// The bin for no value, or for a value too rare to have its own bin. Only a negated test passes it.
pub const OTHER: u8 = 62;
/// The bin for a missing value, or a category that no example had. Every test is unknown on it.
pub const BLANK: u8 = 63;
/// About how many thresholds are spread over a scale, besides those that the rivals chose.
const SPREAD_CUTS: usize = 20;

/// In a feature with a long tail of values, a value counts as common only if it has `COMMON` examples.
const LONG_TAIL: usize = 16;
const COMMON: usize = 3;

pub enum BinnedColumn<'a> {
    /// Numbers or dates. Bin `n` lies between cuts `n - 1` and `n`. If `codes` is not empty, each bin holds one code.
    Scale { feature: &'a SingleValues, kind: Kind, cuts: Vec<Cut>, codes: Vec<Value> },
    /// Categories. `bins` maps every value of the examples to its bin. `values` are those with a bin of their own, the
    /// commonest first. New tests use only the first `common` of them, as a set of rarer values would just memorise
    /// examples.
    Category { feature: &'a SingleValues, values: Vec<Value>, common: usize, bins: FxHashMap<Value, u8> },
    /// Any other test. It fails in bin 0, and holds in bin 1.
    Flag(Probe),
}

#[derive(Clone, Copy)]
pub struct Cut {
    value: Value,
    at: f64,
    /// Whether the value itself lies above the cut.
    is_above: bool,
    /// The position of the nearest example above it.
    ceiling: f64,
    pub digits: u32,
}

impl Cut {
    fn new(value: Value, is_above: bool) -> Option<Cut> {
        Some(Cut { value, at: position(value)?, is_above, ceiling: f64::MAX, digits: digits(value) })
    }

    /// The cut that a test makes, and whether the test passes what lies below.
    fn of(end: &End) -> Option<(Cut, bool)> {
        let &End::Compares(comparator, value) = end else { return None };
        let cut = Cut::new(value, matches!(comparator, Comparator::Less | Comparator::AtLeast))?;
        Some((cut, matches!(comparator, Comparator::Less | Comparator::AtMost)))
    }

    fn is_under(&self, at: f64) -> bool {
        self.at < at || self.at == at && self.is_above
    }
}

impl<'a> BinnedColumn<'a> {
    /// Bins a feature's values. `favourites` are the rivals' tests, the most trusted first. `None` if the feature does
    /// not vary among the examples.
    pub fn of_feature(
        feature: &'a SingleValues,
        examples: &[ExampleIndex],
        favourites: &[&Probe],
    ) -> Option<BinnedColumn<'a>> {
        let known = examples.iter().filter_map(|&(object, _)| match feature.cells[object] {
            SingleValue::Known(value, at) => Some((at, value)),
            _ => None,
        });
        let kind = known.clone().next()?.1.kind();
        if let Some(points) =
            known.clone().map(|(at, value)| Some((at.filter(|_| value.kind() == kind)?, value))).collect()
        {
            return BinnedColumn::scale(feature, kind, points, favourites);
        }
        let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
        known.for_each(|(_, value)| *counts.entry(value).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let bin = |nth: usize| if nth < MOST_VALUES { nth as u8 } else { OTHER };
        let bins = counts.iter().enumerate().map(|(nth, &(value, _))| (value, bin(nth))).collect();
        counts.truncate(MOST_VALUES);
        let common = counts.partition_point(|&(_, count)| count >= COMMON || counts.len() < LONG_TAIL);
        let values = counts.iter().map(|&(value, _)| value).collect();
        (counts.len() > 1).then_some(BinnedColumn::Category { feature, values, common, bins })
    }

    fn scale(
        feature: &'a SingleValues,
        kind: Kind,
        mut points: Vec<(f64, Value)>,
        favourites: &[&Probe],
    ) -> Option<BinnedColumn<'a>> {
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut distinct = points.clone();
        distinct.dedup_by_key(|point| point.0);
        let between = |low: Value, high: Value| {
            let (cut, _) = roundest(low, high);
            Cut::new(cut, cut == high || kind == Kind::Date && cut != low)
        };
        let spread: Vec<Cut> = if distinct.len() <= SPREAD_CUTS {
            distinct.windows(2).filter_map(|pair| between(pair[0].1, pair[1].1)).collect()
        } else {
            let quantile = |nth: usize| points[nth * (points.len() - 1) / SPREAD_CUTS].1;
            (0..SPREAD_CUTS).filter_map(|nth| between(quantile(nth), quantile(nth + 1))).collect()
        };
        let chosen = favourites.iter().filter(|probe| *probe.path == [Hop::Forward(feature.name)]);
        let chosen = chosen.filter_map(|probe| Some(Cut::of(&probe.end)?.0));
        // Of the cuts that split the examples in the same way, keep the roundest.
        let mut cuts: BTreeMap<usize, Cut> = BTreeMap::new();
        for cut in spread.into_iter().chain(chosen) {
            let below = distinct.partition_point(|point| !cut.is_under(point.0));
            if (1..distinct.len()).contains(&below) && cuts.len() < usize::from(OTHER) - 1 {
                let cut = Cut { ceiling: distinct[below].0, ..cut };
                let kept = cuts.entry(below).or_insert(cut);
                *kept = if cut.digits <= kept.digits { cut } else { *kept };
            }
        }
        let are_codes = distinct.len() <= MOST_CODES && distinct.len() == cuts.len() + 1;
        let codes = if are_codes { distinct.iter().map(|point| point.1).collect() } else { Vec::new() };
        (!cuts.is_empty()).then(|| BinnedColumn::Scale { feature, kind, cuts: cuts.into_values().collect(), codes })
    }

    /// The first feature or concept on the column's path from the object.
    pub fn root(&self) -> Value {
        match self {
            BinnedColumn::Scale { feature, .. } | BinnedColumn::Category { feature, .. } => feature.name,
            BinnedColumn::Flag(probe) => probe.path[0].name(),
        }
    }

    /// How many bins it has, besides [`OTHER`] and [`BLANK`].
    pub fn bins(&self) -> usize {
        match self {
            BinnedColumn::Scale { cuts, .. } => cuts.len() + 1,
            BinnedColumn::Category { values, .. } => values.len(),
            BinnedColumn::Flag(_) => 2,
        }
    }

    /// The bin of each of these positions in [`Problem::objects`].
    pub fn cells(&self, objects: &[usize], problem: &Problem) -> Vec<u8> {
        let each = |bin: &dyn Fn(usize) -> u8| objects.iter().map(|&object| bin(object)).collect();
        match self {
            BinnedColumn::Scale { feature, kind, cuts, .. } => each(&|object| match feature.cells[object] {
                SingleValue::Known(value, Some(at)) if value.kind() == *kind => {
                    cuts.partition_point(|cut| cut.is_under(at)) as u8
                }
                SingleValue::Missing => BLANK,
                _ => OTHER,
            }),
            BinnedColumn::Category { feature, bins, .. } => each(&|object| match feature.cells[object] {
                SingleValue::Known(value, _) => bins.get(&value).copied().unwrap_or(BLANK),
                SingleValue::Missing => BLANK,
                SingleValue::Absent => OTHER,
            }),
            BinnedColumn::Flag(probe) => match problem.sides(probe) {
                Some((left, comparator, right)) => {
                    each(&|object| left.cells[object].versus(comparator, right.cells[object]))
                }
                None => each(&|object| problem.graph.holds(probe, problem.objects[object]).map_or(BLANK, u8::from)),
            },
        }
    }

    /// The bins that fail where `bins` pass.
    pub fn negation(&self, bins: u64) -> u64 {
        let other = u64::from(!matches!(self, BinnedColumn::Flag(_))) << OTHER;
        (below(self.bins()) | other) & !bins
    }

    /// The bins that pass `probe`, if it is a test of this column. A threshold moves to the next cut.
    pub fn passing(&self, probe: &Probe) -> Option<u64> {
        let among = |values: &[Value]| {
            let End::OneOf(set) = &probe.end else { return None };
            let bins = values.iter().enumerate().map(|(bin, value)| u64::from(set.contains(value)) << bin).sum();
            Some(if probe.negated { self.negation(bins) } else { bins })
        };
        match self {
            BinnedColumn::Flag(own) if own == probe => Some(0b10),
            BinnedColumn::Flag(own) => (own.opposite() == *probe).then_some(0b01),
            _ if *probe.path != [Hop::Forward(self.root())] => None,
            BinnedColumn::Category { values, .. } => among(values),
            BinnedColumn::Scale { cuts, codes, .. } => match Cut::of(&probe.end) {
                Some((cut, is_low)) if !probe.negated => {
                    let next = cuts.partition_point(|other| !cut.is_under(other.ceiling));
                    let low = below(next.min(cuts.len() - 1) + 1);
                    Some(if is_low { low } else { below(self.bins()) & !low })
                }
                _ if codes.is_empty() => None,
                _ => among(codes),
            },
        }
    }

    /// The inverse of [`BinnedColumn::passing`].
    pub fn probe(&self, bins: u64) -> Probe {
        let path = [Hop::Forward(self.root())].into();
        let one_of = |values: &[Value], negated: bool| {
            let named = values.iter().enumerate().filter(|(bin, _)| (bins >> bin & 1 == 1) != negated);
            let mut set: Vec<Value> = named.map(|(_, &value)| value).collect();
            set.sort();
            End::OneOf(set)
        };
        let negated = bins >> OTHER & 1 == 1;
        let end = match self {
            BinnedColumn::Flag(probe) => return if bins == 0b10 { probe.clone() } else { probe.opposite() },
            BinnedColumn::Category { values, .. } => one_of(values, negated),
            BinnedColumn::Scale { cuts, codes, .. } => match self.cut_of(bins) {
                Some(nth) => {
                    let under = if cuts[nth].is_above { Comparator::Less } else { Comparator::AtMost };
                    End::Compares(if bins & 1 == 1 { under } else { under.opposite() }, cuts[nth].value)
                }
                None => one_of(codes, negated),
            },
        };
        Probe { path, end, negated }
    }

    /// The position of the cut, if `bins` are all those on one side of it.
    pub fn cut_of(&self, bins: u64) -> Option<usize> {
        let low = if bins & 1 == 1 { bins } else { below(self.bins()) ^ bins };
        let count = low.count_ones() as usize;
        (matches!(self, BinnedColumn::Scale { .. }) && (1..self.bins()).contains(&count) && low == below(count))
            .then(|| count - 1)
    }
}

/// The mask of the first `bins` bins.
pub fn below(bins: usize) -> u64 {
    (1 << bins) - 1
}

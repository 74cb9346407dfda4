//! Every short path from the examples, shortest first, with where it leads.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::learn::induction::evidence::cost;
use crate::learn::induction::evidence::facts::{Links, links};
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows};
use crate::learn::induction::{Cap, Concept, End, Feature, Hop, Probe};
use crate::model::{Budget, Comparator, Kind, Result, Value};

const MOST_HOPS: usize = 4;
const MOST_PATHS: usize = 2_000;
/// How many ends a path may have for each object, on average, unless there are few objects.
const MOST_FAN_OUT: usize = 200;
/// How many objects all the paths together may visit.
const MOST_VISITS: usize = 20_000_000;
/// Only a feature with at most this many values is used as a filter in the middle of a path.
const MOST_VALUES_ON_THE_WAY: usize = 6;

/// A path, and its ends for each row.
pub struct PathEnds {
    pub path: Arc<[Hop]>,
    /// The path's description length, in nats.
    pub cost: f32,
    /// The rows for which it met a missing value.
    pub unsure: Bits,
    /// Whether it ends at objects, as opposed to plain values.
    pub at_objects: bool,
    ends: Vec<Value>,
    offsets: Vec<u32>,
}

impl PathEnds {
    pub fn ends(&self, row: usize) -> &[Value] {
        &self.ends[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Whether it is a column: one feature of the object itself, with at most one value.
    pub fn is_column(&self) -> bool {
        matches!(*self.path, [Hop::Forward(_)]) && self.offsets.windows(2).all(|pair| pair[1] - pair[0] <= 1)
    }

    /// The kind of its ends, if for the examples they are all numbers, or all dates.
    pub fn scale(&self, rows: &ExampleRows) -> Option<Kind> {
        let mut kinds = self.ends[..self.offsets[rows.labelled().len()] as usize].iter().map(|end| end.kind());
        let kind = kinds.next().filter(|kind| matches!(kind, Kind::Number | Kind::Date))?;
        kinds.all(|other| other == kind).then_some(kind)
    }

    pub fn is_narrowed(&self) -> bool {
        self.path.last().is_some_and(|hop| hop.narrows())
    }
}

pub struct Graph<'a> {
    moves: Vec<Move<'a>>,
    /// The objects: everything that has a concept or a feature.
    objects: FxHashSet<Value>,
}

enum Move<'a> {
    Forward(&'a Feature),
    Back(Value, Links),
    Is(&'a Concept),
    Has(&'a Feature, Value),
}

impl<'a> Graph<'a> {
    pub fn new(concepts: &[&'a Concept], features: &[&'a Feature], objects: FxHashSet<Value>) -> Graph<'a> {
        let (between_objects, plain): (Vec<&Feature>, Vec<&Feature>) =
            features.iter().partition(|feature| feature.pairs().any(|(_, value)| objects.contains(&value)));

        let mut moves: Vec<Move> = features.iter().map(|feature| Move::Forward(feature)).collect();
        moves.extend(concepts.iter().map(|concept| Move::Is(concept)));
        for feature in &between_objects {
            moves.push(Move::Back(feature.name, links(feature.pairs().map(|(subject, value)| (value, subject)))));
        }
        for feature in plain.into_iter().filter(|_| !between_objects.is_empty()) {
            let values: FxHashSet<Value> = feature.pairs().map(|(_, value)| value).collect();
            if values.len() <= MOST_VALUES_ON_THE_WAY {
                moves.extend(BTreeSet::from_iter(values).into_iter().map(|value| Move::Has(feature, value)));
            }
        }
        Graph { moves, objects }
    }

    /// Finds the paths, shortest first. Of paths that lead every row to the same values only the first is kept, except
    /// that every column is kept.
    pub fn explore(&self, rows: &ExampleRows, caps: &mut BTreeSet<Cap>, budget: &Budget) -> Result<Vec<PathEnds>> {
        let start = PathEnds {
            path: Arc::new([]),
            cost: 0.0,
            unsure: rows.none(),
            at_objects: true,
            ends: rows.objects.iter().map(|&(object, _)| object).collect(),
            offsets: (0..=rows.objects.len() as u32).collect(),
        };
        let fingerprint = |reach: &PathEnds| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one((&reach.ends, &reach.offsets, &reach.unsure))
        };
        let mut seen = FxHashSet::from_iter([fingerprint(&start)]);
        let mut found = vec![start];
        let (mut next, mut visits) = (0, 0);
        while let Some(from) = found.get(next) {
            next += 1;
            let hops = from.path.len();
            if hops == MOST_HOPS || !from.at_objects || hops == 1 && from.is_narrowed() {
                continue;
            }
            if hops > 0 && (found.len() > MOST_PATHS || visits > MOST_VISITS) {
                caps.insert(Cap::Paths { complete: hops });
                break;
            }
            let mut onward = Vec::new();
            let reached = Vec::from_iter(FxHashSet::from_iter(from.ends.iter().copied()));
            for step in self.moves.iter().filter(|step| step.may_follow(from)) {
                budget.check()?;
                visits += reached.len() / 4;
                if !reached.iter().any(|&object| !step.leads_to(&object).is_empty()) {
                    continue;
                }
                let Some(reach) = self.follow(from, step, rows, &mut visits) else {
                    caps.insert(Cap::FanOut(step.hop().name()));
                    continue;
                };
                if seen.insert(fingerprint(&reach)) || !reach.at_objects && hops == 0 {
                    onward.push(reach);
                }
            }
            let choice = (onward.len() as f32).ln();
            onward.iter_mut().for_each(|reach| reach.cost = from.cost + choice + cost::of_hop(reach.path[hops], hops));
            found.extend(onward);
        }
        found.remove(0);
        Ok(found)
    }

    pub fn feature(&self, name: Value) -> Option<&'a Feature> {
        self.moves.iter().find_map(|step| match *step {
            Move::Forward(feature) if feature.name == name => Some(feature),
            _ => None,
        })
    }

    /// Whether `probe` holds for `object`, which need not be a row. `None` if that depends on a missing value.
    pub fn holds(&self, probe: &Probe, object: Value) -> Option<bool> {
        let (mut ends, mut is_unsure) = (SmallVec::<[Value; 16]>::from_slice(&[object]), false);
        for &hop in probe.path.iter() {
            let step = self.moves.iter().find(|step| step.hop() == hop)?;
            is_unsure |= ends.iter().any(|&end| step.is_missing(end));
            ends = ends.iter().flat_map(|end| step.leads_to(end)).copied().collect();
            ends.sort_unstable_by_key(|end| end.bits());
            ends.dedup();
        }
        let any_compares = |comparator: Comparator, other: Value| {
            let is_comparable = |end: &&Value| !other.is_ordered() || end.kind() == other.kind();
            ends.iter()
                .filter(is_comparable)
                .any(|end| comparator.admits(end.compare(other).unwrap_or_else(|| end.cmp(&other))))
        };
        let is_met = match &probe.end {
            End::Anything => !ends.is_empty(),
            End::OneOf(values) => ends.iter().any(|end| values.contains(end)),
            End::NoneOf(values) => ends.iter().any(|end| !values.contains(end)),
            &End::Compares(comparator, value) => any_compares(comparator, value),
            &End::Versus(comparator, other) => {
                let other = self.feature(other)?;
                is_unsure |= other.missing.contains(&object);
                other.of(object).iter().any(|&value| any_compares(comparator, value))
            }
            End::Start => ends.contains(&object),
            End::NotStart => ends.iter().any(|&end| end != object),
            &End::AtLeast(least) => ends.len() >= least,
        };
        (is_met || !is_unsure).then_some(is_met != probe.negated)
    }

    /// Extends the path `from` by one hop. `None` if it would reach too many values.
    fn follow(&self, from: &PathEnds, step: &Move, rows: &ExampleRows, visits: &mut usize) -> Option<PathEnds> {
        let (mut ends, mut offsets, mut unsure) = (Vec::new(), vec![0], from.unsure.clone());
        let mut here = Vec::new();
        let limit = *visits + (MOST_FAN_OUT * rows.objects.len()).max(MOST_VISITS / 100);
        for (row, &(_, bit)) in rows.objects.iter().enumerate() {
            for object in from.ends(row) {
                here.extend_from_slice(step.leads_to(object));
                if step.is_missing(*object) {
                    rows::insert(&mut unsure, bit);
                }
            }
            *visits += from.ends(row).len() + here.len();
            if *visits > limit {
                return None;
            }
            // Sorting only serves to compare sets, so the cheapest order will do.
            here.sort_unstable_by_key(|value| value.bits());
            here.dedup();
            ends.append(&mut here);
            offsets.push(ends.len() as u32);
        }
        let path = from.path.iter().copied().chain([step.hop()]).collect();
        let at_objects = ends.iter().any(|end| self.objects.contains(end));
        Some(PathEnds { path, cost: 0.0, unsure, at_objects, ends, offsets })
    }
}

impl Move<'_> {
    fn may_follow(&self, reach: &PathEnds) -> bool {
        match self {
            Move::Forward(_) | Move::Back(..) => true,
            Move::Is(_) => !reach.is_narrowed(),
            // Filter only in the middle of a path. At its start or end, a plain test of the value is equivalent.
            Move::Has(..) => !reach.is_narrowed() && (1..MOST_HOPS - 1).contains(&reach.path.len()),
        }
    }

    fn leads_to<'s>(&'s self, object: &'s Value) -> &'s [Value] {
        let stay_if = |passes| if passes { std::slice::from_ref(object) } else { &[] };
        match self {
            Move::Forward(feature) => feature.of(*object),
            Move::Back(_, links) => links.get(object).map_or(&[], |subjects| subjects),
            Move::Is(concept) => stay_if(concept.members.contains(object)),
            Move::Has(feature, value) => stay_if(feature.of(*object).contains(value)),
        }
    }

    fn is_missing(&self, object: Value) -> bool {
        match self {
            Move::Forward(feature) | Move::Has(feature, _) => feature.missing.contains(&object),
            Move::Is(concept) => concept.missing.contains(&object),
            Move::Back(..) => false,
        }
    }

    fn hop(&self) -> Hop {
        match self {
            Move::Forward(feature) => Hop::Forward(feature.name),
            Move::Back(name, _) => Hop::Back(*name),
            Move::Is(concept) => Hop::Is(concept.name),
            Move::Has(feature, value) => Hop::Has(feature.name, *value),
        }
    }
}

//! The whole search: from evidence to weighted rule lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;

use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use super::list::Judge;
use super::paths::Graph;
use super::pool::Pool;
use super::rivals::{Contest, Rival};
use super::rows::{MOST_LABELS, Rows};
use super::search::MOST_RULES;
use super::tester::MOST_VALUES;
use super::{Accuracy, End, Evidence, Flaw, Hop, Probe, screening, validation};
use crate::model::{Budget, Result, RuleList, Value, Vote, Voter};

const SEARCHES: usize = 40;
/// Cross-validation makes do with fewer, so it errs on the low side.
const SEARCHES_A_FOLD: usize = 10;

/// A [`Vote`] whose tests are still probes, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub values: Vec<Value>,
    pub probes: Vec<Probe>,
    pub lists: Vec<RuleList>,
    pub strange: Vec<u32>,
    pub sure: u32,
    pub accuracy: Option<Accuracy>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
}

/// A limit that the search ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cap {
    /// It used a sample of so many examples.
    Labels(usize),
    /// It tried every path of up to so many hops, but not every longer one.
    Paths { complete: usize },
    /// It did not follow this feature where that led to too many objects.
    FanOut(Value),
    /// Each search tried only some of the tests.
    Tests,
    /// The leading list has as many rules as a list may.
    Rules(usize),
}

/// There must be at least one label. The result depends on the evidence alone, not on its order.
pub fn induce(evidence: &Evidence, budget: &Budget) -> Result<Found> {
    let rows = Rows::new(evidence);
    let mut caps = BTreeSet::new();
    caps.extend((evidence.labels.len() > MOST_LABELS).then_some(Cap::Labels(rows.labelled().len())));
    let (graph, left_out) = screened(evidence);
    let folds = validation::folds(&rows);
    let pool = Pool::new(&graph.explore(&rows, &mut caps, budget)?, &rows, &folds, budget)?;

    let capped = AtomicBool::new(false);
    let contests = folds.par_iter().enumerate().map(|(fold, training)| {
        let judge = Judge::new(&pool, &rows, training);
        let contest = Contest { judge: &judge, fold, budget, capped: &capped };
        let rivals = contest.rivals(if fold == 0 { SEARCHES } else { SEARCHES_A_FOLD })?;
        Ok((validation::trials(&judge, &rivals), rivals))
    });
    let (trials, rivals): (Vec<_>, Vec<_>) = contests.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let mut trials: Vec<_> = trials.into_iter().flatten().collect();
    let leader = &rivals[0][0].list;
    caps.extend(capped.into_inner().then_some(Cap::Tests));
    caps.extend((leader.len() >= MOST_RULES).then_some(Cap::Rules(MOST_RULES)));

    let (mut probes, lists) = lists(&pool, &rivals[0]);
    let read = lists[0].rules.iter().flat_map(|rule| &rule.tests).map(|&test| &probes[test as usize]);
    let strange = strange_values(evidence, read);
    let first = probes.len() as u32;
    probes.extend(strange);
    // With one outcome in all the examples, nothing shows where it ends.
    let sure = if rows.outcomes.len() == 1 { 2 * Vote::FULL_WEIGHT } else { validation::sure_margin(&mut trials) };
    let (strange, accuracy) = ((first..probes.len() as u32).collect(), validation::accuracy(&trials));
    Ok(Found { values: rows.outcomes, probes, lists, strange, sure, accuracy, left_out, caps })
}

fn screened(evidence: &Evidence) -> (Graph<'_>, Vec<(Value, Flaw)>) {
    let objects = evidence.objects();
    let flaws = (evidence.features.par_iter())
        .map(|feature| (feature.name, screening::of_feature(feature, evidence, &objects)))
        .chain(evidence.concepts.par_iter().map(|concept| (concept.name, screening::of_concept(concept, evidence))));
    let mut left_out: Vec<(Value, Flaw)> = flaws.filter_map(|(name, flaw)| Some((name, flaw?))).collect();
    left_out.sort_by_key(|&(name, _)| name);
    let is_sound = |name| left_out.iter().all(|&(other, _)| other != name);
    let mut concepts = Vec::from_iter(evidence.concepts.iter().filter(|concept| is_sound(concept.name)));
    let mut features = Vec::from_iter(evidence.features.iter().filter(|feature| is_sound(feature.name)));
    concepts.sort_by_key(|concept| concept.name);
    features.sort_by_key(|feature| feature.name);
    (Graph::new(&concepts, &features, objects), left_out)
}

/// The lists, and the tests that they use.
fn lists(pool: &Pool, rivals: &[Rival]) -> (Vec<Probe>, Vec<RuleList>) {
    let (mut probes, mut numbers) = (Vec::new(), BTreeMap::new());
    let mut number = |&test: &u32| {
        let probe = &pool.tests[test as usize].probe;
        *numbers.entry(probe).or_insert_with(|| {
            probes.push(probe.clone());
            probes.len() as u32 - 1
        })
    };
    let lists = rivals.iter().map(|rival| {
        let rules = rival.votes.iter().enumerate().map(|(at, &(value, weight))| {
            let mut tests = rival.list.get(at).map(|rule| rule.tests.to_vec()).unwrap_or_default();
            tests.sort_by_key(|&test| &pool.tests[test as usize].probe);
            Voter { tests: tests.iter().map(&mut number).collect(), value: value as u32, weight }
        });
        RuleList { weight: rival.weight, rules: rules.collect() }
    });
    let lists = lists.collect();
    (probes, lists)
}

/// For each column of categories that `read` tests: that it has a value which no example had.
fn strange_values<'a>(evidence: &Evidence, read: impl Iterator<Item = &'a Probe>) -> Vec<Probe> {
    let columns: BTreeSet<Value> = read
        .filter_map(|probe| match (&*probe.path, &probe.end) {
            (&[Hop::Forward(name)], End::OneOf(values)) if !values[0].is_ordered() => Some(name),
            _ => None,
        })
        .collect();
    let probes = columns.into_iter().filter_map(|name| {
        let feature = evidence.features.iter().find(|feature| feature.name == name)?;
        let seen: FxHashSet<Value> =
            evidence.labels.iter().flat_map(|&(object, _)| feature.of(object)).copied().collect();
        let end = End::NoneOf(Vec::from_iter(BTreeSet::from_iter(seen.iter().copied())));
        (seen.len() <= MOST_VALUES).then(|| Probe { path: [Hop::Forward(name)].into(), end, negated: false })
    });
    probes.collect()
}

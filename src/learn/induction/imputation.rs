//! Learning from a feature that the expert has given for only some of the examples, by stochastic EM.
//!
//! A list is first learned from the examples that have a value. Each other example then gets a guess: a value that is
//! usual for its outcome, and with which that list gives its outcome. The list is learned again from all the examples,
//! and the guesses are drawn again. The guesses serve the search alone, and never leave this file.

use fastrand::Rng;
use smallvec::SmallVec;

use super::found::search;
use super::probes::paths::Graph;
use super::{End, Evidence, Feature, Found, FoundRule, Probe};
use crate::model::{Budget, Result, Value};

/// How often the guesses are drawn.
const ROUNDS: usize = 3;
/// A feature that lacks no more than this share of its values is searched as it is.
const FEW_BLANKS: f64 = 0.2;
/// The guesses are drawn from at most this many values, spread evenly over the answers.
const MOST_VALUES: usize = 8;
/// The chance that the list gets an example wrong even with the right value.
const LIST_ERROR: f64 = 0.05;
/// Smoothing: the probability that is added to every value.
const UNSEEN: f64 = 0.02;

/// Learns the list. There must be at least one label. The result depends on the evidence alone, not on its order.
pub fn induce(evidence: &Evidence, budget: &Budget) -> Result<Found> {
    let mut sparse = Vec::from_iter((0..evidence.features.len()).filter_map(|at| SparseFeature::new(evidence, at)));
    if sparse.is_empty() {
        return search(evidence, budget);
    }
    sparse.sort_by_key(|feature| evidence.features[feature.position].name);
    let (mut filled, mut rng) = (evidence.clone(), Rng::with_seed(0));
    for feature in &mut sparse {
        let missing = &evidence.features[feature.position].missing;
        let mut answered = filled.clone();
        answered.labels.retain(|(object, _)| !missing.contains(object));
        feature.guess(&mut filled, &search(&answered, budget)?.rules, &mut rng);
    }
    let mut found = search(&filled, budget)?;
    for _ in 1..ROUNDS {
        sparse.iter_mut().for_each(|feature| feature.guess(&mut filled, &found.rules, &mut rng));
        found = search(&filled, budget)?;
    }

    // The guesses were made to fit the outcomes, so they must not make a rule sure.
    let is_guessed = |name| sparse.iter().any(|feature| evidence.features[feature.position].name == name);
    let reads_guess = |probe: &Probe| {
        probe.path.iter().any(|hop| is_guessed(hop.name()))
            || matches!(probe.end, End::Versus(_, other) if is_guessed(other))
    };
    let first =
        found.rules.iter().position(|rule| rule.when.iter().chain(rule.sure_if.iter().flatten()).any(reads_guess));
    let Some(first) = first else { return search(evidence, budget) };
    found.rules[first..].iter_mut().for_each(|rule| rule.sure_if.clear());
    Ok(found)
}

/// All of one object's values for a feature. It is empty if the expert said that there is none.
type Held = SmallVec<[Value; 2]>;

struct SparseFeature {
    /// In [`Evidence::features`].
    position: usize,
    values: Vec<Held>,
    blanks: Vec<Blank>,
}

/// An example that lacks the value.
struct Blank {
    object: Value,
    outcome: Value,
    /// For each of the feature's `values`: its share among the answers for this outcome.
    prior: Vec<f64>,
    /// For each value: how well the lists so far explain the outcome with it.
    fit: Vec<f64>,
}

impl SparseFeature {
    /// `None` unless the feature was elicited for the examples themselves, and many of them lack it.
    fn new(evidence: &Evidence, position: usize) -> Option<SparseFeature> {
        let feature = Some(&evidence.features[position]).filter(|feature| feature.is_elicited)?;
        let (mut blank, answered): (Vec<_>, Vec<_>) =
            evidence.labels.iter().copied().partition(|(object, _)| feature.missing.contains(object));
        let is_given = answered.iter().any(|(object, _)| feature.values.contains_key(object));
        if !is_given || blank.len() as f64 <= FEW_BLANKS * evidence.labels.len() as f64 {
            return None;
        }
        let mut answers =
            Vec::from_iter(answered.iter().map(|&(object, outcome)| (Held::from(feature.of(object)), outcome)));
        answers.sort();
        let groups = value_groups(&answers);
        blank.sort();
        let blanks = blank.into_iter().map(|(object, outcome)| {
            let count = |answers: &[(Held, Value)]| answers.iter().filter(|answer| answer.1 == outcome).count() as f64;
            let all = count(&answers).max(1.0);
            let prior = groups.iter().map(|group| count(group) / all + UNSEEN).collect();
            Blank { object, outcome, prior, fit: vec![1.0; groups.len()] }
        });
        let values = groups.iter().map(|group| group[group.len() / 2].0.clone()).collect();
        Some(SparseFeature { position, values, blanks: blanks.collect() })
    }

    /// Draws a value for each blank into `evidence`, favouring those with which `rules` give its outcome.
    fn guess(&mut self, evidence: &mut Evidence, rules: &[FoundRule], rng: &mut Rng) {
        for (nth, value) in self.values.iter().enumerate() {
            self.blanks.iter().for_each(|blank| fill(&mut evidence.features[self.position], blank.object, value));
            let (concepts, features) = (Vec::from_iter(&evidence.concepts), Vec::from_iter(&evidence.features));
            let graph = Graph::new(&concepts, &features, evidence.objects());
            for blank in &mut self.blanks {
                let holds = |probe| graph.holds(probe, blank.object) == Some(true);
                let given = rules.iter().find(|rule| rule.when.iter().all(holds)).map(|rule| rule.value);
                // Earlier lists count for less.
                blank.fit[nth] = blank.fit[nth].sqrt() * if given == Some(blank.outcome) { 1.0 } else { LIST_ERROR };
            }
        }
        for Blank { object, prior, fit, .. } in &self.blanks {
            let weights = Vec::from_iter(prior.iter().zip(fit).map(|(prior, fit)| prior * fit));
            let mut left = rng.f64() * weights.iter().sum::<f64>();
            let drawn = weights.iter().position(|weight| {
                left -= weight;
                left < 0.0
            });
            fill(&mut evidence.features[self.position], *object, &self.values[drawn.unwrap_or(0)]);
        }
    }
}

/// Splits the sorted answers by value; or, if there are too many values, into groups of equal size.
fn value_groups(answers: &[(Held, Value)]) -> Vec<&[(Held, Value)]> {
    let distinct = Vec::from_iter(answers.chunk_by(|one, other| one.0 == other.0));
    if distinct.len() <= MOST_VALUES { distinct } else { answers.chunks(answers.len().div_ceil(MOST_VALUES)).collect() }
}

fn fill(feature: &mut Feature, object: Value, held: &Held) {
    feature.missing.remove(&object);
    match held.is_empty() {
        true => feature.values.remove(&object),
        false => feature.values.insert(object, held.clone()),
    };
}

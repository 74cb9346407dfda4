//! The whole method: from evidence to one rule list.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::bins::problem::Problem;
use super::fold::Fold;
use super::probes::paths::Graph;
use super::rivals::search::MOST_RULES;
use super::teachers::diagnosis::Diagnosis;
use super::teachers::validation::{self, HeldOutExample};
use super::{Evidence, Flaw, Probe};
use crate::model::{Budget, Result, Value};

/// The most undecided objects that are added as unlabelled rows, to show the student what it will have to decide.
pub(super) const MOST_UNDECIDED: usize = 1_500;

/// The list, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The first rule whose `when` certainly holds decides. The last rule has an empty `when`.
    pub rules: Vec<FoundRule>,
    /// Each example that cross-validation held out, with the value that a list learned without it gave it.
    /// `None` is an unknown decision.
    pub held_out: Vec<(Value, Option<Value>)>,
    /// If examples wait for the value of an elicited feature: the chance that the list is right once that is known.
    pub once_known: Option<f32>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
}

impl Found {
    pub fn reads(&self, name: Value) -> bool {
        self.rules.iter().flat_map(|rule| &rule.when).any(|probe| probe.reads(name))
    }

    /// The value of the first rule that certainly applies.
    pub(super) fn leaning(&self, graph: &Graph, object: Value) -> Option<Value> {
        graph.first_rule(self.rules.iter().map(|rule| &rule.when), object).map(|at| self.rules[at].value)
    }

    /// Whether a missing value hides if an earlier rule gives another value.
    pub(super) fn is_unknown(&self, graph: &Graph, object: Value) -> bool {
        let Some(at) = graph.first_rule(self.rules.iter().map(|rule| &rule.when), object) else { return true };
        let might_apply = |rule: &FoundRule| rule.when.iter().all(|probe| graph.holds(probe, object) != Some(false));
        self.rules[..at].iter().any(|rule| rule.value != self.rules[at].value && might_apply(rule))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundRule {
    pub when: Vec<Probe>,
    pub value: Value,
    /// Where the rule's decision is sure, as an OR of ANDs of probes: `[]` is never, and `[[]]` is always.
    pub sure_if: Vec<Vec<Probe>>,
}

/// A limit that the search ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cap {
    /// It used only a sample of this many examples.
    Labels(usize),
    /// It tried every path of up to `complete` hops, but not every longer one.
    Paths { complete: usize },
    /// It did not follow this feature where that led to too many objects.
    FanOut(Value),
    /// Each search tried only some of the tests.
    Tests,
    /// The list has as many rules as a list may.
    Rules(usize),
}

/// Learns one list from the evidence as it is, blanks included.
pub(super) fn search(evidence: &Evidence, budget: &Budget) -> Result<Found> {
    let problem = Problem::new(evidence, &evidence.undecided, 0..=MOST_UNDECIDED, validation::folds, budget)?;
    let folds = (0..problem.folds.len()).into_par_iter().with_max_len(1).map(|nth| Fold::new(&problem, nth));
    let folds: Vec<Fold> = folds.collect::<Result<_>>()?;
    let held_out_examples: Vec<HeldOutExample> = folds.iter().flat_map(Fold::held_out_examples).collect();
    let diagnosis = Diagnosis::new(&problem, &folds[0].teachers, &held_out_examples);
    let decide = |fold: &Fold| fold.decide_held_out(&diagnosis);
    let (rules, held_out) = rayon::join(
        || folds[0].rules(&diagnosis),
        || folds[1..].par_iter().with_max_len(1).map(decide).collect::<Result<Vec<_>>>(),
    );
    let (rules, mut held_out) = (rules?, held_out?.concat());
    held_out.sort_unstable();
    let mut caps = problem.caps.clone();
    caps.extend(problem.capped.load(Ordering::Relaxed).then_some(Cap::Tests));
    caps.extend((rules.len() > MOST_RULES).then_some(Cap::Rules(MOST_RULES)));
    Ok(Found { rules, held_out, once_known: None, left_out: problem.left_out.clone(), caps })
}

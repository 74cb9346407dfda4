//! The evidence, made ready for learning.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::AtomicBool;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::single_values::{SingleValue, SingleValues};
use crate::learn::induction::evidence::rows::{self, Bits, ExampleRows, MOST_LABELS};
use crate::learn::induction::evidence::screening;
use crate::learn::induction::probes::paths::Graph;
use crate::learn::induction::probes::pool::Pool;
use crate::learn::induction::rivals::contest::{Contest, Rival};
use crate::learn::induction::rivals::list::ListScorer;
use crate::learn::induction::{Cap, End, Evidence, Flaw, Hop, Probe};
use crate::model::{Budget, Comparator, Result, Value};

/// Tests on relational data follow paths and are slow, so the sample of unlabelled objects is this many times smaller.
const GRAPH_THINNING: usize = 5;
/// Up to this many examples in relational data are assumed to be picked to illustrate a concept, not sampled at random.
const FEW_EXAMPLES: usize = 60;

pub struct Problem<'a> {
    pub rows: ExampleRows,
    /// The training sets: first all the rows, then the training rows of each cross-validation fold.
    pub folds: Vec<Bits>,
    /// The examples, in the order of `rows`, and then a sample of other objects.
    pub objects: Vec<Value>,
    pub graph: Graph<'a>,
    pub pool: Pool,
    pub readings: Vec<SingleValues>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
    /// Set when a search had more tests than it could try.
    pub capped: AtomicBool,
    pub budget: &'a Budget,
}

/// An object and its label, as positions in [`Problem::objects`] and [`ExampleRows::outcomes`].
pub type ExampleIndex = (usize, usize);

impl<'a> Problem<'a> {
    /// Samples the unlabelled objects from `others`. The sample's size lies in the range `wanted`.
    pub fn new(
        evidence: &'a Evidence,
        others: &[Value],
        wanted: RangeInclusive<usize>,
        folds: impl FnOnce(&ExampleRows) -> Vec<Bits>,
        budget: &'a Budget,
    ) -> Result<Problem<'a>> {
        let rows = ExampleRows::new(evidence);
        let mut caps = BTreeSet::new();
        caps.extend((evidence.labels.len() > MOST_LABELS).then_some(Cap::Labels(rows.labelled().len())));
        let (graph, left_out) = screened(evidence);
        let folds = folds(&rows);
        let reaches = graph.explore(&rows, &mut caps, budget)?;
        let pool = Pool::new(&reaches, &rows, &folds, budget)?;
        let sample = (wanted.end() / if pool.is_relational { GRAPH_THINNING } else { 1 }).max(*wanted.start());
        let objects =
            Vec::from_iter(rows.labelled().iter().map(|&(object, _)| object).chain(rows::sample(others, sample)));
        let columns = reaches.par_iter().filter(|reach| reach.is_column());
        budget.check_memory(columns.clone().count() * objects.len() * size_of::<SingleValue>())?;
        let readings = columns
            .filter_map(|reach| SingleValues::new(graph.feature(reach.path[0].name())?, !reach.at_objects, &objects))
            .collect();
        Ok(Problem {
            rows,
            folds,
            objects,
            graph,
            pool,
            readings,
            left_out,
            caps,
            capped: AtomicBool::new(false),
            budget,
        })
    }

    /// The positions in `objects` of the unlabelled objects.
    pub fn others(&self) -> Range<usize> {
        self.rows.labelled().len()..self.objects.len()
    }

    /// What a probe compares, if it compares two columns.
    pub fn sides(&self, probe: &Probe) -> Option<(&SingleValues, Comparator, &SingleValues)> {
        let (&[Hop::Forward(left)], &End::Versus(comparator, right)) = (&*probe.path, &probe.end) else { return None };
        let readings = |name| self.readings.iter().find(|readings| readings.name == name);
        Some((readings(left)?, comparator, readings(right)?))
    }

    /// Whether the data is relational and has few examples. Synthetic rows and trees would then mislead.
    pub fn is_sparse_graph(&self) -> bool {
        self.pool.is_relational && self.rows.labelled().len() <= FEW_EXAMPLES
    }

    /// The examples that a fold learns from, and those that it holds out.
    pub fn examples(&self, fold: usize) -> (Vec<ExampleIndex>, Vec<ExampleIndex>) {
        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for (object, &(_, bit)) in self.rows.labelled().iter().enumerate() {
            let side = if rows::contains(&self.folds[fold], bit) { &mut training } else { &mut held_out };
            side.push((object, self.rows.outcome_at(bit)));
        }
        (training, held_out)
    }

    pub fn rivals(&self, fold: usize, searches: usize) -> Result<Vec<Rival>> {
        let scorer = ListScorer::new(&self.pool, &self.rows, &self.folds[fold]);
        Contest { scorer: &scorer, fold, budget: self.budget, capped: &self.capped }.rivals(searches)
    }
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

//! Active learning: the objects whose labels would teach the most.

use super::Evidence;
use super::bins::column::{BLANK, BinnedColumn};
use super::bins::problem::Problem;
use super::bins::table::BinnedTable;
use super::teachers::blend::{Blend, Probabilities, TEACHERS, Teachers, TeachingEffort, VOTE_ALONE, likeliest};
use crate::model::{Budget, Result, Value};

/// Only a sample of this many candidates is scored, unless more questions are asked for.
const MOST_WEIGHED: usize = 10_000;
/// The first questions, up to this many, are chosen to differ from each other and from up to this many examples.
const MOST_SPREAD: usize = 200;

/// Those first questions are chosen from this many of the most uncertain candidates.
const CONTENDERS: usize = 600;
/// A row closer than this to a labelled row is partly redundant, and scores lower.
const NEAR: f32 = 0.2;
const COMPARED_COLUMNS: usize = 20;
/// Fixed weights for the teachers. Actively chosen labels are a biased sample, so cross-validation cannot set them.
const ASKING_BLEND: Blend = [0.45, 0.25, 0.15, 0.15, 0.0];

/// An object worth asking about.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub object: Value,
    /// The teachers' probability for each outcome, the likeliest first.
    pub probabilities: Vec<(Value, f32)>,
}

/// Up to `most` of the `candidates`, first those whose labels would teach the most. There must be at least one label.
pub fn most_telling(evidence: &Evidence, candidates: &[Value], most: usize, budget: &Budget) -> Result<Vec<Doubt>> {
    if candidates.is_empty() || most == 0 {
        return Ok(Vec::new());
    }
    let problem = Problem::new(evidence, candidates, most..=MOST_WEIGHED, |rows| vec![rows.select(|_| true)], budget)?;
    let (examples, _) = problem.examples(0);
    let effort = TeachingEffort { synthetic: 0, ..TeachingEffort::full(&problem) };
    let teachers = Teachers::new(&problem, 0, &examples, &Vec::from_iter(problem.others()), effort)?;
    let probabilities = teachers.blended(if problem.is_sparse_graph() { VOTE_ALONE } else { ASKING_BLEND });
    let table = &teachers.table;
    let question = |row| RankedObject { row, doubt: doubt(&teachers, &probabilities, row), novelty: NEAR };
    let mut waiting = Vec::from_iter(problem.others().map(question));
    waiting.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
    let mut rest = waiting.split_off(waiting.len().min(CONTENDERS));
    for example in (0..examples.len()).step_by(examples.len().div_ceil(MOST_SPREAD)) {
        waiting.iter_mut().for_each(|question| question.meet(table, example));
    }
    let mut asked = Vec::new();
    while asked.len() < most.min(MOST_SPREAD)
        && let Some(best) = (0..waiting.len()).rev().max_by(|&a, &b| waiting[a].worth().total_cmp(&waiting[b].worth()))
    {
        budget.check()?;
        let chosen = waiting.remove(best);
        waiting.iter_mut().for_each(|question| question.meet(table, chosen.row));
        asked.push(chosen);
    }
    asked.append(&mut waiting);
    asked.append(&mut rest);
    let doubts = asked.iter().take(most).map(|&RankedObject { row, .. }| {
        let mut probabilities =
            Vec::from_iter(problem.rows.outcomes.iter().copied().zip(probabilities.of(row).iter().copied()));
        probabilities.sort_by(|a, b| b.1.total_cmp(&a.1));
        Doubt { object: problem.objects[row], probabilities }
    });
    Ok(doubts.collect())
}

/// A row's uncertainty: how close the two likeliest outcomes are, plus how much the teachers disagree.
fn doubt(teachers: &Teachers, probabilities: &Probabilities, row: usize) -> f32 {
    let probabilities = probabilities.of(row);
    let first = likeliest(probabilities);
    let second =
        (0..probabilities.len()).filter(|&other| other != first).map(|other| probabilities[other]).fold(0.0, f32::max);
    let gaps =
        teachers.opinions.iter().flat_map(|own| own.of(row).iter().zip(probabilities)).map(|(a, b)| (a - b).abs());
    // Above zero, so that novelty still counts where there is no doubt.
    1.01 - (probabilities[first] - second) + gaps.sum::<f32>() / TEACHERS as f32
}

struct RankedObject {
    row: usize,
    doubt: f32,
    /// The distance to the nearest row that is labelled or already asked about, up to [`NEAR`].
    novelty: f32,
}

impl RankedObject {
    fn worth(&self) -> f32 {
        self.doubt * self.novelty
    }

    fn meet(&mut self, table: &BinnedTable, other: usize) {
        self.novelty = self.novelty.min(1e-3 + distance(table, self.row, other));
    }
}

/// The distance between two rows, from 0 to 1, over the columns that the rivals test most. A blank in `row` counts as
/// no difference.
fn distance(table: &BinnedTable, row: usize, other: usize) -> f32 {
    let columns = table.columns.iter().zip(&table.cells).take(COMPARED_COLUMNS);
    let count = columns.len().max(1);
    let gaps = columns.map(|(column, cells)| match (column, cells[row], cells[other]) {
        (_, BLANK, _) => 0.0,
        (BinnedColumn::Scale { cuts, .. }, own, other) => (f32::from(own.abs_diff(other)) / cuts.len() as f32).min(1.0),
        (_, own, other) => f32::from(own != other),
    });
    gaps.sum::<f32>() / count as f32
}

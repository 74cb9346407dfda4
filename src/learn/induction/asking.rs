//! Active learning: the objects whose labels would teach the most.

use super::column::{BLANK, Column};
use super::problem::Problem;
use super::table::Table;
use super::teachers::{Effort, Teachers};
use super::{Evidence, rows};
use crate::model::{Budget, Result, Value};

/// A sample of so many candidates is weighed, unless more are asked for.
const MOST_WEIGHED: usize = 10_000;
/// So many of the first questions are kept apart from one another.
const MOST_SPREAD: usize = 200;

/// An object worth asking about.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub object: Value,
    /// The teachers' chance for each outcome, the likeliest first.
    pub chances: Vec<(Value, f32)>,
}

/// Up to `most` of the `candidates`, first those whose labels would teach the most. There must be at least one label.
pub fn most_telling(evidence: &Evidence, candidates: &[Value], most: usize, budget: &Budget) -> Result<Vec<Doubt>> {
    let candidates = rows::sample(candidates.to_vec(), MOST_WEIGHED.max(most));
    if candidates.is_empty() || most == 0 {
        return Ok(Vec::new());
    }
    let problem = Problem::new(evidence, |rows| vec![rows.select(|_| true)], budget)?;
    let (examples, _) = problem.examples(0);
    let teachers = Teachers::new(&problem, 0, &examples, &candidates, Effort { searches: 40, trees: 60, made_up: 0 })?;
    let chances = teachers.blended([0.4_f32, 0.3_f32, 0.3_f32, 0.0_f32, 0.0_f32]);
    let (table, first) = (&teachers.table, examples.len());
    let ranked = |row: usize| {
        let mut ranked = Vec::from_iter(problem.rows.outcomes.iter().copied().zip(chances.of(row).iter().copied()));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    };
    let doubt = |row: usize| match ranked(row)[..] {
        [(_, best), (_, next), ..] => 1.01 - (best - next),
        _ => 1.0,
    };
    let mut waiting: Vec<Question> =
        (first..table.len).map(|row| Question { row, doubt: doubt(row), novelty: 1.0 }).collect();
    waiting.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
    let mut rest = waiting.split_off(waiting.len().min(10 * MOST_SPREAD));
    for example in (0..first).step_by(first.div_ceil(MOST_SPREAD)) {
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
    let doubts =
        asked.iter().map(|question| Doubt { object: candidates[question.row - first], chances: ranked(question.row) });
    Ok(doubts.take(most).collect())
}

struct Question {
    row: usize,
    /// How close the two likeliest outcomes are.
    doubt: f32,
    /// The distance to the nearest row that is labelled or already asked about.
    novelty: f32,
}

impl Question {
    fn worth(&self) -> f32 {
        self.doubt * self.novelty.min(0.2_f32)
    }

    fn meet(&mut self, table: &Table, other: usize) {
        let gaps = table.columns.iter().zip(&table.cells).map(|(column, cells)| {
            match (column, cells[self.row], cells[other]) {
                (_, BLANK, _) => 0.0,
                (Column::Scale { cuts, .. }, own, other) => {
                    (f32::from(own.abs_diff(other)) / cuts.len() as f32).min(1.0)
                }
                (_, own, other) => f32::from(own != other),
            }
        });
        self.novelty = self.novelty.min(1e-3 + gaps.sum::<f32>() / table.columns.len().max(1) as f32);
    }
}

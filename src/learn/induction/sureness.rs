//! Where each rule of the list is `sure`: the parts of its rows in which the teachers expect few errors.

use super::growing::{Conditions, Grower, Stake};
use super::rows::{self, ones};
use super::student::{Examiner, Graded};
use super::teachers::Chances;
use super::validation::{Diagnosis, Signal};
use crate::model::{Budget, Result};

const MOST_ALTERNATIVES: usize = 3;

/// For each rule, the conjunctions of which any one makes it sure.
pub fn sure_parts(
    examiner: &Examiner,
    student: &Graded,
    chances: &Chances,
    diagnosis: &Diagnosis,
    budget: &Budget,
) -> Result<Vec<Vec<Conditions>>> {
    if student.list.len() == 1 {
        // Nothing shows where the one outcome ends.
        return Ok(vec![Vec::new()]);
    }
    let table = examiner.table;
    let tolerated = 0.08_f32;
    let price = 0.006_f32 * rows::count(&examiner.counted) as f32;
    let mut grower = Grower { table, columns: (0..table.columns.len()).collect(), price, blank_cost: 0.0, work: 0 };
    let mut parts = Vec::new();
    for (at, rule) in student.list.iter().enumerate() {
        budget.check()?;
        let mut decided = examiner.past(&student.list[..at]);
        rows::keep(&mut decided, &rule.passing);
        rows::remove(&mut decided, &student.decisions.unknown);
        let (right, all) = examiner.record(&decided, rule.outcome);
        if diagnosis.signal == Signal::Plain && (all - right) as f32 + 0.25 <= 0.03_f32 * all as f32 {
            parts.push(vec![Conditions::new()]);
            continue;
        }
        let risk = |row: usize| match table.labels.get(row) {
            Some(&label) if label != rule.outcome => 1.0,
            _ => diagnosis.calibration.risk(chances.of(row)[rule.outcome]),
        };
        let stakes = ones(&decided).map(|row| (row as u32, 1.0 - risk(row) / tolerated)).collect();
        parts.push(alternatives(&mut grower, stakes));
    }
    Ok(parts)
}

fn alternatives(grower: &mut Grower, mut stakes: Vec<Stake>) -> Vec<Conditions> {
    let whole: f32 = stakes.iter().map(|&(_, gain)| gain).sum();
    let (mut alternatives, mut gained) = (Vec::new(), 0.0);
    while alternatives.len() < MOST_ALTERNATIVES {
        let grown = [0.0, 1.0].into_iter().filter_map(|focus| grower.grow(&stakes, focus));
        let best = grown.max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((gain, tests)) = best.filter(|(gain, tests)| *gain > 0.0 && !tests.is_empty()) else { break };
        stakes.retain(|&(row, _)| !tests.iter().all(|&test| grower.table.passes(row as usize, test)));
        gained += gain;
        alternatives.push(tests);
    }
    if whole > gained { vec![Conditions::new()] } else { alternatives }
}

//! Finds where each rule of the list is `sure`: the subsets of its rows in which the teachers expect few errors.

use super::grading::{Examiner, Graded};
use super::growing::{BinTests, Grower, Stake};
use crate::learn::induction::bins::column::below;
use crate::learn::induction::bins::table::{BinTest, BinnedTable};
use crate::learn::induction::evidence::rows::{self, ones};
use crate::learn::induction::teachers::blend::Probabilities;
use crate::learn::induction::teachers::diagnosis::{Diagnosis, Signal};
use crate::model::{Budget, Result};

/// The target error rate among sure decisions, and the highest probability of error for any one of them.
const MEAN_RISK: f32 = 0.035;
const MOST_RISK: f32 = 0.11;
/// The share of its own examples that a rule may get wrong, and still be sure everywhere.
const MOST_ERRORS: f32 = 0.05;
/// The share of the rows that a test must make sure, to be worth adding.
const PRICE: f32 = 0.006;
const MOST_ALTERNATIVES: usize = 3;

/// For each rule, the conjunctions of which any one makes it sure.
pub fn sure_parts(
    examiner: &Examiner,
    student: &Graded,
    probabilities: &Probabilities,
    diagnosis: &Diagnosis,
    budget: &Budget,
) -> Result<Vec<Vec<BinTests>>> {
    if student.list.len() == 1 {
        // A list with only a default rule is never sure: nothing shows where its outcome stops applying.
        return Ok(vec![Vec::new()]);
    }
    let table = examiner.table;
    let risks = ones(&examiner.counted)
        .map(|row| diagnosis.calibration.risk(probabilities.of(row)[student.decisions.leaning(row)]));
    let tolerated = tolerance(risks.collect());
    let price = PRICE * rows::count(&examiner.counted) as f32;
    let mut grower = Grower { table, columns: (0..table.columns.len()).collect(), price, blank_cost: 0.0, work: 0 };
    let mut parts = Vec::new();
    for (at, rule) in student.list.iter().enumerate() {
        budget.check()?;
        let mut decided = examiner.past(&student.list[..at]);
        rows::keep(&mut decided, &rule.passing);
        rows::remove(&mut decided, &student.decisions.unknown);
        // If a plain list explains the labels, a rule with few enough errors on its examples is sure wherever it
        // applies.
        let (right, all) = examiner.record(&decided, rule.outcome);
        if diagnosis.signal == Signal::Plain && (all - right) as f32 + 0.25 <= MEAN_RISK * all as f32 {
            parts.push(vec![BinTests::new()]);
            continue;
        }
        let risk = |row: usize| match table.labels.get(row) {
            Some(&label) if label != rule.outcome => 1.0,
            _ => diagnosis.calibration.risk(probabilities.of(row)[rule.outcome]),
        };
        let stakes = ones(&decided).map(|row| (row as u32, 1.0 - risk(row) / tolerated)).collect();
        // Whatever the teachers expect, a rule that is seen to err is not sure as a whole.
        let may_be_whole = (all - right) as f32 <= MOST_ERRORS * all as f32;
        let mut sure = without_redundancy(table, &decided, alternatives(&mut grower, stakes, may_be_whole));
        sure.retain(|tests| may_be_whole || !tests.is_empty());
        parts.push(sure);
    }
    Ok(parts)
}

/// The highest risk that a sure row may run, so that the mean over all such rows stays low.
fn tolerance(mut risks: Vec<f32>) -> f32 {
    risks.sort_unstable_by(f32::total_cmp);
    let mut slack = 0.0;
    let first_too_many = risks.into_iter().find(|risk| {
        slack += MEAN_RISK - risk;
        slack < 0.0
    });
    first_too_many.unwrap_or(1.0).min(MOST_RISK)
}

fn alternatives(grower: &mut Grower, mut stakes: Vec<Stake>, may_be_whole: bool) -> Vec<BinTests> {
    let whole: f32 = stakes.iter().map(|&(_, gain)| gain).sum();
    let (mut alternatives, mut gained) = (Vec::<BinTests>::new(), 0.0);
    while alternatives.len() < MOST_ALTERNATIVES {
        let grown = [0.0, 1.0].into_iter().filter_map(|focus| grower.grow(&stakes, focus));
        let best = grown.max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((gain, tests)) = best.filter(|(gain, tests)| *gain > 0.0 && !tests.is_empty()) else { break };
        if alternatives.iter().any(|other| are_opposites(grower.table, other, &tests)) {
            break;
        }
        stakes.retain(|&(row, _)| !tests.iter().all(|&test| grower.table.passes(row as usize, test)));
        gained += gain;
        alternatives.push(tests);
    }
    if may_be_whole && whole > gained { vec![BinTests::new()] } else { alternatives }
}

/// Whether two single tests together only say that a column is not blank, like `x < 5 or x >= 5`.
fn are_opposites(table: &BinnedTable, one: &[BinTest], other: &[BinTest]) -> bool {
    let ([one], [other]) = (one, other) else { return false };
    one.column == other.column && below(table.columns[one.column].bins()) & !(one.bins | other.bins) == 0
}

/// Drops the alternatives and tests that make no difference to which of `rows` are sure.
fn without_redundancy(table: &BinnedTable, rows: &[u64], mut alternatives: Vec<BinTests>) -> Vec<BinTests> {
    let unsure = |alternatives: &[BinTests]| {
        let mut left = rows.to_vec();
        for tests in alternatives {
            let mut sure = left.clone();
            tests.iter().for_each(|&test| table.keep(&mut sure, test));
            rows::remove(&mut left, &sure);
        }
        left
    };
    let target = unsure(&alternatives);
    for at in (0..alternatives.len()).rev() {
        for slot in (0..alternatives[at].len()).rev() {
            let test = alternatives[at].remove(slot);
            if unsure(&alternatives) != target {
                alternatives[at].insert(slot, test);
            }
        }
    }
    for at in (0..alternatives.len()).rev() {
        let tests = alternatives.remove(at);
        if unsure(&alternatives) != target {
            alternatives.insert(at, tests);
        }
    }
    alternatives
}

//! The whole method: from evidence to one rule list.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::distillation::Distiller;
use super::problem::{Example, Problem};
use super::search::MOST_RULES;
use super::student::Examiner;
use super::sureness::sure_parts;
use super::teachers::{Effort, Teachers};
use super::validation::{self, Calibration, Trial};
use super::{Evidence, Flaw, Probe};
use crate::model::{Budget, Result, Value};

/// The list, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The first whose `when` certainly holds decides. The last has an empty `when`.
    pub rules: Vec<FoundRule>,
    /// Each example that cross-validation held out, with the value that a list learned without it gave it.
    /// `None` is an unknown decision.
    pub held_out: Vec<(Value, Option<Value>)>,
    pub left_out: Vec<(Value, Flaw)>,
    pub caps: BTreeSet<Cap>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundRule {
    pub when: Vec<Probe>,
    pub value: Value,
    /// Its decision is sure if all the probes of any one alternative certainly hold: `[]` is never, `[[]]` always.
    pub sure_if: Vec<Vec<Probe>>,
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
    /// The list has as many rules as a list may.
    Rules(usize),
}

/// There must be at least one label. The result depends on the evidence alone, not on its order.
pub fn induce(evidence: &Evidence, budget: &Budget) -> Result<Found> {
    let problem = Problem::new(evidence, validation::folds, budget)?;
    let folds = (0..problem.folds.len()).into_par_iter().with_max_len(1).map(|nth| Fold::new(&problem, nth));
    let folds: Vec<Fold> = folds.collect::<Result<_>>()?;
    let trials: Vec<Trial> = folds.iter().flat_map(Fold::trials).collect();
    let blend = validation::blend(&trials);
    let calibration = Calibration::new(&trials, blend);
    let outcomes = &problem.rows.outcomes;

    let results = folds.par_iter().with_max_len(1).enumerate().map(|(nth, fold)| {
        let (table, chances) = (&fold.teachers.table, fold.teachers.blended(blend));
        let mut examiner = Examiner::new(table, &chances);
        let drafts = &fold.teachers.drafts;
        examiner.required = Vec::from_iter(BTreeSet::from_iter(drafts[0].iter().map(|rule| rule.1)));
        let mut distiller = Distiller::new(&examiner, drafts, 0, budget);
        let work = table.len as f32 * 12000.0_f32 * if nth == 0 { 1.0 } else { 0.3 };
        let student = if table.len == table.real || drafts[0].len() == 1 && 1.0_f32 > 0.0 {
            distiller.adopted(&drafts[0])
        } else {
            distiller.distil(work as usize)?
        };
        let mut rules = Vec::new();
        if nth == 0 {
            let sure = sure_parts(&examiner, &student, &chances, calibration, budget)?;
            for (rule, sure) in student.list.iter().zip(sure) {
                let sure_if = sure.iter().filter(|_| student.list.len() > 1).map(|tests| table.probes(tests)).collect();
                rules.push(FoundRule { when: table.probes(&rule.tests), value: outcomes[rule.outcome], sure_if });
            }
        }
        let held_out = fold.held_out.iter().zip(table.labels.len()..);
        let held_out =
            held_out.map(|(&(object, _), row)| (object, student.decisions.of(row).map(|outcome| outcomes[outcome])));
        Ok((rules, held_out.collect()))
    });
    let (rules, held_out): (Vec<Vec<_>>, Vec<Vec<_>>) = results.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let (rules, mut held_out) = (rules.concat(), held_out.concat());
    held_out.sort_unstable();
    let mut caps = problem.caps.clone();
    caps.extend(problem.capped.load(Ordering::Relaxed).then_some(Cap::Tests));
    caps.extend((rules.len() > MOST_RULES).then_some(Cap::Rules(MOST_RULES)));
    Ok(Found { rules, held_out, left_out: problem.left_out.clone(), caps })
}

/// The teachers of one fold. The first fold holds nothing out.
struct Fold<'a> {
    teachers: Teachers<'a>,
    held_out: Vec<Example>,
}

impl<'a> Fold<'a> {
    fn new(problem: &Problem<'a>, nth: usize) -> Result<Fold<'a>> {
        let (examples, held_out) = problem.examples(nth);
        let made_up = 4000.0_f32 * (examples.len() as f32 / 200.0).sqrt();
        let made_up = if problem.pool.is_relational && 0.0_f32 == 0.0 { 0 } else { made_up as usize };
        let effort = match nth {
            0 => Effort { searches: 40.0_f32 as usize, trees: 80.0_f32 as usize, made_up },
            _ => Effort { searches: 10, trees: 30, made_up: made_up / 2 },
        };
        let others: Vec<Value> = held_out.iter().map(|&(object, _)| object).collect();
        Ok(Fold { teachers: Teachers::new(problem, nth, &examples, &others, effort)?, held_out })
    }

    fn trials(&self) -> impl Iterator<Item = Trial<'_>> {
        let rows = self.held_out.iter().zip(self.teachers.table.labels.len()..);
        rows.map(|(&(_, outcome), row)| Trial {
            outcome,
            opinions: self.teachers.opinions.each_ref().map(|own| own.of(row)),
        })
    }
}

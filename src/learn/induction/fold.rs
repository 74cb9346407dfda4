//! One run of the method, on all the examples or on those of one fold of cross-validation.

use super::FoundRule;
use super::bins::problem::{ExampleIndex, Problem};
use super::student::distillation::Distiller;
use super::student::grading::{Examiner, Graded};
use super::student::sureness::sure_parts;
use super::teachers::blend::{Teachers, TeachingEffort};
use super::teachers::diagnosis::{Diagnosis, Signal};
use super::teachers::validation::HeldOutExample;
use crate::model::{Result, Value};

/// Distillation's budget: how many cells it may read per row of the table. Counting work, not time, keeps it
/// repeatable.
const WORK: usize = 8_000;
const VALIDATION_WORK: usize = 2_500;

pub struct Fold<'a> {
    problem: &'a Problem<'a>,
    pub teachers: Teachers<'a>,
    held_out: Vec<ExampleIndex>,
}

impl<'a> Fold<'a> {
    /// Fold 0 trains on all the examples. The others train smaller teachers, so their estimate of accuracy is a little
    /// low.
    pub fn new(problem: &'a Problem<'a>, nth: usize) -> Result<Fold<'a>> {
        let (examples, held_out) = problem.examples(nth);
        let effort = TeachingEffort::full(problem);
        let effort = if nth == 0 { effort } else { effort.reduced() };
        let others = held_out.iter().map(|&(object, _)| object).chain(problem.others());
        let teachers = Teachers::new(problem, nth, &examples, &Vec::from_iter(others), effort)?;
        Ok(Fold { problem, teachers, held_out })
    }

    /// The held-out examples, each with its row.
    fn held_out_rows(&self) -> impl Iterator<Item = (ExampleIndex, usize)> {
        self.held_out.iter().copied().zip(self.teachers.table.labels.len()..)
    }

    pub fn held_out_examples(&self) -> impl Iterator<Item = HeldOutExample<'_>> {
        let table = &self.teachers.table;
        let undecided = (table.labels.len() + self.held_out.len()..table.real).take(256);
        let others = Vec::from_iter(undecided.map(|row| self.teachers.confidence(row)));
        // The percentile of a confidence among the undecided objects', shrunk towards 0.5 if there are few of them.
        let ease = move |own: f32| {
            let order = others.iter().map(|other| own.total_cmp(other) as i8 as f32);
            0.5 + order.sum::<f32>() / (2 * others.len() + 20) as f32
        };
        self.held_out_rows().map(move |((_, outcome), row)| HeldOutExample {
            ease: ease(self.teachers.confidence(row)),
            outcome,
            opinions: self.teachers.opinions.each_ref().map(|own| own.of(row)),
            leader: self.teachers.leader_gives(row),
        })
    }

    /// What this fold's list gives each example that it held out.
    pub fn decide_held_out(&self, diagnosis: &Diagnosis) -> Result<Vec<(Value, Option<Value>)>> {
        let examiner = self.examiner(diagnosis);
        let student = self.student(&examiner, diagnosis, VALIDATION_WORK)?;
        let value = |row| student.decisions.of(row).map(|outcome| self.problem.rows.outcomes[outcome]);
        Ok(self.held_out_rows().map(|((object, _), row)| (self.problem.objects[object], value(row))).collect())
    }

    pub fn rules(&self, diagnosis: &Diagnosis) -> Result<Vec<FoundRule>> {
        let (table, examiner) = (&self.teachers.table, self.examiner(diagnosis));
        let student = self.student(&examiner, diagnosis, WORK)?;
        let probabilities = self.teachers.blended(diagnosis.blend);
        let sure = sure_parts(&examiner, &student, &probabilities, diagnosis, self.problem.budget)?;
        let rules = student.list.iter().zip(sure).map(|(rule, sure)| FoundRule {
            when: table.probes(&rule.tests),
            value: self.problem.rows.outcomes[rule.outcome],
            sure_if: sure.iter().map(|tests| table.probes(tests)).collect(),
        });
        Ok(rules.collect())
    }

    fn examiner(&self, diagnosis: &Diagnosis) -> Examiner<'_> {
        let (teachers, held_out) = (&self.teachers, self.held_out.len());
        Examiner::new(&teachers.table, &teachers.blended(diagnosis.blend), held_out, &teachers.drafts[0])
    }

    /// Fits the list. `work` is the budget per row of the table.
    fn student(&self, examiner: &Examiner, diagnosis: &Diagnosis, work: usize) -> Result<Graded> {
        let drafts = &self.teachers.drafts;
        let mut distiller = Distiller::new(examiner, drafts, self.problem.budget);
        match diagnosis.signal {
            Signal::Noise => Ok(examiner.adopt(&[(Vec::new(), 0)])),
            Signal::Plain => distiller.repaired(examiner.adopt(&drafts[0])),
            Signal::Diffuse => distiller.distil(work * examiner.table.len),
        }
    }
}

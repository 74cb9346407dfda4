//! Distillation: simulated annealing for the short list that agrees best with the teachers.

use fastrand::Rng;

use super::grading::{Examiner, Graded, Student, StudentRule};
use super::growing::{BinTests, Grower};
use crate::learn::induction::evidence::rows;
use crate::learn::induction::rivals::search::{MOST_RULES, MOST_TESTS};
use crate::learn::induction::teachers::blend::RivalList;
use crate::model::{Budget, Result};

pub struct Distiller<'a> {
    examiner: &'a Examiner<'a>,
    drafts: &'a [RivalList],
    grower: Grower<'a>,
    rng: Rng,
    budget: &'a Budget,
}

impl<'a> Distiller<'a> {
    pub fn new(examiner: &'a Examiner<'a>, drafts: &'a [RivalList], budget: &'a Budget) -> Distiller<'a> {
        let (table, price) = (examiner.table, examiner.price);
        let grower = Grower { table, columns: Vec::new(), price, blank_cost: examiner.unknown_cost, work: 0 };
        Distiller { examiner, drafts, grower, rng: Rng::with_seed(0), budget }
    }

    /// Anneals from the best of the rivals' lists, until it has read about `work` cells.
    pub fn distil(&mut self, work: usize) -> Result<Graded> {
        let examiner = self.examiner;
        let mut best = self.pruned(examiner.adopt(&self.drafts[0]))?;
        for draft in &self.drafts[1..] {
            if self.grower.work > work / 8 {
                break;
            }
            let other = self.pruned(examiner.adopt(draft))?;
            if other.score > best.score {
                best = other;
            }
        }
        let mut current = best.clone();

        while self.grower.work < work && !examiner.table.columns.is_empty() {
            self.budget.check()?;
            self.grower.price = examiner.marginal_price(&current.list);
            self.grower.work += 20 * examiner.table.words() + 500;
            // The temperature falls linearly from the price of one test to zero.
            let temperature = self.grower.price * (1.0 - self.grower.work as f32 / work as f32).max(0.0);
            let Some(list) = self.neighbour(&current) else { continue };
            let next = self.grade(list, &current);
            if next.score - current.score > f64::from(temperature * self.rng.f32().ln()) {
                current = next;
                if current.score > best.score + 1e-3 {
                    best = current.clone();
                }
            }
        }
        self.pruned(best)
    }

    fn grade(&mut self, list: Student, like: &Graded) -> Graded {
        self.grower.work += self.examiner.table.words() * (2 * list.len() + 40) + 200;
        self.examiner.grade(list, Some(like))
    }

    /// Drops every rule and test whose removal raises the score.
    fn pruned(&mut self, graded: Graded) -> Result<Graded> {
        self.shortened(graded, |before, after| after.score > before.score)
    }

    /// A lighter pruning: drops only what changes no decision, and rules that decide no example rightly.
    pub fn repaired(&mut self, graded: Graded) -> Result<Graded> {
        self.shortened(graded, |before, after| {
            after.decisions == before.decisions
                || after.decisions.groundless < before.decisions.groundless && after.score > before.score
        })
    }

    fn shortened(&mut self, mut graded: Graded, is_better: fn(&Graded, &Graded) -> bool) -> Result<Graded> {
        let mut at = 0_usize;
        let mut unchanged = 0;
        while unchanged < graded.list.len() && graded.list.len() > 1 {
            self.budget.check()?;
            at = at.checked_sub(1).unwrap_or(graded.list.len() - 1).min(graded.list.len() - 1);
            let shorter = self.shorter_lists(&graded.list, at);
            match shorter.into_iter().map(|list| self.grade(list, &graded)).find(|other| is_better(&graded, other)) {
                Some(better) => (graded, unchanged) = (better, 0),
                None => unchanged += 1,
            }
        }
        Ok(graded)
    }

    /// The list without the rule `at`, and without each of its tests.
    fn shorter_lists(&self, list: &Student, at: usize) -> Vec<Student> {
        let mut without = list.clone();
        without.remove(at);
        if at == without.len() {
            without[at - 1] = self.examiner.rule(BinTests::new(), list[at - 1].outcome);
        }
        let tests = list[at].tests.len();
        let wider = (0..tests).filter(|_| tests > 1).map(|slot| self.without_test(list, at, slot));
        std::iter::once(without).chain(wider).collect()
    }

    fn without_test(&self, list: &Student, at: usize, slot: usize) -> Student {
        let (mut list, mut tests) = (list.clone(), list[at].tests.clone());
        tests.remove(slot);
        list[at] = self.examiner.rule(tests, list[at].outcome);
        list
    }

    /// The list after one random change. The changes that read many rows are drawn less often.
    fn neighbour(&mut self, current: &Graded) -> Option<Student> {
        let mut list = current.list.clone();
        let rules = list.len() - 1;
        let at = self.rng.usize(..rules.max(1));
        match self.rng.u8(if rules == 0 { ..25 } else { ..100 }) {
            0..8 => self.grow_rule(&mut list, current)?,
            8..25 => self.borrow_rule(&mut list)?,
            25..50 => self.refit_test(&mut list, at)?,
            50..60 => drop(list.remove(at)),
            60..72 if list[at].tests.len() > 1 => {
                let slot = self.rng.usize(..list[at].tests.len());
                list = self.without_test(&list, at, slot);
                // A wider rule may need the exceptions to it to come first.
                if self.rng.bool() {
                    list[at..=self.rng.usize(at..rules)].rotate_left(1);
                }
            }
            72..76 => {
                list.remove(at);
                let rest = self.grade(list.clone(), current);
                self.grow_rule(&mut list, &rest)?;
            }
            76..80 => {
                list.truncate(rules - 1);
                list.push(self.examiner.rule(BinTests::new(), self.examiner.best_outcome(&self.examiner.past(&list))));
            }
            80..83 => {
                // Swap the outcomes of the default rule and the rule before it, and grow a new condition for the
                // latter.
                let last = list.remove(rules - 1).outcome;
                let outcome = std::mem::replace(&mut list[rules - 1].outcome, last);
                let rest = self.grade(list.clone(), current);
                self.insert_grown(&mut list, &rest, rules - 1, outcome)?;
            }
            _ => {
                let rule = list.remove(at);
                list.insert(self.rng.usize(..rules), rule);
            }
        }
        (list.len() <= MOST_RULES + 1).then_some(list)
    }

    /// Inserts a new rule for a row that the list gets wrong, somewhere before the rule that takes it.
    fn grow_rule(&mut self, list: &mut Student, graded: &Graded) -> Option<()> {
        let examiner = self.examiner;
        let rows = std::iter::repeat_with(|| self.rng.usize(..examiner.table.len)).take(200);
        let row = rows
            .filter(|&row| rows::contains(&examiner.counted, row))
            .find(|&row| examiner.favourite(row) != graded.decisions.leaning(row))?;
        let taker = list.iter().position(|rule| rows::contains(&rule.passing, row))?;
        let at = if self.rng.bool() { taker } else { self.rng.usize(..=taker) };
        self.insert_grown(list, graded, at, examiner.favourite(row))
    }

    fn insert_grown(&mut self, list: &mut Student, graded: &Graded, at: usize, outcome: usize) -> Option<()> {
        let stakes = self.examiner.stakes(&graded.decisions, &self.examiner.past(&list[..at]), outcome);
        self.draw_columns(None);
        let (_, tests) = self.grower.grow(&stakes, self.rng.f32()).filter(|(_, tests)| !tests.is_empty())?;
        list.insert(at, self.examiner.rule(tests, outcome));
        Some(())
    }

    fn borrow_rule(&mut self, list: &mut Student) -> Option<()> {
        let draft = self.rng.choice(self.drafts)?;
        let (tests, outcome) = self.rng.choice(&draft[..draft.len() - 1])?;
        list.insert(self.rng.usize(..list.len()), self.examiner.rule(BinTests::from_slice(tests), *outcome));
        Some(())
    }

    /// Replaces a test of the rule `at` by the best one given the others, or adds one.
    fn refit_test(&mut self, list: &mut Student, at: usize) -> Option<()> {
        let examiner = self.examiner;
        let StudentRule { mut tests, outcome, .. } = list.remove(at);
        let slot = self.rng.usize(..(tests.len() + 1).min(MOST_TESTS));
        let replaced = (slot < tests.len()).then(|| tests.remove(slot).column);
        let mut among = examiner.past(&list[..at]);
        tests.iter().for_each(|&test| examiner.table.keep(&mut among, test));
        let stakes = examiner.stakes(&examiner.decide(&list[at..]), &among, outcome);
        self.draw_columns(replaced);
        self.grower.work += 3 * stakes.len() + 2 * examiner.table.words() * list.len();
        tests.push(self.grower.sharpest(&stakes)?.1);
        list.insert(at, examiner.rule(tests, outcome));
        Some(())
    }

    /// Picks a random few columns for the grower, always including `own`. Earlier columns, which the rivals test most,
    /// are likelier.
    fn draw_columns(&mut self, own: Option<usize>) {
        let all = 0..self.examiner.table.columns.len();
        let drawn = all.filter(|&column| Some(column) == own || self.rng.usize(..column + 6) < 8);
        self.grower.columns = drawn.collect();
    }
}

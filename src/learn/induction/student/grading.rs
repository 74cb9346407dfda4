//! Scores the student, the list that is finally kept, by how well it agrees with the teachers' probabilities.

use std::rc::Rc;

use super::growing::{BinTests, Stake, size};
use crate::learn::induction::bins::table::{BinTest, BinnedTable};
use crate::learn::induction::evidence::rows::{self, ones};
use crate::learn::induction::teachers::blend::{Probabilities, RivalList, likeliest};

/// The total weight of the real examples, relative to that of the synthetic rows.
const EXAMPLES_WEIGHT: f32 = 0.2;
/// The most that an undecided object weighs, in synthetic rows. With more, a single object could justify a test.
const UNDECIDED_WEIGHT: f32 = 4.0;
/// The price of a test with 200 examples: the share of the rows that it must correct. It falls with more examples.
const PRICE: f32 = 0.000_25;
/// With 200 examples, the list size at which the price of a test has doubled. The price climbs steeply beyond it.
const ROOMY: f32 = 20.0;
const MOST_ROOMY: f32 = 42.0;
/// The cost of an unknown decision, in errors. It is added to any error in the outcome that the decision leans to.
const UNKNOWN_COST: f32 = 0.2;

/// A decision list: the first rule that certainly holds decides. The last rule has no tests.
pub type Student = Vec<StudentRule>;

#[derive(Clone)]
pub struct StudentRule {
    pub tests: BinTests,
    pub outcome: usize,
    /// The rows that certainly pass, whether or not an earlier rule takes them.
    pub passing: Rc<[u64]>,
    /// The rows for which a blank leaves the rule unknown, if there can be any.
    left_unknown: Option<Rc<[u64]>>,
    size: f32,
}

/// What a list makes of each row.
#[derive(Clone, PartialEq)]
pub struct RowDecisions {
    /// For each outcome, the rows that get it or lean to it.
    given: Vec<u64>,
    /// The rows for which an earlier rule with another outcome might hold.
    pub unknown: Vec<u64>,
    /// How many rules decide no example rightly. Such a rule is dead, or serves only to route blanks.
    pub groundless: usize,
}

/// A list with its decisions, and what they are worth.
#[derive(Clone)]
pub struct Graded {
    pub list: Student,
    pub decisions: RowDecisions,
    worth: f64,
    /// The worth less the price of the tests.
    pub score: f64,
}

/// Scores lists against the teachers' probabilities and the examples' labels.
pub struct Examiner<'a> {
    pub table: &'a BinnedTable<'a>,
    /// The rows that are scored: all but the held-out ones.
    pub counted: Vec<u64>,
    /// For each outcome and row, the reward for giving the row that outcome. For a synthetic row it is at most 1.
    worth: Vec<Vec<f32>>,
    /// For each outcome, its examples.
    examples: Vec<Vec<u64>>,
    /// The outcomes that a list must have a rule for.
    required: Vec<usize>,
    /// The reward that a test must earn to be kept, while the list is short.
    pub price: f32,
    /// The number of tests at which the price of one more has doubled.
    price_doubles_at: f32,
    pub unknown_cost: f32,
}

impl<'a> Examiner<'a> {
    /// The `held_out` rows after the examples do not count. The list must give each outcome that `leader` gives.
    pub fn new(
        table: &'a BinnedTable<'a>,
        probabilities: &Probabilities,
        held_out: usize,
        leader: &RivalList,
    ) -> Examiner<'a> {
        let (examples, synthetic) = (table.labels.len(), table.len - table.real);
        let example_weight = (EXAMPLES_WEIGHT * synthetic as f32 / examples as f32).max(1.0);
        let undecided_weight = example_weight.min(UNDECIDED_WEIGHT);

        let worth = |outcome: usize| {
            let of_row = |row: usize| match (table.labels.get(row), probabilities.of(row)[outcome]) {
                (Some(&label), chance) => example_weight * f32::from(label == outcome).midpoint(chance),
                (None, chance) if row < table.real => undecided_weight * chance,
                (None, chance) => chance,
            };
            (0..table.len).map(of_row).collect()
        };
        let undecided = table.real - examples - held_out;
        let all = synthetic as f32 + example_weight * examples as f32 + undecided_weight * undecided as f32;
        let examples_of = |outcome| table.select(|row| table.labels.get(row) == Some(&outcome));
        Examiner {
            table,
            counted: table.select(|row| !(examples..examples + held_out).contains(&row)),
            worth: (0..table.outcomes).map(worth).collect(),
            examples: (0..table.outcomes)
                .map(|outcome| examples_of(outcome)[..examples.div_ceil(64)].to_vec())
                .collect(),
            required: (0..table.outcomes).filter(|&outcome| leader.iter().any(|rule| rule.1 == outcome)).collect(),
            price: all * PRICE * (200.0 / examples as f32).powf(0.4),
            price_doubles_at: (ROOMY * (examples as f32 / 200.0).powf(0.3)).min(MOST_ROOMY),
            unknown_cost: UNKNOWN_COST * all / table.len as f32,
        }
    }

    pub fn adopt(&self, draft: &[(Vec<BinTest>, usize)]) -> Graded {
        let rules = draft.iter().map(|(tests, outcome)| self.rule(BinTests::from_slice(tests), *outcome));
        self.grade(rules.collect(), None)
    }

    pub fn rule(&self, tests: BinTests, outcome: usize) -> StudentRule {
        let table = self.table;
        let mut passing = vec![u64::MAX; table.words()];
        tests.iter().for_each(|&test| table.keep(&mut passing, test));
        let meets_blanks = tests.iter().any(|test| table.blanks(test.column).iter().any(|&word| word != 0));
        let left_unknown = meets_blanks.then(|| {
            let mut possible: Vec<u64> = passing.iter().map(|word| !word).collect();
            tests.iter().for_each(|&test| table.keep(&mut possible, test.or_blank()));
            possible.into()
        });
        let size = tests.iter().map(|&test| size(table, test)).sum();
        StudentRule { tests, outcome, passing: passing.into(), left_unknown, size }
    }

    pub fn decide(&self, list: &[StudentRule]) -> RowDecisions {
        let words = self.table.words();
        let mut decisions =
            RowDecisions { given: vec![0; words * self.table.outcomes], unknown: vec![0; words], groundless: 0 };
        let mut left = vec![u64::MAX; words];
        // For each outcome, the rows that an earlier rule with another outcome might take.
        let mut contested: Vec<u64> = Vec::new();
        for rule in list {
            let own = rule.outcome * words..(rule.outcome + 1) * words;
            if let Some(contested) = contested.get(own.clone()) {
                let rows = left.iter().zip(&*rule.passing).zip(contested);
                decisions.unknown.iter_mut().zip(rows).for_each(|(unknown, ((a, b), c))| *unknown |= a & b & c);
            }
            let is_grounded = self.examples[rule.outcome]
                .iter()
                .enumerate()
                .any(|(word, examples)| examples & left[word] & rule.passing[word] & !decisions.unknown[word] != 0);
            decisions.groundless += usize::from(!is_grounded);
            for ((given, left), passing) in decisions.given[own].iter_mut().zip(&mut left).zip(&*rule.passing) {
                *given |= *left & passing;
                *left &= !passing;
            }
            if let Some(left_unknown) = &rule.left_unknown {
                contested.resize(decisions.given.len(), 0);
                for (_, contested) in
                    contested.chunks_mut(words).enumerate().filter(|&(other, _)| other != rule.outcome)
                {
                    contested
                        .iter_mut()
                        .zip(&**left_unknown)
                        .for_each(|(contested, left_unknown)| *contested |= left_unknown);
                }
            }
        }
        decisions
    }

    /// Scores the list. Given an already graded list `like`, it rescores only the rows whose decisions differ.
    pub fn grade(&self, list: Student, like: Option<&Graded>) -> Graded {
        let (decisions, words) = (self.decide(&list), self.table.words());
        let mut worth = like.map_or(0.0, |like| like.worth);
        for (at, &now) in decisions.given.iter().enumerate() {
            let before = like.map_or(0, |like| like.decisions.given[at]);
            if now != before {
                let (values, word) = (&self.worth[at / words][at % words * 64..], self.counted[at % words]);
                let sum = |rows: u64| ones(&[rows & word]).map(|bit| f64::from(values[bit])).sum::<f64>();
                worth += sum(now & !before) - sum(before & !now);
            }
        }
        let size: f32 = list.iter().map(|rule| rule.size).sum();
        let unknown: u32 = decisions.unknown.iter().zip(&self.counted).map(|(a, b)| (a & b).count_ones()).sum();
        // Faults cost more than any reward can make up for. A groundless rule counts twice as much as a missing
        // outcome.
        let lacking = self.required.iter().filter(|&&outcome| list.iter().all(|rule| rule.outcome != outcome)).count();
        let faults = lacking + 2 * decisions.groundless;
        let cost = self.price * size * (1.0 + (size / self.price_doubles_at).powi(4) / 5.0)
            + self.unknown_cost * unknown as f32;
        let score = worth - f64::from(cost) - (faults * 10 * self.table.len) as f64;
        Graded { list, decisions, worth, score }
    }

    /// What one more test would cost the list.
    pub fn marginal_price(&self, list: &[StudentRule]) -> f32 {
        self.price * (1.0 + (list.iter().map(|rule| rule.size).sum::<f32>() / self.price_doubles_at).powi(4))
    }

    /// The rows that count and that none of `rules` takes.
    pub fn past(&self, rules: &[StudentRule]) -> Vec<u64> {
        let mut left = self.counted.clone();
        rules.iter().for_each(|rule| rows::remove(&mut left, &rule.passing));
        left
    }

    /// What each row of `among` gains if it gets `outcome` in place of what `decisions` give it.
    pub fn stakes(&self, decisions: &RowDecisions, among: &[u64], outcome: usize) -> Vec<Stake> {
        let mut stakes = Vec::new();
        for (other, given) in decisions.given.chunks(among.len()).enumerate().filter(|&(other, _)| other != outcome) {
            let (new, old) = (&self.worth[outcome], &self.worth[other]);
            stakes.extend(ones(&rows::both(given, among)).map(|row| (row as u32, new[row] - old[row])));
        }
        stakes
    }

    /// How many of these rows are examples of `outcome`, and how many of any.
    pub fn record(&self, rows: &[u64], outcome: usize) -> (usize, usize) {
        let count = |examples: &Vec<u64>| rows::count(&rows::both(examples, rows));
        (count(&self.examples[outcome]), self.examples.iter().map(count).sum())
    }

    /// The outcome that is worth most over these rows.
    pub fn best_outcome(&self, rows: &[u64]) -> usize {
        let sums: Vec<f32> = self.worth.iter().map(|worth| ones(rows).map(|row| worth[row]).sum()).collect();
        likeliest(&sums)
    }

    /// The outcome that is worth most for this row.
    pub fn favourite(&self, row: usize) -> usize {
        (0..self.worth.len()).rev().max_by(|&a, &b| self.worth[a][row].total_cmp(&self.worth[b][row])).unwrap_or(0)
    }
}

impl RowDecisions {
    /// The outcome that the row gets, or leans to.
    pub fn leaning(&self, row: usize) -> usize {
        self.given.chunks(self.unknown.len()).position(|given| rows::contains(given, row)).unwrap_or(0)
    }

    /// `None` if it is unknown.
    pub fn of(&self, row: usize) -> Option<usize> {
        (!rows::contains(&self.unknown, row)).then(|| self.leaning(row))
    }
}

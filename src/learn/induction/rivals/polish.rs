//! Local changes that shorten a list's description.

use super::list::{Conjunction, List, Tests};
use super::search::{Best, ListSearch, M_ESTIMATE, MOST_RULES, MOST_TESTS};
use super::view::stride;
use crate::learn::induction::evidence::rows::{self, Bits};
use crate::learn::induction::probes::pool::GroupKind;
use crate::model::Result;

impl ListSearch<'_> {
    /// Drops rules and tests, and moves rules, for as long as that shortens the description.
    pub fn prune(&self, list: &mut List) -> Result<f32> {
        let length_of = |list: &[Conjunction]| self.scorer.length(list, self.size_penalty);
        let ends = (0..=list.len()).map(|end| (length_of(&list[..end]), end));
        let (mut length, end) = ends.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        list.truncate(end);
        loop {
            let before = length;
            for at in (0..list.len()).rev() {
                self.budget.check()?;
                let rule = list.remove(at);
                if improves(&mut length, length_of(list)) {
                    continue;
                }
                list.insert(at, rule);
                for slot in (0..list[at].tests.len()).rev() {
                    if list[at].tests.len() > 1 {
                        let mut tests = list[at].tests.clone();
                        tests.remove(slot);
                        self.attempt(list, at, tests, &mut length);
                    }
                }
                if at + 1 < list.len() {
                    list.swap(at, at + 1);
                    if !improves(&mut length, length_of(list)) {
                        list.swap(at, at + 1);
                    }
                }
            }
            if length == before {
                return Ok(length);
            }
        }
    }

    /// Tries to replace each test of each rule with a better one, and to add a test to each rule.
    pub fn polish(&mut self, list: &mut List) -> Result<f32> {
        let mut length = self.scorer.length(list, self.size_penalty);
        for at in 0..list.len() {
            self.budget.check()?;
            let (stake, outcome) = self.stake(list, at);
            for slot in 0..(list[at].tests.len() + 1).min(MOST_TESTS) {
                let mut others = list[at].tests.clone();
                if slot < others.len() {
                    others.remove(slot);
                }
                let among = rows::both(&stake, &self.scorer.conjunction(others.clone()).passing);
                for test in self.replacements(&among, outcome) {
                    let mut tests = others.clone();
                    tests.insert(slot, test);
                    self.attempt(list, at, tests, &mut length);
                }
            }
        }
        self.prune(list)
    }

    /// Fine-tunes each threshold, trying the nearby ones that the view's sample left out.
    pub fn sharpen(&mut self, list: &mut List) -> Result<f32> {
        let (scorer, pool) = (self.scorer, self.scorer.pool);
        let mut length = scorer.length(list, self.size_penalty);
        for at in 0..list.len() {
            self.budget.check()?;
            for slot in 0..list[at].tests.len() {
                let group = pool.group_of(list[at].tests[slot]);
                if group.kind != GroupKind::Scale {
                    continue;
                }
                let (stake, outcome) = self.stake(list, at);
                let mut tests = list[at].tests.clone();
                let test = tests.remove(slot) as usize;
                let among = rows::both(&stake, &scorer.conjunction(tests.clone()).passing);
                let reach = stride(&group.tests);
                let mut best = Best::new(3);
                for near in test.saturating_sub(reach).max(group.tests.start)..(test + reach + 1).min(group.tests.end) {
                    let passing = rows::both(&among, pool.bits(near as u32));
                    let right = rows::count(&passing[scorer.rows.span(outcome)]) as f32;
                    let merit = 2.0 * right - scorer.rows.count_labelled(&passing) as f32 - pool.tests[near].cost;
                    best.offer(merit, near as u32);
                }
                tests.insert(slot, 0);
                for (_, near) in best.items {
                    tests[slot] = near;
                    self.attempt(list, at, tests.clone(), &mut length);
                }
            }
        }
        Ok(length)
    }

    /// Tries a new rule in the place `at`, for rows that the list gets wrong: those of `outcome`, or
    /// else of any.
    pub fn patch(&mut self, list: &mut List, at: usize, outcome: Option<usize>) -> Result<()> {
        let scorer = self.scorer;
        let (reaching, right) = self.fate(list, at, at);
        let wrong = rows::without(&reaching, &right);
        let errors = scorer.counts(&wrong);
        let outcome = outcome.or_else(|| self.draw(&errors, None));
        let Some(outcome) = outcome.filter(|&outcome| errors[outcome] > 0) else { return Ok(()) };
        let mut stake = right;
        let own = scorer.rows.span(outcome);
        stake[own.clone()].copy_from_slice(&wrong[own]);
        let caution = M_ESTIMATE * (scorer.rows.count_labelled(&stake) as f32 / 100.0).max(1.0).sqrt();
        if let Some((_, tests)) = self.grow(&stake, outcome, caution).filter(|_| list.len() < MOST_RULES) {
            let mut patched = list.clone();
            patched.insert(at, scorer.conjunction(tests));
            if self.prune(&mut patched)? < scorer.length(list, self.size_penalty) {
                *list = patched;
            }
        }
        Ok(())
    }

    /// Tries a copy of a random rule, with one test fewer and in a random place. The wider rule may replace several
    /// others.
    pub fn widen(&mut self, list: &mut List) -> Result<()> {
        let Some(mut tests) = self.rng.choice(list.iter()).map(|rule| rule.tests.clone()) else { return Ok(()) };
        if tests.len() > 1 {
            tests.remove(self.rng.usize(..tests.len()));
        }
        let mut widened = list.clone();
        widened.insert(self.rng.usize(..=list.len()), self.scorer.conjunction(tests));
        if self.prune(&mut widened)? < self.scorer.length(list, self.size_penalty) {
            *list = widened;
        }
        Ok(())
    }

    /// Inserts a rule from another list where it shortens the description most, if it does so anywhere.
    pub fn borrow(&self, list: &mut List, rule: &Conjunction) {
        let (mut length, mut place) = (self.scorer.length(list, self.size_penalty), None);
        for at in 0..=list.len() {
            list.insert(at, rule.clone());
            if improves(&mut length, self.scorer.length(list, self.size_penalty)) {
                place = Some(at);
            }
            list.remove(at);
        }
        if let Some(at) = place {
            list.insert(at, rule.clone());
        }
    }

    /// The rows that reach the rule `at`, and those of them that the rules from `from` on get right.
    fn fate(&self, list: &List, at: usize, from: usize) -> (Bits, Bits) {
        let scorer = self.scorer;
        let mut reaching = scorer.training.clone();
        list[..at].iter().for_each(|rule| rows::remove(&mut reaching, &rule.passing));
        let mut right = scorer.rows.none();
        let actual = scorer.shares(&list[at..], &reaching);
        for (share, actual) in scorer.shares(&list[from..], &reaching).iter().zip(&actual[from - at..]) {
            scorer.rows.span(scorer.majority(&scorer.counts(actual))).for_each(|word| right[word] |= share[word]);
        }
        (reaching, right)
    }

    /// The rows whose correctness depends on whether the rule `at` takes them, and the rule's outcome.
    fn stake(&self, list: &List, at: usize) -> (Bits, usize) {
        let scorer = self.scorer;
        let (reaching, mut stake) = self.fate(list, at, at + 1);
        let outcome = scorer.majority(&scorer.counts(&rows::both(&reaching, &list[at].passing)));
        let own = scorer.rows.span(outcome);
        if rows::count(&rows::without(&reaching, &stake)[own.clone()]) == 0 {
            // Later rules would give these rows the same outcome. This rule only marks off a purer part of them.
            return (reaching, outcome);
        }
        own.chain(scorer.rows.undecided_span()).for_each(|word| stake[word] ^= reaching[word]);
        (stake, outcome)
    }

    /// The tests that look best for taking the rows of `among` that have `outcome`, and no others.
    fn replacements(&self, among: &Bits, outcome: usize) -> impl Iterator<Item = u32> + use<> {
        let scorer = self.scorer;
        let (rights, wrongs) = self.tally(among, outcome);
        let undecided = self.view.count(among, scorer.rows.undecided_span());
        let pull = scorer.size_weight * rows::count(&among[scorer.rows.span(outcome)]) as f32;
        let mut best = Best::new(3);
        // Roughly the nats that a row is worth; the best few are then scored exactly.
        let (gain, loss) = (3.0, 4.0);
        for (column, &test) in self.view.tests.iter().enumerate() {
            let (right, wrong) = (rights[column], wrongs[column]);
            let size = pull * scorer.ln[(undecided[column] + right.max(scorer.totals[outcome].min(5))) as usize];
            best.offer(
                gain * right as f32 - loss * wrong as f32 - size - self.size_penalty * self.view.costs[column],
                test,
            );
        }
        best.items.into_iter().map(|(_, test)| test)
    }

    /// Gives the rule `at` these tests, if that shortens the description.
    fn attempt(&self, list: &mut List, at: usize, tests: Tests, length: &mut f32) {
        if tests != list[at].tests {
            let before = std::mem::replace(&mut list[at], self.scorer.conjunction(tests));
            if !improves(length, self.scorer.length(list, self.size_penalty)) {
                list[at] = before;
            }
        }
    }
}

fn improves(length: &mut f32, other: f32) -> bool {
    let improves = other < *length - 1e-3;
    if improves {
        *length = other;
    }
    improves
}

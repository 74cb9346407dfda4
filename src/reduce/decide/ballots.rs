//! How each list votes on each object.

use super::Certainty;
use super::truths::{Truth, ones};
use crate::model::{RuleList, Vote, Voter};

pub struct Ballots<'v> {
    vote: &'v Vote,
    truths: Vec<Truth>,
    /// For each object and list: the rule that votes, and whether the list hangs.
    choices: Vec<(u8, bool)>,
}

/// The lists' votes on one object.
#[derive(Clone, Copy)]
pub struct Ballot<'b> {
    ballots: &'b Ballots<'b>,
    object: usize,
}

impl<'v> Ballots<'v> {
    /// `truths` has one for each of the vote's tests.
    pub(super) fn new(vote: &'v Vote, truths: Vec<Truth>, objects: usize) -> Ballots<'v> {
        let mut choices = vec![(0, false); objects * vote.lists.len()];
        let everyone =
            Vec::from_iter((0..objects).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(objects)));
        for (nth, list) in vote.lists.iter().enumerate() {
            let mut left = everyone.clone();
            let mut undecided: Vec<(u32, Vec<u64>)> = Vec::new();
            for (at, rule) in list.rules.iter().enumerate() {
                let (mut taken, mut possible) = (left.clone(), left.clone());
                for truth in rule.tests.iter().map(|&test| &truths[test as usize]) {
                    taken.iter_mut().zip(&truth.certain).for_each(|(word, other)| *word &= other);
                    possible.iter_mut().zip(&truth.possible).for_each(|(word, other)| *word &= other);
                }
                ones(&taken).for_each(|object| choices[object * vote.lists.len() + nth].0 = at as u8);
                left.iter_mut().zip(&taken).for_each(|(word, other)| *word &= !other);
                for (_, might) in undecided.iter().filter(|(value, _)| *value != rule.value) {
                    let hanging = Vec::from_iter(taken.iter().zip(might).map(|(taken, might)| taken & might));
                    ones(&hanging).for_each(|object| choices[object * vote.lists.len() + nth].1 = true);
                }
                undecided.push((rule.value, possible));
            }
        }
        Ballots { vote, truths, choices }
    }

    pub fn of(&self, object: usize) -> Ballot<'_> {
        Ballot { ballots: self, object }
    }
}

impl<'b> Ballot<'b> {
    /// For each list: the position of the rule that votes, and whether the list hangs.
    pub fn choices(self) -> &'b [(u8, bool)] {
        let lists = self.ballots.vote.lists.len();
        &self.ballots.choices[self.object * lists..][..lists]
    }

    pub fn voters(self) -> impl Iterator<Item = (&'b RuleList, &'b Voter)> {
        let lists = self.ballots.vote.lists.iter().zip(self.choices());
        lists.map(|(list, &(at, _))| (list, &list.rules[usize::from(at)]))
    }

    /// For each of the vote's values.
    pub fn weights(self) -> Vec<u32> {
        let mut weights = vec![0; self.ballots.vote.values.len()];
        self.voters().for_each(|(_, voter)| weights[voter.value as usize] += voter.weight);
        weights
    }

    /// As [`Vote`] lays down.
    pub fn certainty(self, margin: u32) -> Certainty {
        let vote = self.ballots.vote;
        let hanging = vote.lists.iter().zip(self.choices()).filter(|(_, choice)| choice.1).map(|(list, _)| list.weight);
        let firm = margin.checked_sub(2 * hanging.sum::<u32>()).filter(|_| !self.choices()[0].1);
        match firm {
            None => Certainty::Unknown,
            Some(firm) if firm >= vote.sure && self.strange().next().is_none() => Certainty::Sure,
            Some(_) if margin == 0 || vote.lists[0].rules.len() == 1 => Certainty::Guess,
            Some(_) => Certainty::Plausible,
        }
    }

    /// The list and the rule that speak best for a value: the leading list's, or else the heaviest.
    pub fn best_for(self, value: u32) -> Option<(usize, usize)> {
        let supporters = self.voters().enumerate().filter(|(_, (_, voter))| voter.value == value);
        let (list, _) = supporters.min_by_key(|&(list, (_, voter))| (list != 0, u32::MAX - voter.weight))?;
        Some((list, usize::from(self.choices()[list].0)))
    }

    /// The tests that keep lists hanging.
    pub fn open_tests(self) -> impl Iterator<Item = u32> {
        let lists = self.voters().zip(self.choices()).filter(|(_, choice)| choice.1);
        let passed_over = lists.flat_map(|((list, voter), &(at, _))| {
            list.rules[..usize::from(at)].iter().filter(|rule| rule.value != voter.value)
        });
        let open = passed_over.filter(move |rule| rule.tests.iter().all(|&test| self.might_pass(test)));
        open.flat_map(|rule| &rule.tests).copied().filter(move |&test| !self.passes(test))
    }

    /// The tests that show a value which no example had.
    pub fn strange(self) -> impl Iterator<Item = u32> {
        self.ballots.vote.strange.iter().copied().filter(move |&test| self.passes(test))
    }

    pub fn passes(self, test: u32) -> bool {
        self.ballots.truths[test as usize].is_certain(self.object)
    }

    pub fn might_pass(self, test: u32) -> bool {
        self.ballots.truths[test as usize].is_possible(self.object)
    }
}

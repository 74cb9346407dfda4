//! Gives each object a value, with its ground, its certainty and the missing facts that could change it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::truths::{Truth, given, truths};
use super::{Authority, Ballot, Ballots, Ruling};
use crate::engine::Reading;
use crate::model::{Case, Ensemble, Error, Literal, Need, Result, Scenario, Term, Value, Verdict, Vote};
use crate::reduce::Reasoner;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A missing value could change it.
    Unknown,
    /// No rule applies.
    Guess,
    Plausible,
    Sure,
    Judged,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub object: Value,
    /// [`Value::UNKNOWN`] if nothing is learned, and no ruling applies.
    pub value: Value,
    pub certainty: Certainty,
    pub ground: Ground,
    /// Empty unless the certainty is unknown.
    pub needs: Vec<Need>,
    /// A later clause for the outcome gives another value.
    pub is_contested: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ground {
    /// The expert accepted the value, or rejected the others.
    Verdict(Arc<Case>),
    /// A position in [`Decider::rulings`].
    Ruling(usize),
    /// A rule of one of the lists, by their positions.
    Voter {
        list: usize,
        rule: usize,
    },
    None,
}

pub struct Decider<'r> {
    reasoner: &'r Reasoner,
    scenario: Scenario,
    pub ensemble: Arc<Ensemble>,
    pub rulings: Vec<Ruling>,
}

pub struct Decisions<'r> {
    /// In the order of the objects.
    pub each: Vec<Decision>,
    pub ballots: Ballots<'r>,
}

impl<'r> Decider<'r> {
    /// Fails if nothing decides the outcome, or a rule of its leading list is forgotten.
    pub fn new(reasoner: &'r Reasoner, scenario: Scenario, outcome: Value) -> Result<Decider<'r>> {
        let (teachings, rulings) = (&reasoner.knowledge.teachings, reasoner.rulings(scenario, outcome));
        let Some(ensemble) = teachings.ensemble(outcome) else {
            if !rulings.is_empty() {
                return Ok(Decider { reasoner, scenario, ensemble: Arc::new(Ensemble::unlearned(outcome)), rulings });
            }
            let message =
                format!("`{outcome}` has not been learned, and no clause concludes it; say `learn {outcome}.` first");
            return Err(Error::new(message).suggesting(outcome, teachings.ensembles().map(|ensemble| ensemble.outcome)));
        };
        if let Some(gone) = ensemble.leading().iter().find(|induced| induced.among(teachings).is_none()) {
            let message = format!(
                "{} was forgotten, but rivals like it would still vote; say `learn {outcome}.` again, \
                 perhaps `ignoring` what it read",
                gone.name
            );
            return Err(Error::new(message).blaming(outcome));
        }
        Ok(Decider { reasoner, scenario, ensemble: ensemble.clone(), rulings })
    }

    /// `concept`, if given, is one that all the objects have.
    pub fn decide(&self, objects: &[Value], concept: Option<Value>) -> Result<Decisions<'_>> {
        let (reasoner, vote) = (self.reasoner, &self.ensemble.vote);
        let ballots = reasoner.ballots(self.scenario, vote, objects, concept)?;
        let ruled = reasoner.rule_on(self.scenario, &self.rulings, objects, concept);
        let ruled = ruled
            .map_err(|error| reasoner.blame_ruling(self.scenario, self.ensemble.outcome, objects, concept, error))?;
        let only = Some(objects).filter(|objects| objects.len() == 1).map(|objects| objects[0]);
        let mut verdicts: FxHashMap<Value, Vec<Arc<Case>>> = FxHashMap::default();
        for case in reasoner.verdicts(self.scenario, self.ensemble.outcome, only) {
            verdicts.entry(case.step.task.values[0]).or_default().push(case);
        }
        let kinds = kinds_of_test(vote);
        let mut each = Vec::with_capacity(objects.len());
        for (position, (&object, ruled)) in objects.iter().zip(ruled).enumerate() {
            if position % 1024 == 0 {
                reasoner.budget.check()?;
            }
            let ballot = ballots.of(position);
            let mut decision = match ruled.values.first() {
                Some(&(ruling, value)) => self.by_ruling(object, ruling, value, &ruled)?,
                None => self.by_vote(object, ballot, &kinds)?,
            };
            for ruling in ruled.open.iter().map(|&ruling| &self.rulings[ruling]) {
                let Some(body) = ruling.against(decision.value) else { continue };
                decision.certainty = Certainty::Unknown;
                let evaluator = reasoner.evaluator(self.scenario);
                decision.needs.extend(evaluator.needs_for(&body, &given(object), ruling.value.var().as_slice())?);
            }
            if let Some(cases) = verdicts.get(&object) {
                self.heed(cases, ballot, &mut decision)?;
            }
            decision.needs.sort();
            decision.needs.dedup();
            each.push(decision);
        }
        Ok(Decisions { each, ballots })
    }

    /// The concepts whose members it decides: the examples', or else those of the tables that the rulings read.
    pub fn scope(&self) -> Vec<Value> {
        if self.ensemble.is_learned() {
            return self.ensemble.scope.clone();
        }
        let (database, mut read) = (&self.reasoner.knowledge.database, BTreeSet::new());
        for literal in self.rulings.iter().flat_map(|ruling| &ruling.body) {
            literal.visit_atoms(&mut |atom| read.extend(database.dependencies(atom.predicate())));
        }
        let concepts = read.iter().filter(|predicate| predicate.arity == 1).map(|predicate| predicate.name);
        concepts.chain(read.iter().flat_map(|predicate| database.ontology().tables_with(predicate.name))).collect()
    }

    /// The rule behind a decision, unless that is a clause's, a rival's or none.
    pub fn rule_of(&self, ground: &Ground) -> Option<Value> {
        match *ground {
            Ground::Verdict(ref case) if case.verdict == Verdict::Accepted => {
                let observation = case.observations.iter().find(|observation| !observation.sightings.is_empty());
                observation.map(|observation| observation.rule)
            }
            Ground::Ruling(ruling) => self.rulings[ruling].authority.rule(),
            Ground::Voter { list: 0, rule } => Some(self.ensemble.rules[rule].name),
            _ => None,
        }
    }

    fn by_ruling(&self, object: Value, ruling: usize, value: Value, ruled: &Ruled) -> Result<Decision> {
        ruled.values.iter().try_for_each(|&(other, _)| self.rulings[ruling].check_order(&self.rulings[other]))?;
        let is_clause = |ruling: usize| matches!(self.rulings[ruling].authority, Authority::Clause(_));
        let is_contested = ruled.values.iter().any(|&(other, given)| is_clause(other) && given != value);
        let certainty = self.rulings[ruling].certainty;
        Ok(Decision { object, value, certainty, ground: Ground::Ruling(ruling), needs: Vec::new(), is_contested })
    }

    fn by_vote(&self, object: Value, ballot: Ballot, kinds: &[u32]) -> Result<Decision> {
        let vote = &self.ensemble.vote;
        let (winner, margin) = Vote::winner(&ballot.weights());
        let certainty = ballot.certainty(margin);
        let mut needs = Vec::new();
        if certainty == Certainty::Unknown {
            let one_of_each_kind: BTreeMap<u32, u32> =
                ballot.open_tests().map(|test| (kinds[test as usize], test)).collect();
            for test in one_of_each_kind.into_values() {
                needs.extend(self.reasoner.evaluator(self.scenario).needs(&vote.tests[test as usize], &given(object))?);
            }
        }
        let ground = if certainty == Certainty::Guess { Ground::None } else { ground_for(ballot, winner) };
        Ok(Decision { object, value: vote.values[winner], certainty, ground, needs, is_contested: false })
    }

    /// A verdict stands above all else. A stale one only leaves a doubt.
    fn heed(&self, cases: &[Arc<Case>], ballot: Ballot, decision: &mut Decision) -> Result<()> {
        let value_of = |case: &Case| case.step.then[0].values[1];
        let (mut fresh, mut is_doubted) = (Vec::new(), false);
        for case in cases {
            if self.reasoner.is_stale(case, self.scenario)? { is_doubted = true } else { fresh.push(case) }
        }
        let accepted = fresh.iter().filter(|case| case.verdict == Verdict::Accepted);
        let rejected = |value| fresh.iter().find(|case| case.verdict == Verdict::Rejected && value_of(case) == value);
        let (values, weights) = (&self.ensemble.vote.values, ballot.weights());
        let left: Vec<usize> = (0..values.len()).filter(|&value| rejected(values[value]).is_none()).collect();
        let ruled = if let Some(&case) = accepted.max_by_key(|case| case.scenario == self.scenario) {
            Some((value_of(case), Certainty::Judged, Ground::Verdict(case.clone())))
        } else if let Some(&case) = rejected(decision.value) {
            Some(match left.iter().rev().max_by_key(|&&value| weights[value]) {
                Some(&only) if left.len() == 1 => (values[only], Certainty::Judged, Ground::Verdict(case.clone())),
                Some(&next) if weights[next] > 0 => (values[next], Certainty::Plausible, ground_for(ballot, next)),
                next => (next.map_or(decision.value, |&next| values[next]), Certainty::Guess, Ground::None),
            })
        } else {
            None
        };
        match ruled {
            Some((value, certainty, ground)) => {
                *decision = Decision { value, certainty, ground, needs: Vec::new(), is_contested: false, ..*decision };
            }
            None if is_doubted => decision.certainty = decision.certainty.min(Certainty::Plausible),
            None => {}
        }
        Ok(())
    }
}

/// What the rulings say of one object, by their positions.
#[derive(Clone, Default)]
pub struct Ruled {
    /// Those that certainly hold, each with its value.
    pub values: Vec<(usize, Value)>,
    /// Those before the first of them that might.
    pub open: Vec<usize>,
}

impl Reasoner {
    pub fn ballots<'v>(
        &self,
        scenario: Scenario,
        vote: &'v Vote,
        objects: &[Value],
        concept: Option<Value>,
    ) -> Result<Ballots<'v>> {
        let tests: Vec<&[Literal]> = vote.tests.iter().map(Vec::as_slice).collect();
        self.budget.check_memory(objects.len() * (2 * vote.lists.len() + size_of::<Decision>()))?;
        Ok(Ballots::new(vote, truths(self, scenario, &tests, objects, concept)?, objects.len()))
    }

    pub fn rule_on(
        &self,
        scenario: Scenario,
        rulings: &[Ruling],
        objects: &[Value],
        concept: Option<Value>,
    ) -> Result<Vec<Ruled>> {
        let bodies: Vec<&[Literal]> = rulings.iter().map(|ruling| &ruling.body[..]).collect();
        let truths: Vec<Truth> = truths(self, scenario, &bodies, objects, concept)?;
        let mut all = vec![Ruled::default(); objects.len()];
        for (nth, (ruling, truth)) in rulings.iter().zip(truths).enumerate() {
            for (position, ruled) in all.iter_mut().enumerate().filter(|&(position, _)| truth.is_possible(position)) {
                match ruling.value {
                    _ if !truth.is_certain(position) => ruled.open.extend(ruled.values.is_empty().then_some(nth)),
                    Term::Value(value) => ruled.values.push((nth, value)),
                    Term::Var(var) => {
                        let found =
                            self.bindings(scenario, &ruling.body, &given(objects[position]), &[var], Reading::Certain)?;
                        // The body can be certain while an aggregate leaves its value unknown.
                        ruled.open.extend((found.is_empty() && ruled.values.is_empty()).then_some(nth));
                        ruled.values.extend(found.iter().filter_map(|binding| Some((nth, *binding.get(&var)?))));
                    }
                }
            }
        }
        Ok(all)
    }
}

fn ground_for(ballot: Ballot, value: usize) -> Ground {
    ballot.best_for(value as u32).map_or(Ground::None, |(list, rule)| Ground::Voter { list, rule })
}

/// Numbers the tests so that those which read the same features of the subject, and nothing else,
/// share a number: they lack the same values.
fn kinds_of_test(vote: &Vote) -> Vec<u32> {
    let mut firsts = BTreeMap::new();
    let kinds = vote.tests.iter().zip(0..).map(|(body, test)| {
        let mut read = BTreeSet::new();
        for literal in body {
            let is_direct = |terms: &[Term]| terms.first() == Some(&Term::Var(Ensemble::subject()));
            literal.visit_atoms(&mut |atom| read.extend([is_direct(&atom.terms).then_some(atom.name)]));
        }
        if read.contains(&None) { test } else { *firsts.entry(read).or_insert(test) }
    });
    kinds.collect()
}

impl fmt::Display for Certainty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Certainty::Unknown => "unknown",
            Certainty::Guess => "guess",
            Certainty::Plausible => "plausible",
            Certainty::Sure => "sure",
            Certainty::Judged => "judged",
        })
    }
}

//! Makes ordinary rules of the leading list, and cases of the past decisions, in place of the last ones.
//!
//! A rule has its own tests, and then the negation of each earlier rule, and of each firm ruling
//! that gives another value. So it stands alone, and refining it concerns only its own objects. A rule
//! that the expert has refined is never dropped.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::learn::{Draft, forget_rule};
use crate::model::{
    Case, Change, Condition, Direction, Ensemble, ErrorKind, InducedRule, Literal, Observation, Provenance, Record,
    Result, Rule, Scenario, Seen, Sighting, Stamp, Step, Term, Value, Var, Verdict, Vote, Voter,
};
use crate::reduce::{Authority, PAST_DECISIONS, Reasoner, Ruling, conjoin};

pub struct Recording<'a> {
    /// The knowledge before anything was recorded.
    pub before: &'a Reasoner,
    pub scenario: Scenario,
    pub outcome: Value,
    pub vote: &'a Vote,
    pub rulings: &'a [Ruling],
    pub stamp: &'a Stamp,
}

type Induced = (InducedRule, Arc<Rule>);
/// For each rule of the leading list: the examples that it takes, and how many of them rightly.
type Coverage = Vec<(usize, usize)>;

impl Recording<'_> {
    /// Gives the rules for [`Ensemble::rules`]. `concept` is one that all the examples have.
    pub fn record(
        &self,
        draft: &mut Draft,
        examples: &[(Value, Value)],
        concept: Option<Value>,
    ) -> Result<(Vec<InducedRule>, Coverage)> {
        let teachings = &self.before.knowledge.teachings;
        let earlier = teachings.ensemble(self.outcome).into_iter().flat_map(|ensemble| &ensemble.rules);
        let mut old: Vec<Induced> =
            earlier.filter_map(|&induced| Some((induced, induced.among(teachings)?.clone()))).collect();
        let places = 0..self.vote.lists[0].rules.len();
        let same = |at| Some(old.remove(old.iter().position(|old| self.is_same(at, old))?));
        let reused: Vec<Option<Induced>> = places.map(same).collect();
        let (kept, retired): (Vec<Induced>, Vec<Induced>) = old.into_iter().partition(|old| self.must_stay(old));
        for (induced, _) in &retired {
            forget_rule(draft, induced.name);
        }
        let (mut rules, mut new) = (Vec::new(), Vec::new());
        for (at, reused) in reused.into_iter().enumerate() {
            rules.push(reused.unwrap_or_else(|| {
                let rule = self.rule(draft.knowledge().next_rule_name(), at);
                draft.put_rule(rule.clone());
                new.push(Arc::new(rule.clone()));
                (InducedRule { name: rule.name, found: rule.main.relations.len() as u32 }, Arc::new(rule))
            }));
        }
        let (cases, coverage) = self.cases_of_examples(&rules, examples, concept)?;
        rules.extend(kept);
        let pattern = Ensemble::pattern(self.outcome, Term::Var(Var::named("value")));
        let (past, judged): (Vec<&Arc<Case>>, Vec<&Arc<Case>>) = (teachings.cases())
            .filter(|case| pattern.unify(&case.step).is_some())
            .partition(|case| case.stamp.author == PAST_DECISIONS);
        self.replace_past_cases(draft, &past, cases, &rules, &retired);
        for case in judged {
            self.carry_over(draft, case, &new, &retired)?;
        }
        Ok((rules.into_iter().map(|(induced, _)| induced).collect(), coverage))
    }

    fn value_of(&self, voter: &Voter) -> Value {
        self.vote.values[voter.value as usize]
    }

    fn rule(&self, name: Value, at: usize) -> Rule {
        Rule {
            name,
            provenance: Provenance::Induced,
            step: Ensemble::pattern(self.outcome, Term::Value(self.value_of(&self.vote.lists[0].rules[at]))),
            question: None,
            answer: None,
            tags: Vec::new(),
            main: Condition { relations: self.relations(at, true), bounds: None },
            except_when: Vec::new(),
        }
    }

    fn relations(&self, at: usize, with_refinements: bool) -> Vec<Literal> {
        let (ontology, list) = (self.before.knowledge.ontology(), &self.vote.lists[0].rules);
        let own = |voter: &Voter| conjoin(ontology, voter.tests.iter().map(|&test| &self.vote.tests[test as usize]));
        let earlier = list[..at].iter().map(own);
        let rulings = self
            .rulings
            .iter()
            .filter(|ruling| with_refinements || !matches!(ruling.authority, Authority::Refinement(_)));
        let overruled = rulings.filter_map(|ruling| ruling.against(self.value_of(&list[at])));
        let bodies = [own(&list[at])].into_iter().chain(earlier.chain(overruled).map(|body| vec![negation(body)]));
        conjoin(ontology, &Vec::from_iter(bodies))
    }

    fn is_same(&self, at: usize, (induced, rule): &Induced) -> bool {
        let found = &rule.main.relations[..induced.found as usize];
        rule.step.then[0].terms[1] == Term::Value(self.value_of(&self.vote.lists[0].rules[at]))
            && [false, true].into_iter().any(|with_refinements| self.relations(at, with_refinements) == found)
    }

    /// The expert refined it, or accepted a step of it that no new rule could give.
    fn must_stay(&self, (induced, rule): &Induced) -> bool {
        let is_given = |voter| rule.step.then[0].terms[1] == Term::Value(self.value_of(voter));
        let is_accepted = |case: &Arc<Case>| case.verdict == Verdict::Accepted && case.stamp.author != PAST_DECISIONS;
        induced.is_refined(rule)
            || !self.vote.lists[0].rules.iter().any(is_given)
                && self.before.knowledge.teachings.cases_of_rule(rule.name).any(is_accepted)
    }

    /// Each example is a case of the rule that takes it: accepted, or else rejected, and so mostly
    /// an exception. One that hangs on a missing value is neither.
    fn cases_of_examples(
        &self,
        rules: &[Induced],
        examples: &[(Value, Value)],
        concept: Option<Value>,
    ) -> Result<(BTreeMap<Step, Case>, Coverage)> {
        let leading = self.vote.leading_only();
        let objects: Vec<Value> = examples.iter().map(|&(object, _)| object).collect();
        let ballots = self.before.ballots(self.scenario, &leading, &objects, concept)?;
        let stamp = Stamp { author: PAST_DECISIONS.to_owned(), ..*self.stamp };
        let (mut cases, mut coverage) = (BTreeMap::new(), vec![(0, 0); rules.len()]);
        for (position, &(object, label)) in examples.iter().enumerate() {
            self.before.budget.check()?;
            let (at, false) = ballots.of(position).choices()[0] else { continue };
            let (rule, value) = (&rules[usize::from(at)].1, self.value_of(&leading.lists[0].rules[usize::from(at)]));
            let (taken, right) = &mut coverage[usize::from(at)];
            (*taken, *right) = (*taken + 1, *right + usize::from(value == label));
            let verdict = if value == label { Verdict::Accepted } else { Verdict::Rejected };
            let step = Ensemble::step(self.outcome, object, value);
            let sightings = self.sightings(self.scenario, rule, &step, verdict)?;
            if !sightings.is_empty() {
                let observations = vec![Observation { rule: rule.name, sightings }];
                cases.insert(
                    step.clone(),
                    Case {
                        scenario: self.scenario,
                        step,
                        verdict,
                        stamp: stamp.clone(),
                        observations,
                        grounds: Vec::new(),
                    },
                );
            }
        }
        Ok((cases, coverage))
    }

    /// None, if a case could not hold them all.
    fn sightings(&self, scenario: Scenario, rule: &Rule, step: &Step, verdict: Verdict) -> Result<Vec<Sighting>> {
        let mut sightings = match self.before.observe(scenario, rule, step) {
            Err(error) if error.kind() == ErrorKind::Limit => self.before.budget.check().map(|()| Vec::new())?,
            sightings => sightings?,
        };
        if verdict == Verdict::Accepted {
            sightings.sort_by_key(|sighting| sighting.waiting.len());
            sightings.truncate(1);
        }
        Ok(sightings)
    }

    /// An old case keeps its date if it stays, and what it showed to a rule that the expert refined.
    fn replace_past_cases(
        &self,
        draft: &mut Draft,
        past: &[&Arc<Case>],
        mut cases: BTreeMap<Step, Case>,
        rules: &[Induced],
        retired: &[Induced],
    ) {
        for old in past {
            let new = (old.scenario == self.scenario).then(|| cases.remove(&old.step)).flatten();
            let [object, value] = old.step.then[0].values[..] else { continue };
            let label = self.before.past_decision(old.scenario, self.outcome, object);
            let still_right = new.as_ref().map_or_else(
                || label.is_none_or(|label| (label == value) == (old.verdict == Verdict::Accepted)),
                |new| new.verdict == old.verdict,
            );
            let stays =
                |observation: &&Observation| match rules.iter().find(|(induced, _)| induced.name == observation.rule) {
                    _ if retired.iter().any(|(induced, _)| induced.name == observation.rule) => false,
                    Some((induced, rule)) => still_right && induced.is_refined(rule),
                    None => still_right && new.is_some(),
                };
            let mut observations: Vec<Observation> = old.observations.iter().filter(stays).cloned().collect();
            let mut case = new.unwrap_or_else(|| Case { observations: Vec::new(), ..Case::clone(old) });
            case.observations.retain(|new| observations.iter().all(|old| old.rule != new.rule));
            case.observations.append(&mut observations);
            case.observations.sort_by_key(|observation| (Rule::number(observation.rule), observation.rule));
            if still_right {
                case.stamp = old.stamp.clone();
            }
            if !case.observations.is_empty() {
                draft.put_case(case);
            } else if let Some(left) = draft.knowledge().teachings.case(old.scenario, &old.step).cloned() {
                draft.apply(Change::Record(Direction::Remove, Record::Case(left)));
            }
        }
        let is_unjudged = |case: &Case| {
            self.before
                .case_in_force(self.scenario, &case.step)
                .is_none_or(|other| other.stamp.author == PAST_DECISIONS)
        };
        cases.into_values().filter(is_unjudged).for_each(|case| draft.put_case(case));
    }

    /// The expert's verdict goes from the retired rules to the new ones.
    fn carry_over(&self, draft: &mut Draft, old: &Case, new: &[Arc<Rule>], retired: &[Induced]) -> Result<()> {
        let mut case = old.clone();
        case.observations.retain(|observation| retired.iter().all(|(induced, _)| induced.name != observation.rule));
        let is_stale = self.before.is_stale(old, old.scenario)?;
        let mut seen = Vec::new();
        for rule in new.iter().filter(|rule| rule.step.unify(&old.step).is_some()) {
            let sightings = self.sightings(old.scenario, rule, &old.step, old.verdict)?;
            seen.push(Observation { rule: rule.name, sightings });
        }
        if old.verdict == Verdict::Accepted {
            let has_home = case.observations.iter().any(|observation| !observation.sightings.is_empty());
            seen.sort_by_key(|observation| observation.sightings.is_empty());
            seen.truncate(usize::from(!has_home));
            if seen.first().is_some_and(|observation| !observation.sightings.is_empty()) {
                case.observations.clear();
            } else if !case.observations.is_empty() {
                seen.clear();
            }
        }
        if is_stale {
            keep_stale(&mut seen, old.step.task.values[0]);
        }
        case.observations.append(&mut seen);
        if case.observations.is_empty() {
            // Only rules that were there before give its value; it is an exception of the first.
            let rules = draft.knowledge().rules_where(|rule| rule.step.unify(&old.step).is_some());
            case.observations.extend(rules.first().map(|rule| Observation { rule: rule.name, sightings: Vec::new() }));
        }
        draft.put_case(case);
        Ok(())
    }
}

/// The facts that a stale case was judged on are gone with its old rule. It stays stale by showing
/// the new rules the opposite of what they see now.
fn keep_stale(seen: &mut [Observation], object: Value) {
    if seen.iter().any(|observation| !observation.sightings.is_empty()) {
        seen.iter_mut().for_each(|observation| observation.sightings.clear());
    } else if let Some(first) = seen.first_mut() {
        let objects = [(Ensemble::subject(), Seen { value: object, concepts: Vec::new() })].into();
        first.sightings.push(Sighting { objects, excepts: Vec::new(), waiting: Vec::new() });
    }
}

fn negation(body: Vec<Literal>) -> Literal {
    match &body[..] {
        [Literal::Not(inner)] if matches!(&inner[..], [Literal::Atom(atom)] if atom.vars().eq([Ensemble::subject()])) => {
            inner[0].clone()
        }
        _ => Literal::Not(body),
    }
}

//! Proposes explanations for an example that has none: facts that link its objects, or that tell them from their like.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::examples::{Example, generalise};
use super::likeness::{Leg, Peers, Spread};
use super::paths::{Path, PathSearch, is_blank};
use crate::learn::discovery::Survey;
use crate::learn::induction::roundest;
use crate::learn::version_space::{CaseEvaluator, Space, snake_case};
use crate::model::{
    Aggregate, Aggregator, Atom, Case, Comparator, ErrorKind, Expr, Fact, Literal, Predicate, Quality, Result, Term,
    Value, Var, Verdict,
};
use crate::reduce::Reasoner;

/// What an explanation gains for telling the object from its like, and for excluding the rejected steps; and what it
/// loses if the accepted steps lack it. For comparison, each fact in it costs 1.
const TELLING: f64 = 2.0;
const REJECTED: f64 = 1.5;
const ACCEPTED: f64 = 4.0;
/// What a threshold loses, since one can be found for any number.
const THRESHOLD: f64 = 0.5;
/// Scales what an explanation loses for each better one that reads the same features.
const REPETITION: f64 = 0.4;
/// How many of the best are tried as a rule on the rejected steps.
const MOST_TRIED: usize = 100;

pub struct Explanation {
    pub because: Vec<Literal>,
    /// An object that the rule must keep, or else the explanation would hold for many more objects.
    pub keeping: Option<Value>,
    /// The objects of the result, question or answer that the explanation connects to the task.
    pub links: Vec<Value>,
    /// Whether its features' names share words with the question or answer.
    pub by_words: bool,
    /// A rule that reads the same features.
    pub like: Option<Value>,
    /// How many rejected steps a rule with this explanation would exclude.
    pub excludes: usize,
    /// For how many other objects of the same concept it holds, and how many were compared.
    pub shared: Option<(usize, usize)>,
    legs: Vec<Leg>,
    score: f64,
}

/// Proposes explanations for the example, the most plausible first. Each has all the words of `like` in its names.
pub fn explanations(reasoner: &Reasoner, example: &Example, like: &str) -> Result<Vec<Explanation>> {
    let survey = Survey::new(reasoner);
    let mut search = PathSearch::new(&survey, example, like);
    let paths = search.paths()?;
    let mut found = Vec::new();
    for (argument, &start) in example.step.task.values.iter().enumerate() {
        if example.step.task.values[..argument].contains(&start) {
            continue;
        }
        let mut proposer = Proposer {
            survey: &survey,
            example,
            peers: Peers::new(&survey, example, argument)?,
            found: Vec::new(),
            forms: BTreeSet::new(),
        };
        for path in paths.iter().filter(|path| path.objects[0] == start && path.is_match) {
            proposer.propose_path(&search, path)?;
        }
        proposer.propose_absences(&search, start)?;
        found.append(&mut proposer.found);
    }
    let best_first = |found: &mut Vec<Explanation>| found.sort_by(|a, b| b.score.total_cmp(&a.score));
    best_first(&mut found);
    let mut counts: BTreeMap<Vec<Leg>, usize> = BTreeMap::new();
    for explanation in &mut found {
        let nth = counts.entry(explanation.legs.clone()).and_modify(|count| *count += 1).or_insert(1);
        explanation.score -= REPETITION * (*nth as f64).ln();
    }
    best_first(&mut found);
    found.iter_mut().take(MOST_TRIED).try_for_each(|explanation| test_on_rejected(reasoner, example, explanation))?;
    best_first(&mut found);
    Ok(found)
}

/// Turns the paths from one object of the task into explanations.
struct Proposer<'a> {
    survey: &'a Survey<'a>,
    example: &'a Example<'a>,
    peers: Peers<'a>,
    found: Vec<Explanation>,
    /// The forms of path that are already proposed without regard to their end.
    forms: BTreeSet<Vec<Leg>>,
}

impl Proposer<'_> {
    fn propose_path(&mut self, search: &PathSearch, path: &Path) -> Result<()> {
        let (legs, end) = (path.legs(), path.end());
        let ends = self.peers.ends(&legs)?;
        let (any, same) =
            (self.peers.spread(&ends, |ends| !ends.is_empty()), self.peers.spread(&ends, |ends| ends.contains(&end)));
        let is_object = is_blank(end) || !self.survey.concepts(self.example.scenario, end)?.is_empty();
        let is_first = self.forms.insert(legs.clone());
        if self.example.keeping.contains(&end) || !is_object {
            self.add(path, literals(path, None), None, same, 0.0);
        } else if path.links.contains(&end)
            || legs[legs.len() - 1].0.arity == 1
            || !self.peers.are_many() && !is_blank(end)
        {
            self.add(path, literals(path, None), None, any, 0.0);
        } else {
            // A rule takes an object for any of its kind, unless it keeps it.
            if is_first && (any.alike < any.peers || path.by_words > 0.0 || path.facts.len() == 1 && !is_blank(end)) {
                self.add(path, literals(path, None), None, any, 0.0);
            }
            if same.alike > 0 && !is_blank(end) && self.example.keeping.is_empty() {
                self.add(path, literals(path, None), Some(end), same, 0.0);
            }
        }
        if is_first && self.peers.are_many() {
            self.propose_threshold(search, path, is_object)?;
        }
        Ok(())
    }

    /// A limit on the number or date at the end of the path, or on how many objects one of the task's is linked to.
    fn propose_threshold(&mut self, search: &PathSearch, path: &Path, is_count: bool) -> Result<()> {
        let (legs, var) = (path.legs(), variable(path.facts[path.facts.len() - 1].name));
        let (ends, mut because) = (self.peers.ends(&legs)?, literals(path, Some(var)));
        let (mut own, mut compared) = (path.end(), var);
        if is_count {
            let [(predicate @ Predicate { arity: 2, .. }, is_forward)] = legs[..] else { return Ok(()) };
            let pattern = if is_forward { [Some(path.objects[0]), None] } else { [None, Some(path.objects[0])] };
            let count = self.survey.reasoner.evaluator(self.example.scenario).lookup(predicate, &pattern)?.len();
            (own, compared) = (Value::integer(count as i64), Var::named("count"));
            let terms = vec![Term::Var(var)];
            because = vec![Literal::Aggregate(Aggregate {
                result: Term::Var(compared),
                aggregator: Aggregator::Count,
                terms,
                body: because,
            })];
        }
        let measure = |ends: &[Value]| match ends {
            _ if is_count => Some(Value::integer(ends.len() as i64)),
            &[only] => Some(only).filter(|only| only.is_ordered() && only.kind() == own.kind()),
            _ => None,
        };
        let others = Vec::from_iter(ends.iter().filter_map(|ends| measure(ends)));
        let (below, above): (Vec<Value>, Vec<Value>) =
            others.iter().filter(|&&other| other != own).partition(|&&other| other < own);
        // Cut between the object and the nearest of the side that has more, so that it is among the fewer.
        let (comparator, limit) = match (below.iter().max(), above.iter().min()) {
            _ if 2 * others.len() < ends.len() => return Ok(()),
            (_, Some(&next)) if above.len() > below.len() => {
                let limit = if is_count { own } else { roundest(own, next).0 };
                (if limit == next { Comparator::Less } else { Comparator::AtMost }, limit)
            }
            (Some(&next), _) => {
                let limit = if is_count { own } else { roundest(next, own).0 };
                (if limit == next { Comparator::Greater } else { Comparator::AtLeast }, limit)
            }
            _ => return Ok(()),
        };
        because.push(Literal::Compare(Expr::Term(Term::Var(compared)), comparator, Expr::value(limit)));
        let spread =
            self.peers.spread(&ends, |ends| measure(ends).is_some_and(|value| comparator.admits(value.cmp(&limit))));
        // A count is about no end in particular, so it gains nothing by where this path happens to lead.
        let counted = is_count.then(|| search.without_end(path.objects[0], legs[0]));
        self.add(counted.as_ref().unwrap_or(path), because, None, spread, THRESHOLD);
        Ok(())
    }

    /// The features that `start` is known to lack: by a stated `no`, or because its like have them and they are not open.
    fn propose_absences(&mut self, search: &PathSearch, start: Value) -> Result<()> {
        let reasoner = self.survey.reasoner;
        let (ontology, evaluator) = (reasoner.knowledge.ontology(), reasoner.evaluator(self.example.scenario));
        let denied =
            Vec::from_iter(evaluator.lookup(Predicate::ABSENT, &[None, Some(start)])?.iter().map(|row| row[0]));
        let stated =
            BTreeSet::from_iter(reasoner.knowledge.database.relations().into_iter().map(|(_, predicate, _)| predicate));
        for predicate in ontology
            .predicates()
            .into_iter()
            .filter(|one| one.arity == 2 && !one.is_internal() && !one.name.is_rdf_machinery())
        {
            for is_forward in [true, false] {
                let (leg, is_denied) = ((predicate, is_forward), is_forward && denied.contains(&predicate.name));
                let is_closed = stated.contains(&predicate) && !ontology.has_quality(predicate.name, Quality::Open);
                let path = search.without_end(start, leg);
                let pattern = if is_forward { [Some(start), None] } else { [None, Some(start)] };
                if !path.is_match
                    || !is_denied
                        && (!is_closed || !self.peers.are_many() || !evaluator.lookup(predicate, &pattern)?.is_empty())
                {
                    continue;
                }
                let spread = self.peers.spread(&self.peers.ends(&[leg])?, <[Value]>::is_empty);
                if is_denied {
                    self.add(
                        &path,
                        vec![Literal::Atom((&Fact::absence(predicate.name, start)).into())],
                        None,
                        spread,
                        0.0,
                    );
                } else if 2 * spread.alike < spread.peers {
                    self.add(&path, vec![Literal::Not(literals(&path, Some(Var::anonymous(1))))], None, spread, 0.0);
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, because: Vec<Literal>, keeping: Option<Value>, spread: Spread, cost: f64) {
        let gain = TELLING * spread.telling() + REJECTED * spread.rejected_without - ACCEPTED * spread.accepted_without;
        self.found.push(Explanation {
            because,
            keeping,
            links: path.links.clone(),
            by_words: path.by_words > 0.0,
            like: path.like,
            excludes: 0,
            shared: (spread.peers > 0 && path.links.is_empty()).then_some((spread.alike, spread.peers)),
            legs: path.legs(),
            score: path.score + gain - cost,
        });
    }
}

/// The path's facts as conditions, with `end` for its last object. A blank node has no name to give, so it is a variable.
fn literals(path: &Path, end: Option<Var>) -> Vec<Literal> {
    let term = |value: Value| match (end, path.objects.iter().position(|&object| object == value)) {
        (Some(var), _) if value == path.end() => Term::Var(var),
        (_, Some(at)) if at > 0 && is_blank(value) => Term::Var(Var::named(&format!("node{at}"))),
        _ => Term::Value(value),
    };
    path.facts.iter().map(|fact| Literal::Atom(Atom::new(fact.name, fact.values.iter().copied().map(term)))).collect()
}

fn variable(feature: Value) -> Var {
    let name = snake_case(&feature.to_string());
    Var::named(if name.starts_with(char::is_alphabetic) && name != "count" { &name } else { "value" })
}

/// Counts the rejected steps that lie outside the lower bound of the rule that the explanation would give.
fn test_on_rejected(reasoner: &Reasoner, example: &Example, explanation: &mut Explanation) -> Result<()> {
    const MAX_REJECTED: usize = 20;
    let (because, keeping) = (explanation.because.clone(), [example.keeping, explanation.keeping.as_slice()].concat());
    let bare = Example { because: &because, question: None, answer: None, keeping: &keeping, ..*example };
    let alike = |case: &&Arc<Case>| {
        case.verdict == Verdict::Rejected
            && case.step.parts().map(|part| part.name).eq(example.step.parts().map(|part| part.name))
    };
    let rejected: Vec<_> = reasoner.knowledge.teachings.cases.iter().filter(alike).take(MAX_REJECTED).collect();
    if rejected.is_empty() {
        return Ok(());
    }
    let (rule, binding) = match generalise(reasoner, &bare) {
        Err(error) if error.kind() == ErrorKind::Invalid => return Ok(()),
        generalised => generalised?,
    };
    let Some(own) = reasoner.observe_from(example.scenario, &rule, &binding)?.pop() else { return Ok(()) };
    let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
    let lower = Space::new(&case_evaluator, &rule, None).shared_tests(&[&own.objects]);
    for case in &rejected {
        let bindings = reasoner.observe(case.scenario, &rule, &case.step)?;
        let outside =
            bindings.iter().all(|recorded| lower.iter().any(|test| case_evaluator.fails(test, &recorded.objects)));
        explanation.excludes += usize::from(outside);
    }
    explanation.score += REJECTED * explanation.excludes as f64 / rejected.len() as f64;
    Ok(())
}

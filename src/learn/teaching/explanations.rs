//! Proposes explanations for an example that has none: paths between its objects, and their values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::examples::{Example, generalise};
use crate::learn::discovery::Survey;
use crate::learn::version_space::{CaseEvaluator, Space, Words};
use crate::model::{Atom, Binding, Case, ErrorKind, Fact, Literal, Predicate, Result, Rule, Value, Verdict};
use crate::reduce::Reasoner;

const MAX_LENGTH: usize = 3;
/// How many facts of one feature, and how many paths of one length, are followed.
const MAX_FAN_OUT: usize = 6;
const MAX_PATHS: usize = 300;
const MAX_PROPOSED: usize = 12;

pub struct Explanation {
    pub facts: Vec<Fact>,
    /// The objects of the result, question or answer that the explanation connects to the task.
    pub links: Vec<Value>,
    /// Whether its features' names share words with the question or answer.
    pub by_words: bool,
    /// A rule that reads the same features.
    pub like: Option<Value>,
    /// How many rejected steps a rule with this explanation would exclude.
    pub excludes: usize,
    score: f64,
}

#[derive(Clone)]
struct Path {
    facts: Vec<Fact>,
    objects: Vec<Value>,
}

/// Proposes explanations for the example, the most plausible first.
pub fn explanations(reasoner: &Reasoner, example: &Example) -> Result<Vec<Explanation>> {
    let templates = || example.question.into_iter().chain(example.answer);
    let spoken = templates().flat_map(|template| template.terms()).filter_map(|term| term.value(&Binding::new()));
    let starts = &example.step.task.values;
    let results = example.step.then.iter().flat_map(|result| result.values.iter().copied());
    let targets = results
        .chain(spoken)
        .chain(starts.iter().skip(1).copied())
        .filter(|value| Some(value) != starts.first())
        .collect();
    let mut search = PathSearch {
        survey: Survey::new(reasoner),
        example,
        targets,
        words: Words::of_templates(templates()),
        neighbours: BTreeMap::new(),
    };

    let mut found = BTreeMap::new();
    let mut paths: Vec<Path> = starts.iter().map(|&start| Path { facts: Vec::new(), objects: vec![start] }).collect();
    for _ in 0..MAX_LENGTH {
        let mut longer = Vec::new();
        for path in &paths {
            longer.extend(search.extensions(path)?.into_iter().map(|path| (search.rate(&path), path)));
        }
        longer.sort_by(|(a, _), (b, _)| b.score.total_cmp(&a.score));
        longer.truncate(MAX_PATHS);
        paths = longer.iter().map(|(_, path)| path.clone()).collect();
        found.extend(
            longer.into_iter().map(|(explanation, _)| (BTreeSet::from_iter(explanation.facts.clone()), explanation)),
        );
    }
    let mut found: Vec<Explanation> = found.into_values().collect();
    let best_first = |found: &mut Vec<Explanation>, most| {
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.truncate(most);
    };
    best_first(&mut found, 8 * MAX_PROPOSED);
    for explanation in &mut found {
        search.test_on_rejected(explanation)?;
    }
    best_first(&mut found, MAX_PROPOSED);
    Ok(found)
}

struct PathSearch<'a> {
    survey: Survey<'a>,
    example: &'a Example<'a>,
    targets: BTreeSet<Value>,
    words: Words,
    neighbours: BTreeMap<Value, Vec<Fact>>,
}

impl PathSearch<'_> {
    fn extensions(&mut self, path: &Path) -> Result<Vec<Path>> {
        let end = path.objects[path.objects.len() - 1];
        let scenario = self.example.scenario;
        // Do not continue a path past a plain value: two objects are not related just by having the same one.
        let is_object =
            path.facts.is_empty() || self.targets.contains(&end) || !self.survey.concepts(scenario, end)?.is_empty();
        if !is_object || path.facts.last().is_some_and(|fact| fact.values.len() == 1) {
            return Ok(Vec::new());
        }
        if !self.neighbours.contains_key(&end) {
            let facts = self.facts_about(end)?;
            self.neighbours.insert(end, facts);
        }
        let extended = |fact: &Fact| {
            let next = fact.values.iter().copied().find(|&value| value != end).unwrap_or(end);
            // Going back along the same feature only finds a sibling, which is of no interest unless it is a target.
            let doubles_back = path.facts.last().is_some_and(|last| {
                last.name == fact.name && last.values.iter().zip(&fact.values).any(|(a, b)| a == b)
            });
            let new = fact.values.len() == 1
                || !path.objects.contains(&next) && (!doubles_back || self.targets.contains(&next));
            new.then(|| Path {
                facts: [path.facts.clone(), vec![fact.clone()]].concat(),
                objects: [&path.objects[..], &[next]].concat(),
            })
        };
        Ok(self.neighbours[&end].iter().filter_map(extended).collect())
    }

    /// The stated facts with the object as subject or value, and the facts that clauses derive about it.
    fn facts_about(&self, object: Value) -> Result<Vec<Fact>> {
        let reasoner = self.survey.reasoner;
        reasoner.budget.check()?;
        let (ontology, evaluator) = (reasoner.knowledge.ontology(), reasoner.evaluator(self.example.scenario));
        let stated: BTreeSet<Predicate> =
            reasoner.knowledge.database.relations().into_iter().map(|(_, predicate, _)| predicate).collect();
        let mut facts = Vec::new();
        for predicate in
            ontology.predicates().into_iter().filter(|one| !one.is_internal() && !one.name.is_rdf_machinery())
        {
            let patterns: &[&[Option<Value>]] = match (predicate.arity, self.survey.is_derived(predicate)) {
                (1, true) if !ontology.is_concept(predicate.name) => &[&[Some(object)]],
                (2, true) => &[&[Some(object), None]],
                (2, false) if stated.contains(&predicate) => &[&[Some(object), None], &[None, Some(object)]],
                _ => &[],
            };
            for pattern in patterns {
                let rows = match evaluator.lookup(predicate, pattern) {
                    Err(error) if error.kind() == ErrorKind::Invalid => continue,
                    rows => rows?,
                };
                let mut rows: Vec<&[Value]> = rows.iter().collect();
                rows.sort_by_key(|&row| {
                    (!row.iter().any(|value| *value != object && self.targets.contains(value)), row)
                });
                facts.extend(
                    rows.into_iter().take(MAX_FAN_OUT).map(|row| Fact::new(predicate.name, row.iter().copied())),
                );
            }
        }
        // A fact and its inverse are one reason, so the one that was stated stands for both.
        let is_stated = |fact: &Fact| {
            self.example.scenario.layers().any(|layer| !reasoner.knowledge.database.origins(layer, fact).is_empty())
        };
        let reversed: BTreeSet<Vec<Value>> = facts
            .iter()
            .filter(|fact| is_stated(fact))
            .map(|fact| fact.values.iter().rev().copied().collect())
            .collect();
        facts.retain(|fact| fact.values.len() == 1 || is_stated(fact) || !reversed.contains(&fact.values[..]));
        Ok(facts)
    }

    fn rate(&self, path: &Path) -> Explanation {
        let links: Vec<Value> =
            path.objects[1..].iter().copied().filter(|object| self.targets.contains(object)).collect();
        let last = &path.facts[path.facts.len() - 1];
        let end = path.objects[path.objects.len() - 1];
        let by_value = if links.contains(&end) || last.values.len() == 1 { 0.0 } else { self.words.share_of(end) };
        let features: BTreeSet<Value> = path.facts.iter().map(|fact| fact.name).collect();
        let by_words = features.into_iter().map(|name| self.words.share_of(name)).sum::<f64>() + by_value;
        let reads_all = |rule: &Rule| path.facts.iter().all(|fact| rule.reads(fact.name));
        let like = self.survey.reasoner.knowledge.rules_where(reads_all).first().map(|rule| rule.name);
        let loose_end = !links.contains(&end) && !self.targets.is_empty();
        let score = 3.0 * links.len() as f64 + 2.0 * by_words + if like.is_some() { 0.5 } else { 0.0 }
            - path.facts.len() as f64
            - if loose_end { 1.0 } else { 0.0 };
        Explanation { facts: path.facts.clone(), links, by_words: by_words > 0.0, like, excludes: 0, score }
    }

    /// Counts the rejected steps that lie outside the lower bound of the rule that the explanation would give.
    fn test_on_rejected(&self, explanation: &mut Explanation) -> Result<()> {
        const MAX_REJECTED: usize = 20;
        let reasoner = self.survey.reasoner;
        let because: Vec<Literal> = explanation.facts.iter().map(|fact| Literal::Atom(Atom::from(fact))).collect();
        let bare = Example { because: &because, question: None, answer: None, keeping: &[], ..*self.example };
        let alike = |case: &&Arc<Case>| {
            case.verdict == Verdict::Rejected
                && case.step.parts().map(|part| part.name).eq(self.example.step.parts().map(|part| part.name))
        };
        let rejected: Vec<_> = reasoner.knowledge.teachings.cases().filter(alike).take(MAX_REJECTED).collect();
        if rejected.is_empty() {
            return Ok(());
        }
        let (rule, binding) = match generalise(reasoner, &bare) {
            Err(error) if error.kind() == ErrorKind::Invalid => return Ok(()),
            generalised => generalised?,
        };
        let Some(own) = reasoner.observe_from(self.example.scenario, &rule, &binding)?.pop() else { return Ok(()) };
        let case_evaluator = CaseEvaluator::new(reasoner.knowledge.ontology());
        let lower = Space::new(&case_evaluator, &rule, None).shared_tests(&[&own.objects]);
        for case in &rejected {
            let bindings = reasoner.observe(case.scenario, &rule, &case.step)?;
            let outside =
                bindings.iter().all(|recorded| lower.iter().any(|test| case_evaluator.fails(test, &recorded.objects)));
            explanation.excludes += usize::from(outside);
        }
        explanation.score += 3.0 * explanation.excludes as f64 / rejected.len() as f64;
        Ok(())
    }
}

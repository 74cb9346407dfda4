//! The chains of facts that start at the objects of an example's task.

use std::collections::{BTreeMap, BTreeSet};

use super::examples::Example;
use super::likeness::Leg;
use crate::learn::discovery::Survey;
use crate::learn::version_space::Words;
use crate::model::{Binding, Datum, ErrorKind, Fact, Predicate, Result, Rule, Value};

const MOST_LEGS: usize = 3;
/// How many facts of one feature are followed: from an object of the task, and from any other.
const MOST_OWN_FACTS: usize = 200;
const MOST_FACTS: usize = 6;
/// How many paths of each length are kept. All the facts about the task's own objects are.
const MOST_PATHS: usize = 300;

#[derive(Clone, Default)]
pub struct Path {
    pub facts: Vec<Fact>,
    /// The object of the task that it starts at, and where each fact leads.
    pub objects: Vec<Value>,
    /// The objects of the result, question or answer that it connects to the task.
    pub links: Vec<Value>,
    /// How far its names are among the words of the question and answer.
    pub by_words: f64,
    /// A rule that reads the same features.
    pub like: Option<Value>,
    /// Whether its names have every word that is searched for.
    pub is_match: bool,
    pub score: f64,
}

impl Path {
    pub fn end(&self) -> Value {
        self.objects[self.objects.len() - 1]
    }

    pub fn legs(&self) -> Vec<Leg> {
        self.facts.iter().zip(&self.objects).map(|(fact, &from)| (fact.predicate(), fact.values[0] == from)).collect()
    }
}

pub fn is_blank(value: Value) -> bool {
    matches!(value.datum(), Datum::Blank(_))
}

pub struct PathSearch<'a> {
    survey: &'a Survey<'a>,
    example: &'a Example<'a>,
    targets: BTreeSet<Value>,
    words: Words,
    /// The words that are searched for, in lower case.
    wanted: Vec<String>,
    neighbours: BTreeMap<Value, Vec<Fact>>,
}

impl<'a> PathSearch<'a> {
    pub fn new(survey: &'a Survey<'a>, example: &'a Example<'a>, like: &str) -> PathSearch<'a> {
        let templates = || example.question.into_iter().chain(example.answer);
        let spoken = templates().flat_map(|template| template.terms()).filter_map(|term| term.value(&Binding::new()));
        let starts = &example.step.task.values;
        let results = example.step.then.iter().flat_map(|result| result.values.iter().copied());
        let named = results.chain(spoken).chain(starts.iter().skip(1).chain(example.keeping).copied());
        PathSearch {
            survey,
            example,
            targets: named.filter(|value| Some(value) != starts.first()).collect(),
            words: Words::of_templates(templates()),
            wanted: like.split_whitespace().map(str::to_lowercase).collect(),
            neighbours: BTreeMap::new(),
        }
    }

    /// The paths of up to three facts, the shorter first.
    pub fn paths(&mut self) -> Result<Vec<Path>> {
        let starts =
            self.example.step.task.values.iter().map(|&start| Path { objects: vec![start], ..Path::default() });
        let (mut paths, mut found, mut seen) = (Vec::from_iter(starts), Vec::new(), BTreeSet::new());
        for length in 1..=MOST_LEGS {
            let mut longer = Vec::new();
            for path in &paths {
                longer.extend(self.extensions(path)?.into_iter().map(|path| self.rated(path)));
            }
            longer.sort_by(|a, b| b.is_match.cmp(&a.is_match).then(b.score.total_cmp(&a.score)));
            // One path of each form comes before a second, or a feature with many values would crowd out the rest.
            let mut counts: BTreeMap<Vec<Leg>, usize> = BTreeMap::new();
            let turns = longer.into_iter().map(|path| {
                let turn = counts.entry(path.legs()).and_modify(|count| *count += 1).or_default();
                (!path.is_match, path.links.is_empty(), *turn, path)
            });
            let mut turns = Vec::from_iter(turns);
            turns.sort_by_key(|&(is_no_match, is_loose, turn, _)| (is_no_match, is_loose, turn));
            paths = turns.into_iter().map(|(.., path)| path).collect();
            let kept = paths.iter().take(if length == 1 { usize::MAX } else { MOST_PATHS });
            found.extend(kept.filter(|path| seen.insert(BTreeSet::from_iter(path.facts.clone()))).cloned());
            paths.truncate(MOST_PATHS);
        }
        Ok(found)
    }

    /// A path of one feature that leads to no object in particular: `start` lacks it, or its values are counted.
    pub fn without_end(&self, start: Value, (predicate, is_forward): Leg) -> Path {
        let values = if is_forward { [start, Value::UNKNOWN] } else { [Value::UNKNOWN, start] };
        let facts = vec![Fact::new(predicate.name, values)];
        self.rated(Path { facts, objects: vec![start, Value::UNKNOWN], ..Path::default() })
    }

    /// How many of the words that are searched for occur in the value's name.
    fn matches(&self, value: Value) -> usize {
        self.wanted.iter().filter(|word| value.to_string().to_lowercase().contains(*word)).count()
    }

    fn extensions(&mut self, path: &Path) -> Result<Vec<Path>> {
        let end = path.objects[path.objects.len() - 1];
        let scenario = self.example.scenario;
        // Do not continue a path past a plain value: two objects are not related just by having the same one.
        let is_object = path.facts.is_empty()
            || self.targets.contains(&end)
            || is_blank(end)
            || !self.survey.concepts(scenario, end)?.is_empty();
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
                ..Path::default()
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
        let most = if self.example.step.task.values.contains(&object) { MOST_OWN_FACTS } else { MOST_FACTS };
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
                let is_wanted =
                    |value: &Value| *value != object && (self.targets.contains(value) || self.matches(*value) > 0);
                rows.sort_by_cached_key(|&row| (!row.iter().any(is_wanted), row));
                facts.extend(rows.into_iter().take(most).map(|row| Fact::new(predicate.name, row.iter().copied())));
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

    fn rated(&self, path: Path) -> Path {
        let links = Vec::from_iter(path.objects[1..].iter().copied().filter(|object| self.targets.contains(object)));
        let (last, end) = (&path.facts[path.facts.len() - 1], path.end());
        let by_value = if links.contains(&end) || last.values.len() == 1 { 0.0 } else { self.words.share_of(end) };
        let features: BTreeSet<Value> = path.facts.iter().map(|fact| fact.name).collect();
        let by_words = features.iter().map(|&name| self.words.share_of(name)).sum::<f64>() + by_value;
        let reads_all = |rule: &Rule| path.facts.iter().all(|fact| rule.reads(fact.name));
        let like = self.survey.reasoner.knowledge.rules_where(reads_all).first().map(|rule| rule.name);
        let loose_end = !links.contains(&end) && !self.targets.is_empty();
        let score = 3.0 * links.len() as f64 + 2.0 * by_words + if like.is_some() { 0.5 } else { 0.0 }
            - path.facts.len() as f64
            - if loose_end { 1.0 } else { 0.0 };
        let names = || features.iter().chain(&path.objects[1..]).map(|name| name.to_string().to_lowercase());
        let is_match = self.wanted.iter().all(|word| names().any(|name| name.contains(word)));
        Path { links, by_words, like, is_match, score, ..path }
    }
}

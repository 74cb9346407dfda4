//! The judged steps, indexed so that a change need not look at all of them.

use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use rustc_hash::FxBuildHasher;

use super::{Case, Fact, Predicate, Scenario, Step, Term, Value};

type CaseKey = (Step, Scenario);
type Counts<K> = imbl::GenericHashMap<K, usize, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>;

/// Ordered by step, and then by scenario. A clone is a cheap snapshot.
#[derive(Clone, Debug, Default)]
pub struct Cases {
    all: OrdMap<CaseKey, Arc<Case>>,
    by_rule: OrdMap<Value, OrdMap<CaseKey, Arc<Case>>>,
    /// By the subject of each ground, or under `None` if that is left open. A key without a case only starts a search.
    by_ground: OrdMap<(Option<Value>, Option<CaseKey>), Arc<Case>>,
    /// How many grounds each predicate has.
    grounded: Counts<Predicate>,
    /// How many cases each scenario has.
    scenarios: Counts<Scenario>,
}

impl Cases {
    pub(super) fn insert(&mut self, case: &Arc<Case>) {
        self.remove(case);
        let key = (case.step.clone(), case.scenario);
        for observation in &case.observations {
            self.by_rule.entry(observation.rule).or_default().insert(key.clone(), case.clone());
        }
        for subject in subjects_of_grounds(case) {
            self.by_ground.insert((subject, Some(key.clone())), case.clone());
        }
        case.grounds.iter().for_each(|ground| *self.grounded.entry(ground.pattern.predicate()).or_default() += 1);
        *self.scenarios.entry(case.scenario).or_default() += 1;
        self.all.insert(key, case.clone());
    }

    pub(super) fn remove(&mut self, case: &Case) {
        let key = (case.step.clone(), case.scenario);
        let Some(case) = self.all.remove(&key) else { return };
        for observation in &case.observations {
            self.by_rule.entry(observation.rule).or_default().remove(&key);
        }
        for subject in subjects_of_grounds(&case) {
            self.by_ground.remove(&(subject, Some(key.clone())));
        }
        case.grounds.iter().for_each(|ground| self.grounded[&ground.pattern.predicate()] -= 1);
        self.scenarios[&case.scenario] -= 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Case>> {
        self.all.values()
    }

    pub fn get(&self, scenario: Scenario, step: &Step) -> Option<&Arc<Case>> {
        self.all.get(&(step.clone(), scenario))
    }

    pub fn of_rule(&self, rule: Value) -> impl Iterator<Item = &Arc<Case>> {
        self.by_rule.get(&rule).into_iter().flat_map(OrdMap::values)
    }

    /// In every scenario.
    pub fn of_task<'a>(&'a self, task: &'a Fact) -> impl Iterator<Item = &'a Arc<Case>> {
        self.starting(task.name, &task.values).take_while(move |case| case.step.task == *task)
    }

    /// Those whose task has this name, and starts with these values.
    pub fn starting(&self, name: Value, values: &[Value]) -> impl Iterator<Item = &Arc<Case>> + use<'_> {
        let start = Fact::new(name, values.iter().copied());
        let from_start =
            self.all.range((Step { task: start.clone(), then: Vec::new() }, Scenario::SHARED)..).map(|(_, case)| case);
        from_start
            .take_while(move |case| case.step.task.name == name && case.step.task.values.starts_with(&start.values))
    }

    /// Those with a ground about the subject, or else with one that leaves its subject open.
    pub fn grounded_on(&self, subject: Option<Value>) -> impl Iterator<Item = &Arc<Case>> {
        let from_first = self.by_ground.range((subject, None)..);
        from_first.take_while(move |((other, _), _)| *other == subject).map(|(_, case)| case)
    }

    /// The cases that only one of the two has. Parts that they share are not read.
    pub fn difference<'a>(&'a self, other: &'a Cases) -> impl Iterator<Item = &'a Arc<Case>> {
        let sides = self.all.diff(&other.all).flat_map(|item| match item {
            DiffItem::Add(_, case) | DiffItem::Remove(_, case) => [Some(case), None],
            DiffItem::Update { old, new } => [Some(old.1), Some(new.1)],
        });
        sides.flatten()
    }

    /// The rules that observed some case.
    pub fn rules(&self) -> impl Iterator<Item = Value> {
        self.by_rule.iter().filter(|(_, cases)| !cases.is_empty()).map(|(&name, _)| name)
    }

    /// The predicates of the grounds, in no particular order.
    pub fn grounded(&self) -> impl Iterator<Item = Predicate> {
        self.grounded.iter().filter(|(_, count)| **count > 0).map(|(&predicate, _)| predicate)
    }

    /// The scenarios that have cases, in no particular order.
    pub fn scenarios(&self) -> impl Iterator<Item = Scenario> {
        self.scenarios.iter().filter(|(_, count)| **count > 0).map(|(&scenario, _)| scenario)
    }
}

/// Without repeats that follow one another.
fn subjects_of_grounds(case: &Case) -> Vec<Option<Value>> {
    let subject = |term| if let Some(Term::Value(value)) = term { Some(value) } else { None };
    let mut subjects = Vec::from_iter(case.grounds.iter().map(|ground| subject(ground.pattern.subject())));
    subjects.dedup();
    subjects
}

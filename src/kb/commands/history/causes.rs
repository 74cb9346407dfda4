//! Why an object's decision differs between two states.

use std::collections::BTreeSet;

use crate::kb::explain::rule_lists::read_by;
use crate::model::{Field, Message, Predicate, Result, Scenario, Value, message};
use crate::reduce::{PlanRow, Reasoner};

pub struct Causes<'r> {
    sides: [&'r Reasoner; 2],
    scenario: Scenario,
    outcome: Value,
    /// The features that the outcome's rules depend on, in either state.
    read: BTreeSet<Predicate>,
    rules_differ: bool,
}

impl<'r> Causes<'r> {
    pub fn new(sides: [&'r Reasoner; 2], scenario: Scenario, outcome: Value) -> Causes<'r> {
        let mut read = BTreeSet::new();
        let rules = sides.map(|side| {
            let mut rules = Vec::new();
            for concept in side.concepts_with_rules(outcome).into_iter().chain([Value::OBJECT]) {
                let plan = side.plan(outcome, concept);
                let features = read_by(&plan.rows).into_iter().map(Predicate::feature);
                read.extend(features.flat_map(|it| side.knowledge.database.dependencies(it).chain([it])));
                let bodies = |row: &PlanRow| Vec::from_iter(row.when.iter().map(|test| test.body.clone()));
                rules.extend(plan.rows.iter().map(|row| (bodies(row), row.then)));
            }
            rules
        });
        read.retain(|predicate| predicate.arity == 2 && !predicate.is_internal() && predicate.name != outcome);
        Causes { sides, scenario, outcome, read, rules_differ: rules[0] != rules[1] }
    }

    pub fn of(&self, object: Value) -> Result<Vec<Message>> {
        let (scenario, outcome) = (self.scenario, self.outcome);
        let [old, new] = self.sides.map(|side| side.stated_value(scenario, outcome, object));
        if old != new {
            return Ok(vec![message!(cause_stated, value = new)]);
        }
        let [old, new] = self.sides.map(|side| side.verdicts(scenario, side.knowledge.outcome(outcome), Some(object)));
        if let Some(case) =
            new.iter().find(|case| old.iter().all(|it| (&it.step, it.verdict) != (&case.step, case.verdict)))
        {
            return Ok(vec![message!(cause_verdict, who = &case.stamp.author)]);
        }
        let mut causes = Vec::from_iter((new.len() < old.len()).then(|| message!(cause_verdict_gone)));
        for &predicate in &self.read {
            let [old, new] = self.sides.map(|side| self.values(side, predicate, object));
            let (old, new) = (old?, new?);
            if old != new {
                let (feature, old, new) = (predicate.name, Field::first(3, old), Field::first(3, new));
                causes.push(message!(cause_value, feature, old, new));
            }
        }
        causes.extend(self.rules_differ.then(|| message!(cause_rules)));
        causes.extend(causes.is_empty().then(|| message!(cause_elsewhere)));
        Ok(causes)
    }

    fn values(&self, side: &Reasoner, feature: Predicate, object: Value) -> Result<BTreeSet<Value>> {
        if !side.knowledge.ontology().knows(feature) {
            return Ok(BTreeSet::new());
        }
        Ok(side.evaluator(self.scenario).lookup(feature, &[Some(object), None])?.iter().map(|row| row[1]).collect())
    }
}
